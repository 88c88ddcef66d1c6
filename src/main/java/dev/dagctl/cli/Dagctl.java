package dev.dagctl.cli;

import dev.dagctl.account.StatementException;
import dev.dagctl.cli.command.RootCommand;
import dev.dagctl.cli.command.Subcommand;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.cli.console.VersionProvider;
import dev.dagctl.cli.option.EnumOptions;
import dev.dagctl.cli.option.SuggestedOptionsCollector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.common.SuggestedCommandOptions;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.release.lock.LockHeldException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The top-level command. Parses the command line, runs a subcommand and turns failures into messages and exit codes. */
@Command(
        name = "dagctl",
        description = "Validates and deploys Snowflake task graphs (DAGs) that are defined in YAML.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = VersionProvider.class,
        exitCodeOnInvalidInput = ExitCode.ERROR,
        usageHelpWidth = 100,
        abbreviateSynopsis = true,
        synopsisSubcommandLabel = "COMMAND",
        // Subcommands inherit this heading. Each has its own footer, with one example per line.
        footerHeading = "%nExamples:%n",
        footer = {"  dagctl init", "  dagctl deploy --help"})
public final class Dagctl implements RootCommand {
    private static final List<Class<? extends Subcommand>> COMMANDS = CommandGroup.ALL.stream()
            .flatMap(group -> group.commands().stream())
            .toList();

    private final ProcessContext context;

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Log each statement, and print stack traces.")
    private boolean debug;

    private Dagctl(ProcessContext context) {
        this.context = context;
    }

    /** Runs one command line and returns its exit code. */
    public static int run(ProcessContext context, String... arguments) {
        if (arguments.length > 0 && arguments[0].equals("help")) {
            return run(
                    context,
                    Stream.concat(Stream.of(arguments).skip(1), Stream.of("--help"))
                            .toArray(String[]::new));
        }
        Dagctl dagctl = new Dagctl(context);
        // Reading a command's annotations is slow, so register only the named command when there is one.
        List<Class<? extends Subcommand>> selected = commandsNamed(arguments.length == 0 ? "" : arguments[0]);
        int exitCode = dagctl.commandLine(selected.isEmpty() ? COMMANDS : selected)
                .setOut(context.out())
                .setErr(context.err())
                .setExpandAtFiles(false)
                .setColorScheme(CommandLine.Help.defaultColorScheme(
                        context.style() == TerminalStyle.COLOUR ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
                .setExecutionStrategy(dagctl::execute)
                .setParameterExceptionHandler((usageError, given) -> dagctl.reportUsageError(usageError))
                .setExecutionExceptionHandler((failure, command, parsed) -> dagctl.reportFailure(failure))
                .execute(arguments);
        if (context.out().checkError()) {
            dagctl.printError(
                    "cannot write to standard output, so the output is incomplete",
                    Optional.of("check that the disk has room; whatever the command changed stays changed"));
            exitCode = ExitCode.ERROR;
        }
        context.err().flush();
        return exitCode;
    }

    private static List<Class<? extends Subcommand>> commandsNamed(String name) {
        return COMMANDS.stream()
                .filter(command -> command.getSimpleName().equalsIgnoreCase(name.replace("-", "") + "Command"))
                .toList();
    }

    private int execute(CommandLine.ParseResult parsed) {
        Map<String, Set<String>> options = new ConcurrentHashMap<>();
        SuggestedOptionsCollector carried = new SuggestedOptionsCollector(
                parsed, context.environment(), command -> options.computeIfAbsent(command, Dagctl::optionsOf));
        SuggestedCommandOptions scope = SuggestedCommandOptions.open(carried::optionsFor);
        try (scope) {
            return new CommandLine.RunLast().execute(parsed);
        } catch (OutOfMemoryError | StackOverflowError exhausted) {
            return reportFailure(exhausted);
        }
    }

    static void reportOutOfMemory(ProcessContext context) {
        context.report("error: Java ran out of memory; raise the limit, as with DAGCTL_JAVA_OPTS=-Xmx4g");
    }

    public static Set<String> optionsOf(String name) {
        return commandsNamed(name).stream()
                .flatMap(command -> new CommandLine(command).getCommandSpec().optionsMap().keySet().stream())
                .collect(Collectors.toSet());
    }

    public static CommandLine withAllCommands(ProcessContext context) {
        return new Dagctl(context).commandLine(COMMANDS);
    }

    private CommandLine commandLine(List<Class<? extends Subcommand>> commands) {
        CommandLine commandLine = new CommandLine(this);
        // A method reference would keep CommandLine out of the class-data archive.
        for (Class<? extends Subcommand> command : commands) {
            commandLine.addSubcommand(command);
        }
        EnumOptions.configure(commandLine.getCommandSpec());
        CommandGroup.listInHelp(commandLine);
        return commandLine
                .registerConverter(Duration.class, converter(Durations::parse))
                .registerConverter(AllowOption.class, converter(AllowOption::parse));
    }

    @Override
    public ProcessContext context() {
        return context;
    }

    @Override
    public CommandLine fullCommandLine() {
        return withAllCommands(context);
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return written -> {
            try {
                return parser.apply(written);
            } catch (InvalidTextException invalid) {
                throw new CommandLine.TypeConversionException(invalid.reason() + "; " + invalid.hint());
            }
        };
    }

    private int reportUsageError(CommandLine.ParameterException usageError) {
        CommandLine command = usageError.getCommandLine();
        if (String.valueOf(usageError.getMessage()).startsWith("Missing required subcommand")) {
            command.usage(context.err());
            return ExitCode.ERROR;
        }
        String message = String.valueOf(usageError.getMessage());
        Optional<String> guess = Optional.empty();
        if (usageError instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            boolean isOption = word.startsWith("-");
            Set<String> known = isOption
                    ? command.getCommandSpec().optionsMap().keySet()
                    : command.getSubcommands().keySet();
            message = (known.isEmpty()
                            ? "\"%s\" is an unexpected argument"
                            : isOption ? "there is no option %s" : "there is no command \"%s\"")
                    .formatted(word);
            guess = SpellingSuggestions.didYouMean(word, known);
        }
        printError(
                message,
                guess.or(() -> Optional.of(
                        "see %s --help".formatted(command.getCommandSpec().qualifiedName()))));
        return ExitCode.ERROR;
    }

    private int reportFailure(Throwable exception) {
        if (ExceptionUtils.indexOfType(exception, OutOfMemoryError.class) >= 0) {
            reportOutOfMemory(context);
        } else if (exception instanceof DagctlException failure) {
            printError(failure.reason(), failure.hint());
        } else if (exception instanceof InvalidTextException invalid) {
            printError(invalid.reason(), Optional.of(invalid.hint()));
        } else {
            printError(
                    "unexpected: " + exception, Optional.of("this is a bug in dagctl; --debug shows the stack trace"));
        }
        StatementException.queryIdOf(exception)
                .ifPresent(id -> context.report("  query id: " + TerminalStyle.printable(id)));
        if (debug) {
            context.report(ExceptionUtils.getStackTrace(exception));
        }
        return exception instanceof LockHeldException ? ExitCode.LOCKED : ExitCode.ERROR;
    }

    private void printError(String message, Optional<String> hint) {
        context.report(context.style().red("error:") + " " + TerminalStyle.printable(message));
        hint.ifPresent(text -> context.report("  hint: " + TerminalStyle.printable(text)));
    }
}
