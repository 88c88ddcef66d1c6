package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.GraphObjectReader;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Reads TASK GRAPH objects. It sends a statement only for a task that SHOW TASKS reports as part of one, so an account
 * without the feature is never asked about it.
 */
public final class GraphObjectInspector {
    private final Transport transport;

    public GraphObjectInspector(Transport transport) {
        this.transport = transport;
    }

    /** Lists the rows of SHOW TASK GRAPHS. */
    public Collection<Row> list(SchemaName schema) {
        return show(Sql.of("TASK GRAPHS"), schema, GraphObjectReader.GRAPH_COLUMNS);
    }

    /** Lists the rows of SHOW COMMITTED TASKS. */
    public Collection<Row> listCommitted(SchemaName schema) {
        return show(Sql.of("COMMITTED TASKS"), schema, GraphObjectReader.COMMITTED_COLUMNS);
    }

    private Collection<Row> show(Sql plural, SchemaName schema, List<String> columns) {
        Collection<Row> rows = new ObjectInspector(transport).show(plural, schema);
        rows.forEach(row -> row.require("SHOW " + plural, columns));
        return rows;
    }

    /** Completes a schema's tasks with each object that has a wanted member. A root whose object is hidden is unreadable. */
    List<ObservedObject> withGraphObjects(SchemaName schema, List<ObservedObject> tasks, Predicate<ObjectSpec> wanted) {
        List<List<ObservedObject>> graphs = GraphObjectReader.membersIn(tasks).stream()
                .filter(members -> members.stream().map(ObservedObject::spec).anyMatch(wanted))
                .toList();
        if (graphs.isEmpty()) {
            return tasks;
        }
        Map<QualifiedName, Row> listed = SortedCollections.index(list(schema).stream(), Row::qualifiedName);
        Collection<Row> committed = listCommitted(schema);
        Map<ObjectId, ObservedObject> completed = new HashMap<>();
        for (List<ObservedObject> members : graphs) {
            Row graph =
                    listed.get(members.get(0).spec().graphObject().orElseThrow().name());
            (graph == null
                            ? List.of(members.get(0).unreadable())
                            : new GraphObjectReader(graph, committed).read(members))
                    .forEach(member -> completed.put(member.id(), member));
        }
        return tasks.stream()
                .map(task -> completed.getOrDefault(task.id(), task))
                .toList();
    }

    /** Adds the retry and auto-suspend counts to the root of an object. Only GET_DDL reports them. */
    public ObservedObject withCounts(ObservedObject root) {
        return root.graphObject()
                .flatMap(graph -> tryQuery(Sql.of("SELECT GET_DDL('TASK GRAPH', %s) AS DDL", literal(graph))))
                .flatMap(rows -> rows.stream().findFirst())
                .map(row -> root.with(GraphObjectReader.withCounts(root.spec(), row.text("ddl"))))
                .orElse(root);
    }

    /**
     * Adds to the root of an object what a commit would change. That needs a warehouse, and is left out without one.
     *
     * @param listed the schema's tasks
     */
    public ObservedObject withStagedEdits(ObservedObject root, Map<ObjectId, ObservedObject> listed) {
        return root.graphObject()
                .filter(GraphObject::hasStagedEdits)
                .flatMap(graph -> tryQuery(Sql.of(
                                "SELECT * FROM TABLE(%s.INFORMATION_SCHEMA.TASK_GRAPH_CHANGES(TASK_GRAPH_NAME => %s))",
                                Sql.name(graph.id().name().schema().database()), literal(graph)))
                        .map(rows -> graph.withStagedEdits(rows.stream()
                                .flatMap(row -> edited(row, graph, listed).stream())
                                .toList())))
                .map(root::with)
                .orElse(root);
    }

    private static Optional<ObjectId> edited(Row change, GraphObject graph, Map<ObjectId, ObservedObject> listed) {
        if (!change.text("entity_type").equalsIgnoreCase("TASK")) {
            return Optional.of(graph.id());
        }
        SchemaName schema = graph.id().name().schema();
        String name = change.text("entity_name");
        ObjectId task = listed.keySet().stream()
                .filter(id -> id.isTask() && id.name().schema().equals(schema))
                .filter(id -> name.equals(id.name().name().name())
                        || name.equals(id.name().name().toString())
                        || name.equals(id.name().toString()))
                .findFirst()
                .orElse(ObjectId.task(schema.object(new Identifier(name))));
        // Detaching one task removes all the tasks after it too, although nobody edited those.
        boolean isOnlyCutOff = change.text("after").isEmpty()
                && Optional.ofNullable(listed.get(task))
                        .map(observed -> observed.spec().edges())
                        .filter(edges -> !edges.isRoot()
                                && edges.equals(graph.committed().members().get(task)))
                        .isPresent();
        return isOnlyCutOff ? Optional.empty() : Optional.of(task);
    }

    /** Returns the rows of SHOW GRANTS for the object of a root, or none if the account does not list them. */
    List<Row> grants(ObservedObject root) {
        return root.graphObject()
                .flatMap(
                        graph -> tryQuery(Sql.of("SHOW GRANTS ON %s", graph.id().sql())))
                .orElse(List.of());
    }

    private static Sql literal(GraphObject graph) {
        return Sql.literal(graph.id().fullName().toString());
    }

    private Optional<List<Row>> tryQuery(Sql query) {
        try {
            return Optional.of(transport.execute(query).rows());
        } catch (SqlErrorException refused) {
            if (refused.code() == SqlErrorException.CANCELLED) {
                throw refused;
            }
            return Optional.empty();
        }
    }
}
