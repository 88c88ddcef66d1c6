package dev.dagctl.testing.run;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.tests.TestSuite;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.testing.EmulatorSetup;
import dev.dagctl.testing.LocalDeployer;
import dev.dagctl.testing.LocalDeployment;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A project on the emulator, with its substitutes in place. It knows what is missing there, and why. */
final class DeployedProject {
    private static final Set<ObjectReference.Namespace> CODE = Set.of(
            ObjectReference.Namespace.FUNCTION, ObjectReference.Namespace.PROCEDURE, ObjectReference.Namespace.BUNDLE);

    private final Transport transport;
    private final Definition definition;
    private final ObjectIndex index;
    private final LocalDeployment deployment;
    private final Set<ObjectId> missing;
    private final Set<ObjectId> substituted = new HashSet<>();

    private DeployedProject(Transport transport, Definition definition, LocalDeployment deployment) {
        this.transport = transport;
        this.definition = definition;
        this.deployment = deployment;
        index = new ObjectIndex(definition.specs());
        missing = new TreeSet<>(deployment.notDeployed());
    }

    /** Deploys and compiles the project, and reports the mistakes in its substitutes. */
    static DeployedProject deploy(
            Transport transport,
            Definition definition,
            List<TestSuite.Substitute> substitutes,
            FindingCollector diagnostics) {
        ProjectNames names = new ProjectNames(definition, List.of());
        Map<ObjectSpec, TestSuite.Substitute> byTarget = new LinkedHashMap<>();
        for (TestSuite.Substitute substitute : substitutes) {
            diagnostics.parse("unknown-substitute", substitute.name(), name -> {
                ObjectSpec target = target(substitute, definition, names);
                TestSuite.Substitute earlier = byTarget.putIfAbsent(target, substitute);
                if (earlier != null) {
                    throw new InvalidTextException(
                            "\"%s\" already has a substitute".formatted(name),
                            "the first is at " + earlier.name().location());
                }
                return target;
            });
        }
        // A dynamic table calls its functions when it is created, so those substitutes come first.
        LocalDeployment deployment = LocalDeployer.deploy(
                transport,
                definition,
                () -> byTarget.forEach((target, substitute) -> {
                    if (isCode(target)) {
                        new EmulatorControl(transport)
                                .createSubstitute(
                                        target.name(), substitute.sql().value());
                    }
                }));
        DeployedProject project = new DeployedProject(transport, definition, deployment);
        if (!deployment.hasErrors()) {
            project.replaceBodies(byTarget, diagnostics);
        }
        return project;
    }

    /** Code that is not SQL comes first, since a node that calls it often has the same name. */
    private static ObjectSpec target(TestSuite.Substitute substitute, Definition definition, ProjectNames names) {
        String written = substitute.name().value();
        Map<QualifiedName, ObjectSpec> objects = new TreeMap<>();
        definition.objects().stream()
                .map(DataObject::spec)
                .filter(object -> isCode(object) || Kinds.query(object).isPresent())
                .forEach(object ->
                        objects.merge(object.name(), object, (one, other) -> isSqlRoutine(one) ? other : one));
        Optional<ObjectSpec> object = written.matches("[\\w$.]+|.*\".*")
                ? names.find(written, substitute.schema(), objects.keySet()).map(objects::get)
                : Optional.empty();
        if (object.isPresent() && !isSqlRoutine(object.get())) {
            return object.get();
        }
        if (!names.nodesNamed(written).isEmpty()) {
            Node node = names.node(written, List.of()).node();
            return Objects.requireNonNullElse(node.table(), node.task());
        }
        if (object.isPresent()) {
            throw new InvalidTextException(
                    "\"%s\" is written in SQL, so its own code runs".formatted(written),
                    "give the substitute to the node that calls it");
        }
        throw new InvalidTextException(
                "the project has no routine, code bundle, view or node \"%s\"".formatted(written),
                SpellingSuggestions.didYouMean(
                                written,
                                Stream.concat(
                                                objects.keySet().stream()
                                                        .map(name -> name.name().asWritten()),
                                                names.nodes().stream()
                                                        .map(node -> node.node().name()))
                                        .toList())
                        .orElse("for code that the project does not declare, name the node that calls it"));
    }

    private static boolean isCode(ObjectSpec object) {
        return !object.id().isTask()
                && CODE.contains(ObjectIndex.referenceTo(object.id()).namespace());
    }

    /** The emulator runs SQL routines, except for functions in Snowflake Scripting. */
    private static boolean isSqlRoutine(ObjectSpec object) {
        boolean isScriptedFunction =
                ObjectIndex.referenceTo(object.id()).namespace().equals(ObjectReference.Namespace.FUNCTION)
                        && object.text(SqlBodies.sqlKey(object)).orElse("").matches("(?is)\\s*(DECLARE|BEGIN)\\b.*");
        return object.id().arguments().isPresent()
                && object.text(RoutineKind.LANGUAGE).isEmpty()
                && !isScriptedFunction;
    }

    /** Replaces the SQL of tasks, dynamic tables and views, and then creates what could not be created without them. */
    private void replaceBodies(Map<ObjectSpec, TestSuite.Substitute> byTarget, FindingCollector diagnostics) {
        Map<ObjectId, TestSuite.Substitute> byId = new LinkedHashMap<>();
        byTarget.forEach((target, substitute) -> {
            if (!isCode(target)) {
                byId.put(target.id(), substitute);
            }
        });
        if (byId.isEmpty()) {
            return;
        }
        Map<ObjectId, ObjectSpec> specs = SortedCollections.index(definition.specs(), ObjectSpec::id);
        for (ObjectId id : Stream.concat(
                        index.dependencies().order().stream(),
                        byId.keySet().stream().filter(ObjectId::isTask))
                .toList()) {
            ObjectSpec object = EmulatorSetup.withoutAccountSettings(Objects.requireNonNull(specs.get(id)));
            TestSuite.Substitute substitute = byId.get(id);
            try {
                if (substitute != null) {
                    replaceBody(object, new UserSql(substitute.sql().value()));
                    substituted.add(id);
                } else if (missing.contains(id)) {
                    transport.execute(Kinds.of(id).create(object));
                }
                missing.remove(id);
            } catch (SqlErrorException refused) {
                if (substitute != null) {
                    diagnostics.error(
                            "invalid-substitute",
                            substitute.name().location(),
                            "this substitute cannot run: " + Messages.joinLines(refused.reason()),
                            id.isTask() ? "write one statement or one block" : "write a query");
                }
            }
        }
    }

    private void replaceBody(ObjectSpec object, UserSql sql) {
        if (object.id().isTask()) {
            transport.execute(Sql.of("ALTER %s MODIFY AS %s", object.id().sql(), Sql.fromUser(sql)));
            return;
        }
        transport.execute(
                Sql.of("DROP %s IF EXISTS %s", Sql.keywords(object.id().type().keywords()), Sql.name(object.name())));
        // A dynamic table must read some table, and a substitute is often only constants.
        Sql noRows = Sql.name(object.name().schema().object(new Identifier("DAGCTL_NO_ROWS")));
        transport.execute(Sql.of("CREATE TABLE IF NOT EXISTS %s (N NUMBER)", noRows));
        Sql query = Sql.of("SELECT * FROM (%s) WHERE NOT EXISTS (SELECT N FROM %s)", Sql.fromUser(sql), noRows);
        transport.execute(Kinds.of(object.id())
                .create(object.withoutProperties("refresh_mode"::equals)
                        .withProperties(Map.of(SqlBodies.sqlKey(object), PropertyValue.exactly(query.toString())))));
        recreateStreamsOn(object.name());
    }

    LocalDeployment deployment() {
        return deployment;
    }

    Optional<ObjectSpec> declared(QualifiedName table) {
        return index.table(table);
    }

    boolean isSubstituted(ObjectId object) {
        return substituted.contains(object);
    }

    /** The substituted views and dynamic tables that a read or a refresh of these tables evaluates. */
    Stream<ObjectId> substitutesBehind(Collection<QualifiedName> tables) {
        return index
                .transitiveSources(tables.stream().map(ObjectReference::table).toList())
                .stream()
                .map(ObjectSpec::id)
                .filter(substituted::contains);
    }

    /** Returns why the object does not exist on the emulator, if it does not. */
    Optional<String> whyMissing(ObjectId object) {
        return missing.contains(object)
                ? Optional.of(deployment.unchecked().getOrDefault(object, "the local emulator could not create it"))
                : Optional.empty();
    }

    Optional<String> whyMissing(QualifiedName table) {
        return declared(table).flatMap(object -> whyMissing(object.id()));
    }

    /** Replaces a dynamic table or a view with an empty plain table of the same columns, which can take rows. */
    void replaceWithTable(ObjectSpec object) {
        List<TypedColumn> columns = transport.columnsOf(object.name());
        transport.execute(Sql.of("DROP %s", object.id().sql()));
        createTable(object.name(), columns);
        recreateStreamsOn(object.name());
    }

    void createTable(QualifiedName table, List<TypedColumn> columns) {
        transport.execute(Sql.of("CREATE TABLE %s %s", Sql.name(table), TypedColumn.definitions(columns)));
    }

    /** A stream follows the object that it was created on, and not its name. */
    private void recreateStreamsOn(QualifiedName table) {
        for (DataObject object : definition.objects()) {
            ObjectSpec stream = object.spec();
            if (stream.id().type().equals(StreamKind.TYPE)
                    && !missing.contains(stream.id())
                    && object.reads().contains(table)) {
                boolean isDirect = index.lineage(stream).readNames().contains(table);
                transport.execute(Sql.of("DROP %s", stream.id().sql()));
                transport.execute(Kinds.of(stream.id())
                        .create(EmulatorSetup.withoutAccountSettings(stream)
                                .withoutProperties(key -> isDirect && key.equals(StreamKind.SOURCE_TYPE))));
            }
        }
    }
}
