package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.scratch.ScratchSchemas;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ContextFunctions;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Assumptions that keep a preview's inputs frozen, and its writes away from production. */
final class PreviewAssumptions {
    static final List<Assumption> ALL = List.of(
            required(
                    "preview-clone-at",
                    "A table and a dynamic table can be cloned as they were a moment ago",
                    "[1, 1]",
                    context -> {
                        context.run("CREATE TABLE ~.moving AS SELECT 1::INT AS n");
                        context.defineTable("CREATE", "moving_copy", "AS SELECT n FROM ~.moving");
                        Sql moment = ContextFunctions.timestamp(now(context));
                        context.timer().pause(Duration.ofMillis(50));
                        context.run("INSERT INTO ~.moving VALUES (2)", "ALTER DYNAMIC TABLE ~.moving_copy REFRESH");
                        context.send(
                                "CREATE TRANSIENT TABLE ~.frozen_table CLONE ~.moving AT (TIMESTAMP => %s)", moment);
                        context.send(
                                "CREATE TRANSIENT TABLE ~.frozen_copy CLONE ~.moving_copy AT (TIMESTAMP => %s)",
                                moment);
                        return List.of(count(context, "frozen_table"), count(context, "frozen_copy"));
                    }),
            required(
                    "preview-stream-offset",
                    "A stream at another's offset can be copied with its metadata columns, and the other keeps its rows",
                    "[INSERT, 1]",
                    context -> {
                        context.run(
                                "CREATE TABLE ~.streamed_rows (n INT)",
                                "CREATE STREAM ~.streamed_rows_changes ON TABLE ~.streamed_rows",
                                "INSERT INTO ~.streamed_rows VALUES (1)");
                        context.send(
                                "CREATE STREAM ~.same_offset ON TABLE ~.streamed_rows AT (STREAM => %s)",
                                Sql.literal(Sql.name(context.name("streamed_rows_changes"))
                                        .toString()));
                        context.run("CREATE TRANSIENT TABLE ~.pending_rows AS SELECT * FROM ~.same_offset");
                        return List.of(
                                context.queryValue("SELECT METADATA$ACTION FROM ~.pending_rows"),
                                count(context, "streamed_rows_changes"));
                    }),
            required(
                    "preview-stream-clone",
                    "The clone of a stream on a dynamic table has its rows, and the stream keeps them when they are copied",
                    "[1, 1]",
                    context -> {
                        context.run("CREATE TABLE ~.fed (n INT)");
                        context.defineTable("CREATE", "fed_copy", "REFRESH_MODE = INCREMENTAL AS SELECT n FROM ~.fed");
                        context.run(
                                "CREATE STREAM ~.fed_changes ON DYNAMIC TABLE ~.fed_copy",
                                "INSERT INTO ~.fed VALUES (1)",
                                "ALTER DYNAMIC TABLE ~.fed_copy REFRESH",
                                "CREATE STREAM ~.fed_clone CLONE ~.fed_changes",
                                "CREATE TRANSIENT TABLE ~.fed_rows AS SELECT * FROM ~.fed_clone");
                        return List.of(count(context, "fed_rows"), count(context, "fed_changes"));
                    }),
            required(
                    "preview-hidden-stream",
                    "A dynamic table cannot read a stream through a view, so copying a view that one reads consumes nothing",
                    true,
                    context -> {
                        context.run(
                                "CREATE TABLE ~.behind_view (n INT)",
                                "CREATE STREAM ~.behind_view_changes ON TABLE ~.behind_view",
                                "CREATE VIEW ~.over_stream AS SELECT n FROM ~.behind_view_changes");
                        return !context.outcomeOf(() ->
                                        context.defineTable("CREATE", "over_view", "AS SELECT n FROM ~.over_stream"))
                                .equals("accepted");
                    }),
            required(
                    "preview-counters",
                    "Rows added to a clone use neither the original's identity counter nor, once its default is set, its sequence",
                    "[1 500, 1 1]",
                    context -> {
                        context.run(
                                "CREATE SEQUENCE ~.original_key ORDER",
                                "CREATE SEQUENCE ~.copied_key START = 500 ORDER",
                                "CREATE TABLE ~.numbered (i INT IDENTITY(1, 1) ORDER, k INT DEFAULT ~.original_key.NEXTVAL, n INT)",
                                "CREATE TRANSIENT TABLE ~.numbered_copy CLONE ~.numbered",
                                "ALTER TABLE ~.numbered_copy ALTER COLUMN k SET DEFAULT ~.copied_key.NEXTVAL",
                                "INSERT INTO ~.numbered_copy (n) VALUES (0)",
                                "INSERT INTO ~.numbered (n) VALUES (0)");
                        return List.of(
                                context.queryValue("SELECT i || ' ' || k FROM ~.numbered_copy"),
                                context.queryValue("SELECT i || ' ' || k FROM ~.numbered"));
                    }),
            required(
                    "preview-redirected-block",
                    "A block runs from a string with fully qualified tables and columns, and a temporary table",
                    3,
                    context -> {
                        context.run("CREATE TABLE ~.block_result (n INT)");
                        context.send(
                                "EXECUTE IMMEDIATE %s",
                                Sql.literal(context.sql("""
                                    BEGIN
                                      CREATE TEMPORARY TABLE ~.block_work AS SELECT ~.source.n FROM ~.source;
                                      INSERT INTO ~.block_result SELECT block_work.n FROM ~.block_work;
                                    END""").toString()));
                        context.run("DROP TABLE IF EXISTS ~.block_work");
                        return context.queryValue("SELECT SUM(n) FROM ~.block_result");
                    }),
            required(
                    "preview-schema",
                    "A transient schema with managed access is listed with its comment and creation time",
                    "[true, marked, true]",
                    context -> {
                        SchemaName schema = context.scratch().managedSchema();
                        context.created()
                                .create(
                                        Sql.of("TRANSIENT"),
                                        ScratchSchemas.object(schema),
                                        Sql.of("WITH MANAGED ACCESS COMMENT = 'marked'"));
                        context.leaveSchema();
                        Row row = context.await(
                                "the schema to be listed",
                                () -> context
                                        .send(
                                                "SHOW SCHEMAS LIKE %s IN DATABASE %s",
                                                Sql.literal(schema.schema().name()), Sql.name(schema.database()))
                                        .rows()
                                        .stream()
                                        .findFirst());
                        return List.of(
                                row.text("options").contains("MANAGED ACCESS"),
                                row.text("comment"),
                                row.instant("created_on").isPresent());
                    }),
            required(
                    "preview-future-grants",
                    "A database's future grants can be listed, with the privilege, the type and the grantee",
                    true,
                    context -> context
                            .send(
                                    "SHOW FUTURE GRANTS IN DATABASE %s",
                                    Sql.name(context.scratch().schema().database()))
                            .columns()
                            .stream()
                            .map(column -> column.name().toLowerCase(Locale.ROOT))
                            .toList()
                            .containsAll(List.of("privilege", "grant_on", "grantee_name"))),
            required("preview-clone-policy", "A clone keeps the masking policies of its source", 0, context -> {
                context.prerequisite("CREATE MASKING POLICY ~.zeroed AS (v INT) RETURNS INT -> 0");
                context.run(
                        "CREATE TABLE ~.masked_rows (n INT WITH MASKING POLICY ~.zeroed)",
                        "INSERT INTO ~.masked_rows VALUES (7)",
                        "CREATE TRANSIENT TABLE ~.masked_copy CLONE ~.masked_rows");
                return context.queryValue("SELECT n FROM ~.masked_copy");
            }));

    private PreviewAssumptions() {}

    private static Instant now(ProbeContext context) {
        return context.send("SELECT CURRENT_TIMESTAMP() AS NOW")
                .rows()
                .get(0)
                .instant("now")
                .orElseThrow();
    }

    private static String count(ProbeContext context, String table) {
        return context.queryValue("SELECT COUNT(*) FROM ~." + table);
    }
}
