package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.DependentFinder;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Assumptions about what SHOW lists across schemas and in a clone. The account's other objects never appear in the
 * report.
 */
final class ListingAssumptions {
    private static final int MAX_ROWS = 10_000;
    private static final int TOO_MANY_ROWS = 90153;

    static final List<Assumption> ALL = List.of(
            required(
                            "clone-tasks",
                            "The tasks of a cloned schema have new ids, and are suspended",
                            "[false, false]",
                            context -> {
                                ProbeContext origin = context.otherSchema();
                                origin.createTask("original", ProbeContext.NEVER + " AS SELECT 1");
                                origin.run("ALTER TASK ~.original RESUME");
                                TaskState copy = context.clonedSchema().state("original");
                                return List.of(
                                        copy.id()
                                                .equals(origin.state("original").id()),
                                        copy.started());
                            })
                    .usedBy("distinguishing a cloned schema from a renamed one, and not starting a clone's graphs"),
            required(
                            "show-in-account",
                            "SHOW ... IN ACCOUNT finds a reader in another schema",
                            "[OUTSIDER]",
                            context -> {
                                context.run("CREATE VIEW ~.exported AS SELECT n FROM ~.source");
                                context.otherSchema()
                                        .send(
                                                "CREATE VIEW ~.outsider AS SELECT n FROM %s",
                                                Sql.name(context.name("exported")));
                                DesiredState desired = DesiredState.of(ReleaseProbes.definition(context, 1));
                                DependentFinder.Dependents found = DependentFinder.find(
                                        context.transport(),
                                        desired,
                                        new ObjectInspector(context.transport()).snapshot(desired, true));
                                if (!found.unsearched().isEmpty()) {
                                    throw new NotCheckedException(
                                            "the account does not list " + Messages.list(found.unsearched()));
                                }
                                return found.objects().stream()
                                        .map(reader -> reader.id().name().name())
                                        .toList();
                            })
                    .usedBy("finding readers and streams outside the project that a change would break"),
            required(
                            "show-in-database",
                            "SHOW ... IN DATABASE lists each kind of reader that SHOW ... IN SCHEMA does",
                            "[]",
                            context -> Kinds.READERS.stream()
                                    .filter(kind -> !ownRows(
                                                    context, kind, context.sql("DATABASE %s", database(context)))
                                            .equals(ownRows(context, kind, context.sql("SCHEMA ~"))))
                                    .map(Kind::type)
                                    .toList())
                    .usedBy("finding readers where the account has too many objects to list"),
            required(
                            "show-schemas-at-once",
                            "SHOW ... IN DATABASE gives the same rows for a schema's tasks and state tables as SHOW ... IN SCHEMA",
                            "[true, true]",
                            context -> {
                                context.createTask("listed_task", "AS SELECT 1");
                                context.run("CREATE TABLE ~.dagctl_listed (n INT) COMMENT = 'kept'");
                                return Stream.of(Kinds.TASK.listing().plural(), StateListing.TABLES)
                                        .map(objects -> ownCells(
                                                        context, objects, context.sql("DATABASE %s", database(context)))
                                                .equals(ownCells(context, objects, context.sql("SCHEMA ~"))))
                                        .toList();
                            })
                    .usedBy("reading a project that has three or more schemas in one database"),
            required(
                            "show-root-only",
                            "SHOW TASKS IN DATABASE ... ROOT ONLY lists a root, and not its child",
                            "[true, false]",
                            context -> {
                                context.createTask("top_task", "AS SELECT 1");
                                context.createTask("top_task_child", "AFTER ~.top_task AS SELECT 1");
                                List<QualifiedName> roots = list(
                                                context,
                                                context.sql("SHOW TASKS IN DATABASE %s ROOT ONLY", database(context)))
                                        .stream()
                                        .map(Row::qualifiedName)
                                        .toList();
                                return List.of(
                                        roots.contains(context.name("top_task")),
                                        roots.contains(context.name("top_task_child")));
                            })
                    .usedBy("the warning that a graph already runs in another schema"));

    private ListingAssumptions() {}

    private static Sql database(ProbeContext context) {
        return Sql.name(context.scratch().schema().database());
    }

    /** Returns the names of the listed objects that are in the scratch schema. */
    private static Set<String> ownRows(ProbeContext context, Kind kind, Sql container) {
        return SortedCollections.set(list(
                        context, Sql.of("SHOW %s IN %s", kind.listing().plural(), container))
                .stream()
                .filter(row -> row.text("schema_name")
                        .equals(context.scratch().schema().schema().name()))
                .map(row -> row.text("name")));
    }

    private static Set<List<String>> ownCells(ProbeContext context, Sql objects, Sql container) {
        return list(context, Sql.of("SHOW %s IN %s LIMIT %s", objects, container, Sql.number(MAX_ROWS))).stream()
                .filter(row ->
                        row.qualifiedName().schema().equals(context.scratch().schema()))
                .filter(row -> Set.of("LISTED_TASK", "DAGCTL_LISTED").contains(row.text("name")))
                .map(row -> Stream.of("name", "owner", "comment", "state", "definition", "predecessors")
                        .map(row::text)
                        .toList())
                .collect(Collectors.toSet());
    }

    private static List<Row> list(ProbeContext context, Sql show) {
        try {
            List<Row> rows = context.send("%s", show).rows();
            if (rows.size() < MAX_ROWS) {
                return rows;
            }
        } catch (SqlErrorException error) {
            if (error.code() != TOO_MANY_ROWS) {
                throw error;
            }
        }
        throw new NotCheckedException("the database has too many objects to list");
    }
}
