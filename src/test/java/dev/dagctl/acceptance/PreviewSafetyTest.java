package dev.dagctl.acceptance;

import static dev.dagctl.acceptance.PreviewProbe.lines;
import static dev.dagctl.acceptance.PreviewProbe.tables;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A preview writes only to its scratch schemas, exposes nothing, and cleans up. */
@VariantsInProcess
class PreviewSafetyTest {
    private static final String LOAD = """
        procedures:
          inner_load: { returns: INT, body: "BEGIN INSERT INTO db.s.copied SELECT id FROM source WHERE id > 0; RETURN 1; END" }
          outer_load: { returns: INT, body: "BEGIN DELETE FROM copied; CALL s.inner_load(); RETURN 1; END" }
        graphs:
          load:
            nodes:
              fill: { sql: "CALL outer_load()", reads: [source], writes: [copied] }
              counted: { after: fill, dynamic_table: "SELECT COUNT(*) AS n FROM copied" }
        """;
    private static final String EDITED = LOAD.replace("id > 0", "id > 1");
    private static final List<String> DIFFERENCE = List.of("copied 2>1 +0 -1 ~0", "counted 1>1 +1 -1 ~0");

    @RegisterExtension
    final CliHarness cli = new CliHarness();

    private final PreviewProbe probe = new PreviewProbe(cli);

    @BeforeEach
    void deployAndEdit() {
        cli.sql("CREATE TABLE source AS SELECT 1::INT AS id UNION ALL SELECT 2", "CREATE TABLE copied (id INT)");
        cli.writeDefinition(LOAD).deployFiles().assertSucceeded();
        cli.writeDefinition(EDITED);
    }

    @Test
    @OverTheDriver
    void redirectsNestedProceduresAndWritesOnlyToScratchSchemas() {
        cli.takeWrites();

        assertThat(tables(probe.preview(0))).isEqualTo(DIFFERENCE);
        assertThat(cli.takeWrites())
                .allMatch(sent -> sent.contains("DAGCTL_PREVIEW_"))
                .noneMatch(sent -> sent.contains("TASK") || sent.contains("DAGCTL_LOCK"))
                .filteredOn(sent -> sent.contains("TRANSIENT SCHEMA"))
                .isNotEmpty()
                .allMatch(sent -> sent.contains("WITH MANAGED ACCESS"));
    }

    /** The probe checks that production's sequence has not moved. */
    @Test
    void aTableMadeWithLikeOrCloneDoesNotDrawOnASequenceOfProduction() {
        cli.sql(
                "CREATE SEQUENCE next_key",
                "CREATE TABLE first_model (id INT DEFAULT next_key.NEXTVAL, n INT)",
                "CREATE TABLE second_model LIKE first_model");
        cli.writeDefinition(LOAD.replace("BEGIN INSERT INTO db.s.copied", """
            BEGIN CREATE TEMPORARY TABLE liked LIKE first_model; INSERT INTO liked (n) VALUES (0); \
            CREATE OR REPLACE TABLE cloned CLONE second_model; INSERT INTO cloned (n) VALUES (0); \
            INSERT INTO copied SELECT id FROM liked UNION ALL SELECT id FROM cloned; DROP TABLE cloned; \
            INSERT INTO db.s.copied"""));

        assertThat(tables(probe.preview(0))).contains("copied 2>4 +2 -0 ~0");
    }

    @Test
    void aStreamOnADynamicTableIsReadAndKeepsItsRows() {
        cli.sql(
                "CREATE DYNAMIC TABLE mirror TARGET_LAG = DOWNSTREAM WAREHOUSE = wh REFRESH_MODE = INCREMENTAL AS SELECT id FROM source",
                "CREATE STREAM mirrored ON DYNAMIC TABLE mirror",
                "INSERT INTO source VALUES (3)",
                "ALTER DYNAMIC TABLE mirror REFRESH");
        cli.writeDefinition(LOAD.replace("FROM source", "FROM mirrored"));

        assertThat(tables(probe.preview(0))).contains("copied 3>1 +0 -2 ~0");
    }

    @Test
    void oneStatementThatCannotBeRedirectedSkipsTheNodeWhateverItDeclares() {
        cli.writeDefinition(
                EDITED.replace("BEGIN INSERT", "BEGIN EXECUTE IMMEDIATE 'DELETE FROM ' || 'source'; INSERT"));
        cli.takeWrites();

        JsonNode result = probe.preview(0);

        assertThat(tables(result)).isEmpty();
        assertThat(lines(result.get("skipped"), "node", "reason"))
                .containsExactly(
                        "fill: it uses DB.S.INNER_LOAD, which runs dynamic SQL with EXECUTE IMMEDIATE",
                        "copied: not previewed: it depends on fill",
                        "counted: not previewed: it depends on fill");
        assertThat(cli.takeWrites()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aRoleThatCanOnlyReadCanPreviewAgainstEarlierFilesAndIsToldWhatItCannotSee() {
        cli.sql(
                "CREATE ROLE reviewer",
                "GRANT ROLE reviewer TO USER " + cli.emulator().endpoint().user(),
                "GRANT USAGE, CREATE SCHEMA ON DATABASE db TO ROLE reviewer",
                "GRANT USAGE ON SCHEMA db.s TO ROLE reviewer",
                "GRANT USAGE ON WAREHOUSE wh TO ROLE reviewer",
                "GRANT SELECT ON ALL TABLES IN SCHEMA db.s TO ROLE reviewer",
                "GRANT SELECT, MONITOR ON DYNAMIC TABLE counted TO ROLE reviewer",
                "GRANT MONITOR ON ALL TASKS IN SCHEMA db.s TO ROLE reviewer");
        cli.write("old/pipeline.yaml", CliHarness.HEADER + LOAD);
        cli.useRole("reviewer");

        assertThat(tables(probe.preview(0, "--base", "old"))).isEqualTo(DIFFERENCE);
        assertThat(lines(probe.preview(0).get("skipped"), "reason").get(0))
                .contains("INNER_LOAD", "cannot read", "--base");

        // The journal shows that the hidden procedures are as the files have them.
        cli.writeDefinition(LOAD.replace("COUNT(*)", "COUNT(*) + 1"));
        JsonNode result = probe.preview(0);
        assertThat(tables(result)).containsExactly("counted 1>1 +1 -1 ~0");
        assertThat(result.get("skipped")).isEmpty();
    }

    @Test
    @Tag("slow")
    void aViewWhoseSourcesAreHiddenIsCopiedOnlyIfItCannotReadAStream() {
        cli.sql(
                "CREATE STREAM changes ON TABLE source",
                "INSERT INTO source VALUES (3)",
                "CREATE VIEW over_stream AS SELECT id FROM changes",
                "CREATE VIEW over_table AS SELECT id FROM source",
                "CREATE ROLE reviewer",
                "GRANT ROLE reviewer TO USER " + cli.emulator().endpoint().user(),
                "GRANT USAGE, CREATE SCHEMA ON DATABASE db TO ROLE reviewer",
                "GRANT USAGE ON SCHEMA db.s TO ROLE reviewer",
                "GRANT USAGE ON WAREHOUSE wh TO ROLE reviewer",
                "GRANT SELECT ON TABLE copied TO ROLE reviewer",
                "GRANT SELECT ON ALL VIEWS IN SCHEMA db.s TO ROLE reviewer");
        String sections = """
    graphs:
      other:
        nodes:
          listed: { dynamic_table: "SELECT id FROM over_table WHERE id > 0" }
          drain: { after: listed, sql: "INSERT INTO copied SELECT id FROM over_stream WHERE id > 0" }
    """;
        cli.write("old/pipeline.yaml", CliHarness.HEADER + sections);
        cli.writeDefinition(sections).deployFiles().assertSucceeded();
        cli.sql("GRANT SELECT, MONITOR ON DYNAMIC TABLE listed TO ROLE reviewer");
        cli.writeDefinition(sections.replace("id > 0", "id > 1"));
        cli.useRole("reviewer");

        JsonNode result = probe.preview(0, "--base", "old");

        assertThat(tables(result)).containsExactly("listed 3>2 +0 -1 ~0");
        assertThat(lines(result.get("skipped"), "node", "reason"))
                .contains(
                        "drain: this role cannot see what DB.S.OVER_STREAM reads, and a copy of it could consume a stream");
    }

    @Test
    void refusesADatabaseWhoseFutureGrantsWouldExposeTheCopies() {
        cli.sql(
                "CREATE ROLE analyst",
                "GRANT SELECT ON FUTURE TABLES IN DATABASE db TO ROLE analyst",
                "CREATE DATABASE sandbox");
        cli.takeWrites();

        cli.run("preview").assertExit(1).assertOutputContains("SELECT on future tables to ANALYST", "--scratch");
        assertThat(cli.takeWrites()).isEmpty();
        assertThat(tables(probe.preview(0, "--scratch", "sandbox"))).isEqualTo(DIFFERENCE);
    }

    @Test
    void dropsItsSchemasOnCtrlC() {
        InterruptSignal interrupt = new InterruptSignal();
        cli.intercept(statement -> {
            if (statement.text().startsWith("CREATE PROCEDURE") && !interrupt.requested()) {
                interrupt.request();
            }
            return StatementInterceptor.StatementAction.PROCEED;
        });

        CommandResult result = cli.run(interrupt, "preview", "--keep");

        assertThat(result.exitCode()).isNotIn(0, 3);
        result.assertOutputContains("interrupted");
        assertThat(probe.scratchSchemas()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aLaterPreviewDropsOnlyThisProjectsSchemasThatAreOverADayOld() {
        cli.sql("CREATE SCHEMA db.dagctl_preview_other COMMENT = '[dagctl:1 other/]'");
        cli.run("preview", "--keep").assertSucceeded();
        List<String> kept = probe.scratchSchemas();
        assertThat(kept).hasSize(4);

        cli.timer().advance(Duration.ofHours(23));
        assertThat(tables(
                        cli.run("preview", "--format", "json").assertSucceeded().json()))
                .isEqualTo(DIFFERENCE);
        assertThat(probe.scratchSchemas()).isEqualTo(kept);

        cli.timer().advance(Duration.ofHours(2));
        cli.run("preview").assertSucceeded();
        assertThat(probe.scratchSchemas()).containsExactly("DAGCTL_PREVIEW_OTHER");
    }

    @Test
    @Tag("slow")
    void startsAgainIfABodysReplyIsLost() {
        AtomicBoolean lost = new AtomicBoolean();
        cli.intercept(statement -> statement.text().startsWith("CALL ") && !lost.getAndSet(true)
                ? StatementInterceptor.StatementAction.LOSE_REPLY
                : StatementInterceptor.StatementAction.PROCEED);

        assertThat(tables(probe.preview(0))).isEqualTo(DIFFERENCE);
        assertThat(lost).isTrue();
    }

    @Test
    @Tag("slow")
    void twoPreviewsRunAtOnce() {
        AtomicBoolean started = new AtomicBoolean();
        AtomicReference<CommandResult> second = new AtomicReference<>();
        cli.intercept(statement -> {
            if (statement.text().startsWith("CREATE PROCEDURE") && !started.getAndSet(true)) {
                second.set(cli.run("preview", "--format", "json"));
            }
            return StatementInterceptor.StatementAction.PROCEED;
        });

        assertThat(tables(probe.preview(0))).isEqualTo(DIFFERENCE);
        assertThat(tables(second.get().json())).isEqualTo(DIFFERENCE);
    }
}
