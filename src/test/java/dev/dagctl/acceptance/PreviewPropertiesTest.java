package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Edits generated pipelines. A preview must report the differences between two real deploys, and leave production as it
 * was wherever it is killed. {@code -DpreviewSeeds} and {@code -DpreviewKills} make the sample larger.
 */
@VariantsInProcess
class PreviewPropertiesTest {
    @RegisterExtension
    final CliHarness cli = new CliHarness();

    private final PreviewProbe probe = new PreviewProbe(cli);

    static LongStream seeds() {
        long first = Long.getLong("seed", 2);
        return LongStream.range(first, first + Long.getLong("previewSeeds", 1));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void reportsWhatTwoDeploysDifferIn(long seed) {
        RandomPreviewPipeline pipeline = new RandomPreviewPipeline(seed);
        cli.sql("CREATE DATABASE TWIN", "CREATE SCHEMA TWIN.S");
        List.of("TWIN", "DB").forEach(database -> deployAndLoad(pipeline, database));
        String edited = pipeline.yaml("DB", true);
        cli.write("graphs/pipeline.yaml", edited);

        AtomicInteger statements = killAt(Integer.MAX_VALUE);
        JsonNode preview = probe.preview(0);
        List<String> production = probe.production();
        List<Integer> kills =
                new ArrayList<>(IntStream.range(0, statements.get()).boxed().toList());
        Collections.shuffle(kills, new Random(seed));
        for (int statement :
                kills.stream().limit(Integer.getInteger("previewKills", 1)).toList()) {
            killAt(statement);
            cli.run("preview");
            assertThat(probe.production())
                    .as("after a kill at statement %s", statement)
                    .isEqualTo(production);
        }
        cli.intercept(StatementInterceptor.NONE);

        deployAndRun(pipeline.yaml("DB", false));
        deployAndRun(pipeline.yaml("TWIN", true));
        assertThat(preview.get("skipped")).as(edited).isEmpty();
        List<String> expected = pipeline.tables().entrySet().stream()
                .map(table -> difference(table.getKey(), table.getValue()))
                .toList();
        assertThat(PreviewProbe.tables(preview))
                .as(edited)
                .isNotEmpty()
                .isSubsetOf(expected)
                .containsAll(expected.stream()
                        .filter(line -> !line.endsWith("+0 -0 ~0"))
                        .toList());
    }

    private void deployAndLoad(RandomPreviewPipeline pipeline, String database) {
        cli.sql(
                "CREATE SCHEMA %s.RAW".formatted(database),
                "CREATE TABLE t0 (id INT, v INT)",
                "CREATE TABLE feed (id INT, v INT)",
                "CREATE VIEW shown AS SELECT id, v + 1 AS v FROM t0",
                insert("t0", 1, 24));
        cli.write("graphs/pipeline.yaml", pipeline.yaml(database, false));
        cli.deployFiles().assertSucceeded();
        cli.sql(insert("feed", 1, 12));
        cli.run("run-root", "main").assertSucceeded();
        if (pipeline.hasPendingRows()) {
            cli.sql(insert("feed", 13, 24));
        }
    }

    private static String insert(String table, int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(id -> "(%s, %s)".formatted(id, id % 11 == 0 ? "NULL" : id * 5))
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }

    private void deployAndRun(String yaml) {
        cli.write("graphs/pipeline.yaml", yaml);
        cli.deployFiles("--allow", "reinitialize", "--allow", "rebuild").assertSucceeded();
        cli.run("run-root", "main").assertSucceeded();
    }

    /** From this statement on, nothing that dagctl sends has any effect, as if its process had died. */
    private AtomicInteger killAt(int statement) {
        AtomicInteger sent = new AtomicInteger();
        cli.intercept(next -> CliHarness.isFromDagctl(next) && sent.getAndIncrement() >= statement
                ? StatementInterceptor.StatementAction.REFUSE
                : StatementInterceptor.StatementAction.PROCEED);
        return sent;
    }

    /** Works out the counts in Java. No ID repeats. */
    private String difference(String table, boolean keyed) {
        List<String> before = cli.rows("SELECT id, v FROM db.s." + table);
        List<String> after = cli.rows("SELECT id, v FROM twin.s." + table);
        List<String> removed = before.stream()
                .filter(row -> !after.contains(row))
                .map(row -> row.split(" ", -1)[0])
                .toList();
        List<String> added = after.stream()
                .filter(row -> !before.contains(row))
                .map(row -> row.split(" ", -1)[0])
                .toList();
        long changed = keyed ? added.stream().filter(removed::contains).count() : 0;
        return "%s %s>%s +%s -%s ~%s"
                .formatted(
                        table, before.size(), after.size(), added.size() - changed, removed.size() - changed, changed);
    }
}
