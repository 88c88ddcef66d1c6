package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests {@code init}, and the project that it writes. */
class InitTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void writesAProjectOnWhichTheSuggestedCommandsWork() throws IOException {
        Path ignored = dagctl.write(".gitignore", "mine\n");

        CommandResult init = dagctl.run("init")
                .assertSucceeded()
                .assertOutputContains("kept  .gitignore", "make sure that it lists .dagctl/");

        assertThat(ignored).hasContent("mine\n");
        List<String> suggested =
                init.out().lines().filter(line -> line.startsWith("  dagctl ")).toList();
        assertThat(suggested).hasSize(5).startsWith("  dagctl test");
        for (String command : suggested) {
            // --local can be dropped, because the default connection is an emulator too.
            CommandResult outcome = dagctl.run(
                    command.replace("  dagctl ", "").replace(" --local", "").split(" ", -1));
            assertThat(outcome.assertSucceeded().allOutput()).doesNotContain("warning");
        }
        assertThat(dagctl.rows("SELECT revenue FROM dagctl_example.shop.revenue_log"))
                .containsExactly("206.74");
        for (String workflow : List.of("plan.yml", "deploy.yml")) {
            assertThat(dagctl.directory().resolve(".github/workflows/" + workflow))
                    .hasSameTextualContentAs(Path.of(".github/examples", workflow));
        }
    }

    @Test
    void itsTestPassesAtOnceAndAMisspeltColumnFailsAtItsLine() throws IOException {
        dagctl.run("init").assertSucceeded();
        dagctl.run("test", "--strict").assertSucceeded().assertOutputContains("Compiled. 1 test passed.");

        String query = Files.readString(dagctl.directory().resolve("sql/daily_revenue.sql"));
        dagctl.write("sql/daily_revenue.sql", query.replace("BY ordered_on", "BY orderd_on"));
        dagctl.run("test")
                .assertExit(1)
                .assertOutputContains("sql/daily_revenue.sql:3:10: error: unknown column ORDERD_ON", "ORDERED_ON");
        assertThat(dagctl.directory().resolve(".github/workflows/plan.yml"))
                .content()
                .contains("run: dagctl test");
    }

    @Test
    void overwritesNoFileAndRefusesAFolderWithOtherGraphs() throws IOException {
        dagctl.run("init").assertSucceeded();
        Path edited = dagctl.write("graphs/example.yaml", "edited");
        assertThat(dagctl.run("init").assertSucceeded().out()).doesNotContain("wrote");
        assertThat(edited).hasContent("edited");

        Files.move(edited, edited.resolveSibling("mine.yaml"));
        dagctl.run("init").assertExit(1).assertOutputContains("graphs/ is already in use");
        dagctl.run("init", "new project").assertSucceeded().assertOutputContains("cd 'new project'");
        assertThat(dagctl.directory().resolve("new project/.gitignore"))
                .content()
                .contains(".dagctl/");
    }
}
