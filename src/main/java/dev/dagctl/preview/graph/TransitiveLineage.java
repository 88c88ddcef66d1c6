package dev.dagctl.preview.graph;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;

/**
 * All that a piece of SQL uses and writes, through any depth of views and routines. Names are those of its own side.
 *
 * @param objects each object after those that it uses, without temporary tables
 * @param texts the SQL itself, and that of each view and routine
 * @param skipReason why the SQL must not run in a preview
 * @param opaque whether it may use tables that are not listed
 */
public record TransitiveLineage(
        Map<ObjectReference, Dependency> objects,
        List<RedirectableSql> texts,
        SortedSet<QualifiedName> reads,
        SortedSet<QualifiedName> writes,
        SortedSet<QualifiedName> temporaryTables,
        Optional<String> skipReason,
        boolean opaque) {

    public static TransitiveLineage of(RedirectableSql sql, SchemaName schema, DependencyResolver resolver) {
        Walk walk = new Walk(schema, resolver);
        walk.visit(sql, "it", 0);
        return walk.result();
    }

    public boolean usesSession() {
        return texts.stream().anyMatch(RedirectableSql::usesSession);
    }

    boolean setsCollation() {
        return texts.stream()
                .map(RedirectableSql::tokens)
                .anyMatch(tokens -> IntStream.range(0, tokens.size()).anyMatch(index -> tokens.is(index, "COLLATE")));
    }

    /** Returns the streams whose offset it would move. */
    SortedSet<QualifiedName> consumedStreams() {
        return SortedCollections.set(texts.stream()
                .flatMap(text -> text.lineage().accesses().stream())
                .filter(Lineage.Access::consumes)
                .map(access -> access.table().name())
                .filter(name -> objects.get(ObjectReference.table(name)) instanceof Dependency.StreamChanges));
    }

    private static final class Walk {
        private static final int MAX_DEPTH = 100;

        private final SchemaName schema;
        private final DependencyResolver resolver;
        private final Set<ObjectReference> visited = new HashSet<>();
        private final Map<ObjectReference, Dependency> objects = new LinkedHashMap<>();
        private final List<RedirectableSql> texts = new ArrayList<>();
        private final List<String> skipReasons = new ArrayList<>();
        private boolean opaque;

        Walk(SchemaName schema, DependencyResolver resolver) {
            this.schema = schema;
            this.resolver = resolver;
        }

        void visit(RedirectableSql sql, String subject, int depth) {
            if (depth == MAX_DEPTH) {
                skipReasons.add("it has views or routines that are nested more than %s deep".formatted(MAX_DEPTH));
                return;
            }
            texts.add(sql);
            sql.skipReason().ifPresent(skipReason -> skipReasons.add(subject + " " + skipReason));
            opaque |= !sql.lineage().complete();
            resolver.of(sql).forEach((name, dependency) -> {
                if (!visited.add(name)) {
                    return;
                }
                if (dependency instanceof Dependency.Unusable unusable) {
                    skipReasons.add(subject + " " + unusable.reason());
                    opaque |= name.namespace().equals(ObjectReference.Namespace.PROCEDURE)
                            || name.namespace().equals(ObjectReference.Namespace.BUNDLE);
                } else if (dependency instanceof Dependency.ViewOrRoutine code) {
                    for (ObjectSql definition : code.definitions()) {
                        visit(definition.sql(), "it uses %s, which".formatted(code.name()), depth + 1);
                        checkCallersRights(definition);
                    }
                }
                objects.put(name, dependency);
            });
        }

        /** The copy of a procedure is shared by its callers, so its names must mean the same for each. */
        private void checkCallersRights(ObjectSql routine) {
            if (routine.object()
                    .text("execute_as")
                    .filter(rights -> rights.endsWith("CALLER"))
                    .isEmpty()) {
                return;
            }
            Lineage forCaller = RedirectableSql.ofBody(
                            new UserSql(routine.sql().tokens().text()), schema)
                    .lineage();
            if (!forCaller.readNames().equals(routine.sql().lineage().readNames())
                    || !forCaller.writtenNames().equals(routine.sql().lineage().writtenNames())) {
                skipReasons.add("it calls %s, whose names resolve in its caller's schema"
                        .formatted(routine.object().name()));
                opaque = true;
            }
        }

        TransitiveLineage result() {
            SortedSet<QualifiedName> temporary =
                    SortedCollections.set(texts.stream().flatMap(text -> text.temporaryTables().stream()));
            temporary.forEach(name -> objects.remove(ObjectReference.table(name)));
            SortedSet<QualifiedName> reads = SortedCollections.set(texts.stream()
                    .flatMap(text -> text.lineage().readNames().stream())
                    .filter(name -> !temporary.contains(name)));
            SortedSet<QualifiedName> writes = SortedCollections.set(texts.stream()
                    .flatMap(text -> text.lineage().writtenNames().stream())
                    .filter(name -> !temporary.contains(name)));
            TransitiveLineage found =
                    new TransitiveLineage(objects, texts, reads, writes, temporary, Optional.empty(), opaque);
            found.consumedStreams().stream()
                    .filter(this::mayBeReadAgain)
                    .forEach(stream ->
                            skipReasons.add("it may read the stream %s again after consuming it".formatted(stream)));
            return new TransitiveLineage(
                    objects,
                    texts,
                    reads,
                    writes,
                    temporary,
                    skipReasons.stream().findFirst(),
                    opaque);
        }

        /** A copy of a stream's rows is not emptied by reading it. */
        private boolean mayBeReadAgain(QualifiedName stream) {
            List<RedirectableSql> readers = texts.stream()
                    .filter(text -> text.lineage().readNames().contains(stream))
                    .toList();
            List<ObjectReference> calls = texts.stream()
                    .flatMap(text -> text.lineage().calls().stream())
                    .map(Lineage.Call::target)
                    .filter(target -> target.namespace().equals(ObjectReference.Namespace.PROCEDURE))
                    .toList();
            boolean callsTwice = new HashSet<>(calls).size() < calls.size() && !readers.contains(texts.get(0));
            return readers.size() > 1
                    || callsTwice
                    || readers.get(0).readsAfterConsuming(stream)
                    || texts.stream().anyMatch(RedirectableSql::hasLoop);
        }
    }
}
