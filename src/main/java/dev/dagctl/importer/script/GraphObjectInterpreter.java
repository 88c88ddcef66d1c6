package dev.dagctl.importer.script;

import dev.dagctl.common.Dag;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.GraphObjectReader;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.DdlHeader;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Replays the statements for TASK GRAPH objects. When the scripts end, each object's settings go to its root task and its
 * defaults to its members, which is the shape in which an account's objects are read too.
 */
final class GraphObjectInterpreter {
    /** An object so far. Its settings and its defaults are each held as the properties of a task. */
    private static final class ReplayedGraph {
        private final ScriptLocation location;
        private ObjectSpec settings;
        private ObjectSpec defaults;
        private Optional<QualifiedName> root = Optional.empty();
        private Optional<QualifiedName> finalizer = Optional.empty();

        ReplayedGraph(QualifiedName name, ScriptLocation location) {
            this.location = location;
            this.settings = ObjectSpec.of(ObjectId.task(name), null, Map.of(), TaskEdges.NONE);
            this.defaults = settings;
        }
    }

    private final ScriptState state;
    private final Map<QualifiedName, ReplayedGraph> graphs = new TreeMap<>();
    private final Set<QualifiedName> started = new HashSet<>();

    GraphObjectInterpreter(ScriptState state) {
        this.state = state;
    }

    /** The cursor must be at the object's name. */
    void apply(DdlHeader header, TokenCursor cursor, String text, ScriptLocation location) {
        try {
            QualifiedName name = state.resolve(cursor.readPath());
            ReplayedGraph graph = graphs.get(name);
            if (header.verb().isCreate() && (graph == null || !header.conditional())) {
                ReplayedGraph created = new ReplayedGraph(name, location);
                readSettings(created, cursor, location);
                graphs.put(name, created);
            } else if (header.verb() == DdlHeader.Verb.DROP && graph != null) {
                graphs.remove(name);
                started.remove(name);
            } else if (header.verb() != DdlHeader.Verb.ALTER || (graph == null && header.conditional())) {
                location.skip(text);
            } else if (graph == null) {
                throw new InvalidTextException("these scripts have not created it yet", "");
            } else {
                alter(name, graph, cursor, location);
            }
        } catch (InvalidTextException unreadable) {
            location.fail(
                    "cannot read this statement for a task graph: " + unreadable.reason(),
                    "import it from the account, with --schema");
        }
    }

    private void alter(QualifiedName name, ReplayedGraph graph, TokenCursor cursor, ScriptLocation location) {
        if (cursor.accept("RESUME")) {
            started.add(name);
        } else if (cursor.accept("SUSPEND")) {
            started.remove(name);
        } else if (cursor.at("REVERT")) {
            throw new InvalidTextException("REVERT is not replayed, so the edits that it discards are imported", "");
        } else if (cursor.accept("SET TAG", "UNSET TAG", "SET CONTACT", "UNSET CONTACT")) {
            location.warn(
                    "this change to task graph %s is left out, since dagctl has no key for it".formatted(name), "");
        } else if (cursor.accept("REMOVE WHEN")) {
            graph.settings = graph.settings.withoutProperties(TaskKind.WHEN::equals);
        } else if (cursor.accept("UNSET TASK_DEFAULTS")) {
            graph.defaults = unset(graph.defaults, cursor.readGroup(), location);
        } else if (cursor.accept("UNSET")) {
            for (String property : CommaSplitter.split(cursor.readRest())) {
                graph.root = graph.root.filter(root -> !property.strip().equalsIgnoreCase("ROOTS"));
                graph.finalizer =
                        graph.finalizer.filter(finalizer -> !property.strip().equalsIgnoreCase("FINALIZER"));
                graph.settings = unset(graph.settings, property, location);
            }
        } else if (cursor.accept("SET", "MODIFY")) {
            readSettings(graph, cursor, location);
        } else {
            cursor.expect("COMMIT");
        }
    }

    private ObjectSpec unset(ObjectSpec spec, String properties, ScriptLocation location) {
        ClauseReader clauses = new ClauseReader(new TokenCursor(properties), state, location, spec);
        clauses.readUnset();
        return clauses.spec();
    }

    private void readSettings(ReplayedGraph graph, TokenCursor cursor, ScriptLocation location) {
        ClauseReader clauses = new ClauseReader(cursor, state, location, graph.settings);
        while (!cursor.atEnd()) {
            if (cursor.accept("ROOTS =")) {
                graph.root =
                        Optional.of(state.resolve(new TokenCursor(cursor.readGroup(), state::variable).readPath()));
            } else if (cursor.accept("FINALIZER =")) {
                graph.finalizer = Optional.of(state.resolve(cursor.readPath()));
            } else if (cursor.accept("TASK_DEFAULTS")) {
                ClauseReader defaults = new ClauseReader(
                        new TokenCursor(cursor.readGroup(), state::variable), state, location, graph.defaults);
                defaults.readAll();
                graph.defaults = defaults.spec();
            } else {
                clauses.readClause();
            }
        }
        graph.settings = clauses.spec();
    }

    /** Gives the tasks what their objects hold. Call it once, after the last script. */
    void finish() {
        graphs.forEach((name, graph) -> {
            Optional<ScriptState.CreatedObject> root = graph.root.flatMap(task -> state.find(ObjectId.task(task)));
            Optional<ScriptState.CreatedObject> finalizer =
                    graph.finalizer.flatMap(task -> state.find(ObjectId.task(task)));
            if (root.isEmpty() || finalizer.isPresent() != graph.finalizer.isPresent()) {
                graph.location.fail(
                        "task graph %s is left out: these scripts do not create its %s"
                                .formatted(name, root.isEmpty() ? "root" : "finalizer"),
                        "import a whole graph at once");
                return;
            }
            ObjectId rootId = root.get().spec().id();
            state.put(
                    GraphObjectReader.withSettings(root.get().spec(), graph.settings)
                            .withProperties(Map.of(
                                    ObjectSpec.TASK_GRAPH,
                                    PropertyValue.exactly(name.name().name()))),
                    root.get().location());
            finalizer.ifPresent(
                    task -> state.put(task.spec().withEdges(TaskEdges.finalizing(rootId.name())), task.location()));
            if (started.contains(name)) {
                state.started().add(rootId);
            }
            Dag<ObjectId> dag = Dag.of(
                    state.objects().stream().map(object -> object.spec().id()).toList(),
                    id -> state.find(id).orElseThrow().spec().edges().prerequisites());
            Stream.concat(Stream.of(rootId), dag.descendants(rootId).stream())
                    .flatMap(id -> state.find(id).stream())
                    .forEach(task ->
                            state.put(GraphObjectReader.withDefaults(task.spec(), graph.defaults), task.location()));
        });
    }
}
