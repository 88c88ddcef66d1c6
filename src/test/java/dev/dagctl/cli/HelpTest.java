package dev.dagctl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.definition.ProjectFolder;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Checks that every command's help follows the same conventions. */
class HelpTest {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");
    private static final CommandLine DAGCTL = Dagctl.withAllCommands(null);

    static Stream<String> commands() {
        return subcommandsOf(DAGCTL).map(CommandSpec::qualifiedName);
    }

    @ParameterizedTest
    @MethodSource("commands")
    void eachCommandHasADescriptionAndExamplesThatParse(String name) {
        CommandSpec command = subcommandsOf(DAGCTL)
                .filter(spec -> spec.qualifiedName().equals(name))
                .findAny()
                .orElseThrow();

        assertThat(command.usageMessage().description()[0])
                .as("a sentence like \"Shows it.\"")
                .matches("[A-Z][a-z]+s\\b.*\\.");
        assertThat(command.usageMessage().footerHeading()).isEqualTo("%nExamples:%n");
        assertThat(command.usageMessage().footer())
                .anyMatch(example -> example.startsWith("  " + name))
                .allSatisfy(example -> DAGCTL.parseArgs(arguments(example)));
        assertThat(command.args())
                .allSatisfy(argument -> assertThat(argument.description()).isNotEmpty());
        assertThat(Stream.ofNullable(command.findOption("--format")))
                .allMatch(format -> format.description()[0].startsWith("One of: text"));
    }

    @Test
    void theReferenceHasEveryCommandAndOption() throws IOException {
        String reference = Files.readString(Path.of("docs/commands.md"));

        assertThat(reference)
                .contains(subcommandsOf(DAGCTL)
                        .map(command -> command.qualifiedName().replace("dagctl ", "`"))
                        .toList())
                .contains(subcommandsOf(DAGCTL)
                        .flatMap(command -> command.options().stream())
                        .map(OptionSpec::longestName)
                        .toList());
    }

    @Test
    void completionKnowsCommandsOptionsAndTheirValues(@TempDir Path directory) {
        assertThat(new ProjectFolder(directory).run("completion").out())
                .contains("_picocli_dagctl_local_serve", "--detailed-exitcode", "\"jdbc\" \"sql-api\"");
    }

    @Test
    void aTypoOnTheCommandLineGetsASuggestion(@TempDir Path directory) {
        ProjectFolder folder = new ProjectFolder(directory);

        assertThat(folder.run("deplyo").err()).contains("there is no command \"deplyo\"", "did you mean \"deploy\"?");
        assertThat(folder.run("plan", "--fromat", "json").err()).contains("no option --fromat", "mean \"--format\"?");
        assertThat(folder.run("cancel", "a", "b").err())
                .contains("\"b\" is an unexpected argument", "dagctl cancel --help");
    }

    @Test
    void helpListsEveryCommandOnceInAGroup(@TempDir Path directory) throws IOException {
        ProjectFolder folder = new ProjectFolder(directory);
        String help = folder.run("--help").out();

        assertThat(help)
                .containsSubsequence(
                        "Write:",
                        "  validate",
                        "Test:",
                        "  test",
                        "Plan and preview:",
                        "  plan",
                        "  preview",
                        "Deploy:",
                        "  deploy",
                        "Check:",
                        "  check",
                        "Operate:",
                        "  run-root",
                        "Set up:",
                        "  doctor",
                        "Local emulator:",
                        "  local");
        assertThat(Pattern.compile("(?m)^  ([a-z-]+)  +[A-Z]")
                        .matcher(help)
                        .results()
                        .map(row -> row.group(1)))
                .containsExactlyElementsOf(DAGCTL.getSubcommands().keySet());
        assertThat(CommandGroup.ALL.stream()
                        .flatMap(group -> group.commands().stream())
                        .map(type -> type.getSimpleName() + ".java"))
                .as("the public command classes")
                .containsExactlyInAnyOrderElementsOf(publicCommandFiles());
        assertThat(folder.run("local", "--help").out())
                .contains("Commands:", "  serve")
                .doesNotContain("Write:");
    }

    private static List<String> publicCommandFiles() throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(Path.of("src/main/java/dev/dagctl/cli/command"), "*Command.java")) {
            for (Path file : files) {
                if (Files.readString(file).contains("\npublic final class ")) {
                    names.add(file.getFileName().toString());
                }
            }
        }
        return names;
    }

    @Test
    void helpIsAlsoACommand(@TempDir Path directory) {
        ProjectFolder folder = new ProjectFolder(directory);
        assertThat(folder.run("help", "local", "serve").out()).startsWith("Usage: dagctl local serve");
    }

    private static Stream<CommandSpec> subcommandsOf(CommandLine command) {
        return command.getSubcommands().values().stream()
                .flatMap(
                        subcommand -> Stream.concat(Stream.of(subcommand.getCommandSpec()), subcommandsOf(subcommand)));
    }

    /** Splits an example into the arguments that a shell would pass. */
    private static String[] arguments(String example) {
        return WORD.matcher(example.replaceFirst(".*?dagctl ", "").replaceFirst(" [>|&].*", ""))
                .results()
                .map(word -> Objects.requireNonNullElse(word.group(1), word.group(2)))
                .toArray(String[]::new);
    }
}
