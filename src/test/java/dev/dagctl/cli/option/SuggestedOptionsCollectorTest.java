package dev.dagctl.cli.option;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.cli.Dagctl;
import dev.dagctl.cli.command.StatusCommand;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SuggestedCommandOptions;
import dev.dagctl.common.system.ParallelRequests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Tests that suggested commands repeat the user's options, without secrets. */
class SuggestedOptionsCollectorTest {
    private static SuggestedOptionsCollector ofStatus(String... arguments) {
        return new SuggestedOptionsCollector(
                new CommandLine(new StatusCommand()).parseArgs(arguments), Map.of(), Dagctl::optionsOf);
    }

    @Test
    void aSuggestedCommandGetsOnlyTheOptionsThatItTakes() {
        SuggestedOptionsCollector carried =
                ofStatus("a", "--file=b", "--env=prod", "--local", "--local-dir", "my store", "--format", "JSON");

        assertThat(carried.optionsFor(List.of("resume", "core")))
                .containsExactly("-f b", "-f a", "--env prod", "--local", "--local-dir 'my store'");
        assertThat(carried.optionsFor(List.of("render"))).containsExactly("-f b", "-f a", "--env prod");
        assertThat(carried.optionsFor(List.of("sql", "rest.sql"))).containsExactly("--local", "--local-dir 'my store'");
        assertThat(carried.optionsFor(List.of("init"))).isEmpty();
    }

    @Test
    void aVariableIsHiddenIfItsNameOrValueLooksSecret() {
        assertThat(ofStatus("--var", "dbPassword=x", "--var", "url=https://me:x@example.com", "--var", "path=a")
                        .optionsFor(List.of("plan")))
                .containsExactly(
                        "--var dbPassword=\"${VAR_DBPASSWORD:?}\"", "--var url=\"${VAR_URL:?}\"", "--var 'path=a'");
    }

    @Test
    void commandsThatRunSideBySideKeepTheirOwnOptionsOnWorkerThreads() {
        Phaser bothOpen = new Phaser(2);
        List<List<String>> suggested = ParallelRequests.map(List.of("dev", "prod"), name -> {
            SuggestedCommandOptions scope = SuggestedCommandOptions.open(ofStatus("-c", name)::optionsFor);
            try (scope) {
                bothOpen.arriveAndAwaitAdvance();
                return ParallelRequests.map(List.of("plan", "deploy"), Messages::command);
            }
        });

        assertThat(suggested)
                .containsExactly(
                        List.of("dagctl plan -c dev", "dagctl deploy -c dev"),
                        List.of("dagctl plan -c prod", "dagctl deploy -c prod"));
        assertThat(Messages.command("plan")).isEqualTo("dagctl plan");
    }

    @Test
    void noMessageSpellsOutACommandThatTakesADefinitionOrTarget() throws IOException {
        Pattern comments = Pattern.compile("(?ms)^\\s*/\\*.*?\\*/|^\\s*//.*?$");
        Pattern help = Pattern.compile("(?ms)^@Command\\(.*?\\bclass \\w+|description =\\s*\"[^\\n]*");
        // The name of a JUnit suite or of the running command, and the title of the report, are not suggestions.
        Pattern command =
                Pattern.compile("(?<!JunitXml.of..|JunitSuite..|Availability.require..)dagctl ([a-z-]++)(?!</title>)");
        Pattern constant = Pattern.compile("static final [^;(]*=[^;]*Messages\\.command\\(");
        List<String> spelledOut = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                // What init suggests is for a new project.
                if (file.endsWith("InitView.java")) {
                    continue;
                }
                String code = help.matcher(
                                comments.matcher(Files.readString(file)).replaceAll(""))
                        .replaceAll("");
                Stream.concat(
                                command.matcher(code).results().filter(SuggestedOptionsCollectorTest::takesOptions),
                                constant.matcher(code).results())
                        .forEach(finding -> spelledOut.add(file.getFileName() + ": " + finding.group()));
            }
        }

        assertThat(spelledOut)
                .as(
                        "commands that lose the user's options; call Messages.command when the message is made, or storedCommand for stored text")
                .isEmpty();
    }

    private static boolean takesOptions(MatchResult command) {
        return Dagctl.optionsOf(command.group(1)).stream().anyMatch(List.of("-f", "-c")::contains);
    }
}
