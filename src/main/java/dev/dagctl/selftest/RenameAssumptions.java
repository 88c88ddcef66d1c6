package dev.dagctl.selftest;

import static dev.dagctl.kinds.Kinds.DYNAMIC_TABLE;
import static dev.dagctl.selftest.Assumption.required;
import static dev.dagctl.selftest.ProbeObject.UNCHANGED;

import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Optional;

/** Assumptions about what an object keeps when it is renamed or moved to another schema. */
final class RenameAssumptions {

    static final List<Assumption> ALL = List.of(
            required(
                            "rename-table",
                            "A renamed dynamic table keeps its rows and grants, and its stream follows with its unread changes",
                            "[3, true, true, 1]",
                            context -> {
                                context.run("CREATE TABLE ~.rename_feed AS SELECT 1::INT AS n");
                                ProbeObject table = ProbeObject.table(context, "old_table", "SELECT n FROM rename_feed")
                                        .with("refresh_mode", "incremental")
                                        .create();
                                context.run(
                                        "GRANT SELECT ON DYNAMIC TABLE ~.old_table TO ROLE PUBLIC",
                                        "CREATE STREAM ~.table_follower ON DYNAMIC TABLE ~.old_table",
                                        "INSERT INTO ~.rename_feed VALUES (2)");
                                rename(table.refresh(), context.name("new_table"));
                                return List.of(
                                        context.queryValue("SELECT SUM(n) FROM ~.new_table"),
                                        context.isGranted(DYNAMIC_TABLE, "new_table"),
                                        follows(context, "table_follower", "new_table"),
                                        context.queryValue("SELECT COUNT(*) FROM ~.table_follower"));
                            })
                    .usedBy("renamed_from on a dynamic table"),
            required(
                            "rename-view",
                            "A renamed view reads back as it was declared, and its stream follows with its unread changes",
                            List.of(UNCHANGED, true, 1),
                            context -> {
                                String query = "SELECT n FROM view_feed";
                                context.run("CREATE TABLE ~.view_feed (n INT)");
                                ProbeObject view = ProbeObject.view(context, "old_view", query)
                                        .create();
                                context.run(
                                        "CREATE STREAM ~.view_follower ON VIEW ~.old_view",
                                        "INSERT INTO ~.view_feed VALUES (1)");
                                rename(view, context.name("new_view"));
                                return List.of(
                                        ProbeObject.view(context, "new_view", query)
                                                .readBack(),
                                        follows(context, "view_follower", "new_view"),
                                        context.queryValue("SELECT COUNT(*) FROM ~.view_follower"));
                            })
                    .usedBy("renamed_from on a view"),
            required(
                            "rename-stream",
                            "A stream's clone has its offset, comment and grants, even after the original is dropped",
                            "[2, noted, true]",
                            context -> {
                                context.run(
                                        "CREATE TABLE ~.stream_feed AS SELECT 1::INT AS n",
                                        "CREATE STREAM ~.old_stream ON TABLE ~.stream_feed COMMENT = 'noted'",
                                        "GRANT SELECT ON STREAM ~.old_stream TO ROLE PUBLIC",
                                        "INSERT INTO ~.stream_feed VALUES (2)",
                                        "CREATE STREAM ~.new_stream CLONE ~.old_stream COPY GRANTS",
                                        "DROP STREAM ~.old_stream");
                                Kind streams = Kinds.of(context.id(StreamKind.TYPE, "new_stream"));
                                return List.of(
                                        context.queryValue("SELECT SUM(n) FROM ~.new_stream"),
                                        context.showValue(streams, "new_stream", "comment"),
                                        context.isGranted(streams, "new_stream"));
                            })
                    .usedBy("renamed_from and moved_from on a stream"),
            required(
                            "move-view",
                            "After a view has moved, unqualified names in its query resolve in its new schema",
                            40,
                            context -> {
                                ProbeContext other = createInBothSchemas(context, "view_twin");
                                rename(
                                        ProbeObject.view(context, "moved_view", "SELECT n FROM view_twin")
                                                .create(),
                                        other.name("moved_view"));
                                return other.queryValue("SELECT SUM(n) FROM ~.moved_view");
                            })
                    .usedBy("moved_from"),
            required(
                            "move-table",
                            "After a dynamic table has moved, it keeps its rows, and its next refresh resolves unqualified names in its new schema",
                            "[1, 40]",
                            context -> {
                                ProbeContext other = createInBothSchemas(context, "table_twin");
                                rename(
                                        ProbeObject.table(context, "moved_table", "SELECT n FROM table_twin")
                                                .create(),
                                        other.name("moved_table"));
                                String sum = "SELECT SUM(n) FROM ~.moved_table";
                                String beforeRefresh = other.queryValue(sum);
                                other.run("ALTER DYNAMIC TABLE ~.moved_table REFRESH");
                                return List.of(beforeRefresh, other.queryValue(sum));
                            })
                    .usedBy("moved_from and table_schema"));

    private RenameAssumptions() {}

    private static void rename(ProbeObject object, QualifiedName name) {
        object.context().send("ALTER %s RENAME TO %s", object.id().sql(), Sql.name(name));
    }

    private static boolean follows(ProbeContext context, String stream, String source) {
        return context.observe(context.id(StreamKind.TYPE, stream))
                .spec()
                .text(StreamKind.SOURCE)
                .equals(Optional.of(Sql.name(context.name(source)).toString()));
    }

    /** Creates a table with this name and different rows in each of the two schemas, and returns the second schema. */
    private static ProbeContext createInBothSchemas(ProbeContext context, String table) {
        ProbeContext other = context.otherSchema();
        String create = "CREATE TABLE ~.%s CHANGE_TRACKING = TRUE AS SELECT %s::INT AS n";
        context.run(create.formatted(table, 1));
        other.run(create.formatted(table, 40));
        return other;
    }
}
