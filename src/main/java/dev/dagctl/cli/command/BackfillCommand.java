package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.operate.run.Backfill;
import dev.dagctl.operate.run.BackfillRange;
import dev.dagctl.output.run.BackfillView;
import dev.dagctl.output.text.TerminalStyle;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code backfill} command, which runs a graph once for each day of a range. */
@Command(
        name = "backfill",
        description = "Runs a deployed graph once for each day of a range. Exits with 3 at the first run that fails.",
        footer = "  dagctl backfill load -c prod --from 2026-03-01 --to 2026-03-31")
public final class BackfillCommand extends AbstractGraphOperationCommand {
    @Option(names = "--from", required = true, paramLabel = "DAY", description = "The first day, as in 2026-03-01.")
    private String from = "";

    @Option(
            names = "--to",
            required = true,
            paramLabel = "DAY",
            description = "The last day. A backfill has at most " + BackfillRange.MAX_RUNS + " runs.")
    private String to = "";

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "The key of the config that gets the day. Default: date.")
    private String key = BackfillRange.DEFAULT_KEY;

    @Option(names = "--step", paramLabel = "DURATION", description = "How many days apart the runs are. Default: 1d.")
    private Duration step = Duration.ofDays(1);

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        BackfillRange range = BackfillRange.parse(from, to, step, key);
        return runOnGraph((transport, project, graph) -> {
            Backfill.BackfillResult result = new Backfill(
                            transport,
                            context().timer(),
                            context().interrupt(),
                            line -> context().report(TerminalStyle.printable(line)))
                    .run(project, graph, range);
            format.print(
                    context(), () -> BackfillView.text(result, context().style()), () -> BackfillView.json(result));
            if (result.error() != null) {
                throw result.error();
            }
            return result.next() == null ? ExitCode.OK : ExitCode.RUN_FAILED;
        });
    }
}
