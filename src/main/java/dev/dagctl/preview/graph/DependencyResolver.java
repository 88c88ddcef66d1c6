package dev.dagctl.preview.graph;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.ViewKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.ParsedName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Looks up the names in one side's SQL: first among that version's objects, and then in the account. */
public final class DependencyResolver {
    private final PipelineVersion version;
    private final AccountObjects account;
    private final OnceMap<List<Object>, Dependency> resolved = new OnceMap<>();

    DependencyResolver(PipelineVersion version, AccountObjects account) {
        this.version = version;
        this.account = account;
    }

    /** Returns what each name in the SQL stands for, without the built-in functions. */
    public SortedMap<ObjectReference, Dependency> of(RedirectableSql sql) {
        Set<ObjectReference> certain = SortedCollections.set(
                sql.lineage().calls().stream().filter(Lineage.Call::certain).map(Lineage.Call::target));
        SortedMap<ObjectReference, Dependency> all = new TreeMap<>();
        sql.lineage().references().forEach(name -> all.put(name, resolve(name, certain.contains(name))));
        all.values().removeIf(Dependency.BuiltIn.class::isInstance);
        return all;
    }

    public Dependency table(QualifiedName name) {
        return resolve(ObjectReference.table(name), false);
    }

    private Dependency resolve(ObjectReference name, boolean isUserCode) {
        return resolved.get(List.of(name, isUserCode), () -> {
            ObjectReference.Namespace namespace = name.namespace();
            if (namespace.equals(ObjectReference.Namespace.TABLE)) {
                return resolveTable(name.name());
            }
            if (namespace.equals(ObjectReference.Namespace.SEQUENCE)) {
                return new Dependency.Sequence();
            }
            return namespace.equals(ObjectReference.Namespace.FUNCTION)
                            || namespace.equals(ObjectReference.Namespace.PROCEDURE)
                    ? resolveRoutine(name, isUserCode)
                    : new Dependency.Unusable("uses " + name.name());
        });
    }

    private Dependency resolveTable(QualifiedName name) {
        if (name.schema().schema().name().equals("INFORMATION_SCHEMA")) {
            return new Dependency.Unusable(
                    "reads %s, which describes the real objects and not the preview's copies".formatted(name));
        }
        Optional<ObjectSpec> declared = version.table(name);
        if (declared.filter(table -> isView(table) && version.isUnreadable(table))
                .isPresent()) {
            return hidden("reads", name);
        }
        // An object that is found under a former name is not what this name means.
        ObjectSpec object = declared.or(() -> account.table(name)
                        .filter(found -> found.id().name().equals(name) && canBeRecreated(found))
                        .map(ObservedObject::spec))
                .orElse(null);
        if (object != null && isView(object)) {
            return new Dependency.ViewOrRoutine(List.of(ObjectSql.ofQuery(object)));
        }
        if (object != null && object.id().type().equals(StreamKind.TYPE)) {
            return SqlBodies.lineage(object).readNames().stream()
                    .<Dependency>map(source -> new Dependency.StreamChanges(object, source))
                    .findFirst()
                    .orElse(new Dependency.Unusable(
                            "reads the stream %s, whose source is not a table that this role can see".formatted(name)));
        }
        return new Dependency.Rows();
    }

    /** A role may be able to read another team's view, and neither its query nor its sources. */
    private boolean canBeRecreated(ObservedObject found) {
        return !isView(found.spec())
                || (found.readable()
                        && found.unsupported().isEmpty()
                        && SqlBodies.lineage(found.spec()).readNames().stream().allMatch(account::exists));
    }

    static boolean isView(ObjectSpec object) {
        return Kinds.of(object.id()) instanceof ViewKind;
    }

    private Dependency resolveRoutine(ObjectReference name, boolean isUserCode) {
        Map<ObjectId, ObjectSpec> overloads = new TreeMap<>();
        version.declared(name).forEach(routine -> overloads.put(routine.id(), routine));
        if (overloads.values().stream().anyMatch(version::isUnreadable)) {
            return hidden("calls", name.name());
        }
        for (ObservedObject found : account.routines(name)) {
            if (!overloads.containsKey(found.id()) && !found.readable()) {
                return new Dependency.Unusable("calls %s, whose code this role cannot read".formatted(name.name()));
            }
            overloads.putIfAbsent(found.id(), found.spec());
        }
        if (overloads.isEmpty()) {
            return isUserCode
                    ? new Dependency.Unusable(
                            "calls %s, which is not a SQL routine that this role can see".formatted(name.name()))
                    : onSearchPath(name);
        }
        return overloads.values().stream()
                .flatMap(routine -> routine.text(RoutineKind.LANGUAGE).stream())
                .<Dependency>map(language -> new Dependency.Unusable(
                        "calls %s, which is %s code that dagctl cannot read".formatted(name.name(), language)))
                .findFirst()
                .orElseGet(() -> new Dependency.ViewOrRoutine(
                        overloads.values().stream().map(ObjectSql::ofRoutine).toList()));
    }

    /** Snowflake looks for a bare function name in PUBLIC too. */
    private Dependency onSearchPath(ObjectReference function) {
        SchemaName schema = function.name().schema();
        QualifiedName inPublic = new SchemaName(schema.database(), ParsedName.PUBLIC)
                .object(function.name().name());
        return inPublic.equals(function.name())
                ? new Dependency.BuiltIn()
                : resolve(new ObjectReference(function.namespace(), inPublic), false);
    }

    private static Dependency hidden(String verb, QualifiedName name) {
        return new Dependency.Unusable(
                "%s %s, whose deployed definition this role cannot read; compare with --base".formatted(verb, name));
    }
}
