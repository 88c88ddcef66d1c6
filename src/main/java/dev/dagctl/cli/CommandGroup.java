package dev.dagctl.cli;

import dev.dagctl.cli.command.BackfillCommand;
import dev.dagctl.cli.command.CancelCommand;
import dev.dagctl.cli.command.CheckCommand;
import dev.dagctl.cli.command.CompletionCommand;
import dev.dagctl.cli.command.DeployCommand;
import dev.dagctl.cli.command.DestroyCommand;
import dev.dagctl.cli.command.DoctorCommand;
import dev.dagctl.cli.command.GraphCommand;
import dev.dagctl.cli.command.HistoryCommand;
import dev.dagctl.cli.command.ImportCommand;
import dev.dagctl.cli.command.InitCommand;
import dev.dagctl.cli.command.LocalCommand;
import dev.dagctl.cli.command.PauseCommand;
import dev.dagctl.cli.command.PlanCommand;
import dev.dagctl.cli.command.PreviewCommand;
import dev.dagctl.cli.command.ReleasesCommand;
import dev.dagctl.cli.command.RenderCommand;
import dev.dagctl.cli.command.ReportCommand;
import dev.dagctl.cli.command.ResumeCommand;
import dev.dagctl.cli.command.RollbackCommand;
import dev.dagctl.cli.command.RunRootCommand;
import dev.dagctl.cli.command.SchemaCommand;
import dev.dagctl.cli.command.SelftestCommand;
import dev.dagctl.cli.command.SourcesCommand;
import dev.dagctl.cli.command.SqlCommand;
import dev.dagctl.cli.command.StatusCommand;
import dev.dagctl.cli.command.Subcommand;
import dev.dagctl.cli.command.TestCommand;
import dev.dagctl.cli.command.UnlockCommand;
import dev.dagctl.cli.command.ValidateCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;

/** A heading of {@code dagctl --help} and the commands under it. A command is registered by adding it to a group. */
record CommandGroup(String heading, List<Class<? extends Subcommand>> commands) {
    /** The groups, in the order in which a change passes through them, followed by those for setting up. */
    static final List<CommandGroup> ALL = List.of(
            new CommandGroup(
                    "Write",
                    List.of(
                            InitCommand.class,
                            ImportCommand.class,
                            SourcesCommand.class,
                            ValidateCommand.class,
                            GraphCommand.class,
                            RenderCommand.class)),
            new CommandGroup("Test", List.of(TestCommand.class)),
            new CommandGroup("Plan and preview", List.of(PlanCommand.class, PreviewCommand.class)),
            new CommandGroup(
                    "Deploy",
                    List.of(
                            DeployCommand.class,
                            RollbackCommand.class,
                            ReleasesCommand.class,
                            UnlockCommand.class,
                            DestroyCommand.class)),
            new CommandGroup(
                    "Check",
                    List.of(CheckCommand.class, StatusCommand.class, HistoryCommand.class, ReportCommand.class)),
            new CommandGroup(
                    "Operate",
                    List.of(
                            RunRootCommand.class,
                            BackfillCommand.class,
                            PauseCommand.class,
                            ResumeCommand.class,
                            CancelCommand.class,
                            SqlCommand.class)),
            new CommandGroup(
                    "Set up",
                    List.of(DoctorCommand.class, SelftestCommand.class, SchemaCommand.class, CompletionCommand.class)),
            new CommandGroup("Local emulator", List.of(LocalCommand.class)));

    /** Replaces the top-level command's flat list of commands. Subcommands keep theirs. */
    static void listInHelp(CommandLine dagctl) {
        Map<String, CommandLine.IHelpSectionRenderer> sections = new LinkedHashMap<>(dagctl.getHelpSectionMap());
        sections.remove(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING);
        sections.put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, new GroupedList());
        dagctl.getCommandSpec().usageMessage().sectionMap(sections);
    }

    /** The list of commands. As a lambda, it would keep picocli's own renderers out of the class-data archive. */
    private static final class GroupedList implements CommandLine.IHelpSectionRenderer {
        @Override
        public String render(Help help) {
            int width = help.subcommands().keySet().stream()
                            .mapToInt(String::length)
                            .max()
                            .orElse(0)
                    + 4;
            StringBuilder text = new StringBuilder();
            for (CommandGroup group : ALL) {
                Help.TextTable table = Help.TextTable.forColumns(
                        help.colorScheme(),
                        new Help.Column(width, 2, Help.Column.Overflow.SPAN),
                        new Help.Column(
                                help.commandSpec().usageMessage().width() - width, 0, Help.Column.Overflow.WRAP));
                help.subcommands().forEach((name, command) -> {
                    if (group.commands()
                            .contains(command.commandSpec().userObject().getClass())) {
                        table.addRowValues(
                                name, command.commandSpec().usageMessage().description()[0]);
                    }
                });
                text.append(help.createHeading("%n%s:%n", group.heading())).append(table);
            }
            return text.toString();
        }
    }
}
