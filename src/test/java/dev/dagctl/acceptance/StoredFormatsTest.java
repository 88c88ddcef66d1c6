package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Tests that data stored in each format version still opens. Each sample has a local emulator store and a saved plan.
 * In the store, shop.yaml was deployed, a node was paused, and a later release was killed while it held the lock. Never
 * regenerate a sample; add a new folder for a new format.
 */
class StoredFormatsTest {
    private static final Path FORMAT_1 = Path.of("src/test/resources/format-1").toAbsolutePath();
    private static final Path FORMAT_2 = FORMAT_1.resolveSibling("format-2");
    private static final Path FORMAT_3 = FORMAT_1.resolveSibling("format-3");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void everythingStoredInFormat1Opens() throws IOException {
        unpackStore(FORMAT_1, "2026-12-26T00:00:00Z");
        dagctl.write("graphs/shop.yaml", Files.readString(FORMAT_1.resolve("shop.yaml")));

        runLocally("plan")
                .assertOutputContains(
                        "Release 2 is open: begun by deployer",
                        "NOT RUNNING: DB.S.WAIT",
                        "under repair",
                        "1 to change");
        runLocally("unlock", "--yes").assertOutputContains("deployer");
        dagctl.write(
                "other.plan", Files.readString(FORMAT_1.resolve("release.plan")).replaceFirst(" RESUME", "  RESUME"));
        dagctl.run("deploy", "--local", "--yes", "--plan", "other.plan")
                .assertExit(1)
                .assertOutputContains("made by an earlier version");
        runLocally("deploy", "--yes", "--plan", FORMAT_1.resolve("release.plan").toString());
        assertThat(tasks()).contains("started CALL SYSTEM$WAIT(600)", "suspended SELECT 'new' FROM total");

        runLocally("rollback", "--yes", "--to", "1").assertOutputContains("0 to create, 1 to change, 0 to drop");
        assertThat(tasks()).contains("suspended SELECT 'old' FROM total");
        runLocally("sql", "-q", "SHOW GRANTS ON TASK db.s.note").assertOutputContains("ANALYST");
        assertThat(runLocally("sql", "--format", "csv", "-q", "SELECT id, n FROM db.s.changes, db.s.total")
                        .out())
                .isEqualTo("ID,N\n3,1\n");
        assertThat(runLocally("releases", "--format", "json").json().findValuesAsText("outcome"))
                .containsExactly("done", "done", "interrupted", "done");
    }

    @Test
    void aCloneOfFormat1IsRecognizedByTheNamesInItsJournal() throws IOException {
        unpackStore(FORMAT_1, "2026-12-26T00:00:00Z");
        runLocally("sql", "-q", "CREATE DATABASE dev CLONE db");
        dagctl.write(
                "graphs/shop.yaml",
                Files.readString(FORMAT_1.resolve("shop.yaml")).replaceFirst("(?i)database: db", "database: dev"));

        runLocally("unlock", "--yes").assertOutputContains("No deploy holds the lock");
        CommandResult deploy = runLocally("deploy", "--yes", "--allow", "stream-reset")
                .assertOutputContains("the journal in DEV.S was written for DB.S", "Release 1 succeeded");

        assertThat(deploy.allOutput() + runLocally("status").allOutput())
                .doesNotContain("is open", "under repair", "paused");
        assertThat(runLocally("sql", "-q", "SHOW TABLES IN SCHEMA dev.s").out()).doesNotContain("DAGCTL_PAUSE");
    }

    @Test
    void everythingStoredInFormat2Opens() throws IOException {
        unpackStore(FORMAT_2, "2026-12-30T00:00:00Z");
        dagctl.write("graphs/shop.yaml", Files.readString(FORMAT_2.resolve("shop.yaml")));

        runLocally("plan")
                .assertOutputContains("Release 3 is open: begun by deployer", "NOT RUNNING: DB.S.WAIT", "under repair");
        runLocally("deploy", "--yes", "--plan", FORMAT_2.resolve("release.plan").toString());
        runLocally("plan", "--detailed-exitcode");
        assertThat(tasks()).contains("started CALL SYSTEM$WAIT(600)", "suspended SELECT 'new' FROM total");
        dagctl.run("check", "--local")
                .assertExit(3)
                .assertOutputContains("total has NULL in the columns that release 2 added");

        runLocally("rollback", "--yes", "--to", "2");
        assertThat(tasks()).contains("suspended SELECT 'old' FROM total");
        assertThat(runLocally("sql", "--format", "csv", "-q", "SELECT id FROM db.s.changes")
                        .out())
                .isEqualTo("ID\n3\n");
    }

    /** The saved plan of this format is in {@code AtomicFormatTest}. */
    @Test
    void everythingStoredInFormat3Opens() throws IOException {
        unpackStore(FORMAT_3, "2026-12-31T12:00:00Z");
        dagctl.write("graphs/shop.yaml", Files.readString(FORMAT_3.resolve("shop.yaml")));

        runLocally("plan").assertOutputContains("Release 2 is open: begun by deployer", "under repair", "1 to change");
        runLocally("deploy", "--yes");
        runLocally("plan", "--detailed-exitcode");
        assertThat(tasks()).contains("started CALL SYSTEM$WAIT(600)", "suspended SELECT 'new'");

        runLocally("rollback", "--yes", "--to", "1");
        assertThat(tasks()).contains("suspended SELECT 'old'");
        assertThat(runLocally(
                                "sql",
                                "--format",
                                "csv",
                                "-q",
                                "SELECT n, (SELECT COUNT(*) FROM db.s.dagctl_pending_publish_after_load_81a10ca3) AS signals FROM db.marts.total")
                        .out())
                .isEqualTo("N,SIGNALS\n1,1\n");
    }

    private List<String> tasks() {
        JsonNode listing = runLocally("sql", "--format", "json", "-q", "SHOW TASKS IN SCHEMA db.s")
                .json();
        List<String> columns =
                listing.path("columns").valueStream().map(JsonNode::asText).toList();
        return listing.path("rows")
                .valueStream()
                .map(row -> row.get(columns.indexOf("state")).asText() + " "
                        + row.get(columns.indexOf("definition")).asText())
                .toList();
    }

    private CommandResult runLocally(String... arguments) {
        return dagctl.run(Stream.concat(Stream.of(arguments), Stream.of("--local"))
                        .toArray(String[]::new))
                .assertSucceeded();
    }

    private void unpackStore(Path samples, String now) throws IOException {
        // Fix the date, because the sample's stream would be stale on a later one.
        dagctl.timer().advance(Duration.between(dagctl.timer().instant(), Instant.parse(now)));
        try (InputStream file = Files.newInputStream(samples.resolve("store.zip"));
                ZipInputStream zip = new ZipInputStream(file)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path target = dagctl.directory().resolve(".dagctl/local").resolve(entry.getName());
                Files.createDirectories(target.getParent());
                Files.copy(zip, target);
            }
        }
    }
}
