package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.system.ExternalPrograms;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.run.RootRunner;
import dev.dagctl.operate.run.RunListener;
import dev.dagctl.operate.run.RunRequest;
import dev.dagctl.output.run.LiveRunView;
import dev.dagctl.output.run.RunJson;
import dev.dagctl.output.run.RunLog;
import dev.dagctl.output.run.RunText;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts a manual run of one graph and prints its progress. Used by {@code run-root} and {@code deploy --run}. */
final class RunProgressPrinter {
    private static final int DEFAULT_HEIGHT = 24;
    private static final Duration STTY_TIMEOUT = Duration.ofSeconds(2);

    private RunProgressPrinter() {}

    /** Follows the run to its end and prints its summary. */
    static GraphRun run(
            ProcessContext context,
            Transport transport,
            String project,
            Graph graph,
            RunRequest request,
            FormatOption format) {
        RootRunner.Outcome outcome = runWithProgress(
                context,
                progress -> new RootRunner(transport, context.timer(), context.interrupt(), progress)
                        .run(project, graph, request));
        format.print(
                context,
                () -> request.follow() ? RunText.summary(outcome, context.style()) : RunText.submitted(graph.name()),
                () -> RunJson.of(outcome.run()));
        if (outcome.abandoned() != null) {
            throw outcome.abandoned();
        }
        return outcome.run();
    }

    private static RootRunner.Outcome runWithProgress(
            ProcessContext context, Function<RunListener, RootRunner.Outcome> run) {
        if (!context.interactive() || "dumb".equals(context.environment().get("TERM"))) {
            return run.apply(new RunLog(context::report));
        }
        try (LiveRunView view = new LiveRunView(context.err(), context.style(), height(context))) {
            return run.apply(view);
        }
    }

    /**
     * Returns the terminal's height. Java has no API for it and shells seldom export LINES, so this falls back on stty.
     */
    private static int height(ProcessContext context) {
        String size = Optional.ofNullable(context.environment().get("LINES")).orElseGet(RunProgressPrinter::sttySize);
        Matcher rows = Pattern.compile("[1-9]\\d{0,3}").matcher(size);
        return rows.lookingAt() ? Integer.parseInt(rows.group()) : DEFAULT_HEIGHT;
    }

    private static String sttySize() {
        return ExternalPrograms.outputOf(
                new ProcessBuilder("stty", "size").redirectInput(ProcessBuilder.Redirect.INHERIT), STTY_TIMEOUT);
    }
}
