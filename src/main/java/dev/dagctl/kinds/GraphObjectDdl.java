package dev.dagctl.kinds;

import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The statements for a TASK GRAPH object. dagctl models its settings as properties of the root task, and its finalizer as
 * an edge to the root, just as for any other graph. This class splits them into what the object takes and what the tasks do.
 */
public final class GraphObjectDdl {
    /** SHOW TASK GRAPHS has no column for these. */
    static final List<String> COUNT_KEYS = List.of("suspend_after_failures", "retries");

    static final List<String> LISTED_KEYS =
            List.of(TaskKind.SCHEDULE, "config", "overlap", "error_integration", "success_integration", TaskKind.WHEN);

    private GraphObjectDdl() {}

    /** Whether a root task's property is set on its TASK GRAPH object. */
    public static boolean isSetting(String key) {
        return LISTED_KEYS.contains(key) || COUNT_KEYS.contains(key);
    }

    public static Map<String, PropertyValue> settings(ObjectSpec root) {
        return root.withoutProperties(key -> !isSetting(key)).properties();
    }

    /** Returns a member as its own DDL defines it: a root without the graph's settings, a finalizer without its edge. */
    public static ObjectSpec asMember(ObjectSpec task) {
        if (task.edges().finalizes() != null) {
            return task.withEdges(TaskEdges.NONE);
        }
        return task.graphObject().isEmpty()
                ? task
                : task.withoutProperties(key -> isSetting(key) || key.equals(ObjectSpec.TASK_GRAPH));
    }

    /** The statement that defines the whole object. It resets what it omits, and changes neither state nor version. */
    public static Sql createOrAlter(ObjectSpec root, Optional<QualifiedName> finalizer, String userComment) {
        List<Sql> clauses = new ArrayList<>(List.of(Sql.of("ROOTS = (%s)", Sql.name(root.name()))));
        finalizer.ifPresent(task -> clauses.add(Sql.of("FINALIZER = %s", Sql.name(task))));
        clauses.addAll(
                DdlClauses.of(root, property -> isSetting(property.key()) && !property.is(Property.Trait.CLAUSE)));
        String comment = StoredComment.text(root, userComment, COUNT_KEYS);
        if (!comment.isEmpty()) {
            clauses.add(Sql.of("COMMENT = %s", Sql.literal(comment)));
        }
        clauses.add(DdlClauses.clause(root, TaskKind.WHEN));
        return DdlClauses.lines(
                Sql.of("CREATE OR ALTER %s", root.graphObject().orElseThrow().sql()), clauses);
    }
}
