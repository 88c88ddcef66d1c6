package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Graph;
import dev.dagctl.model.Programs;
import dev.dagctl.operate.Progress;
import dev.dagctl.operate.RunRequest;
import dev.dagctl.operate.Runner;
import dev.dagctl.render.LiveView;
import dev.dagctl.render.RunJson;
import dev.dagctl.render.RunLog;
import dev.dagctl.render.RunText;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs one graph by hand and prints how it goes, for every command that does so. */
final class GraphRunner {
    private static final int USUAL_HEIGHT = 24;
    private static final Duration STTY_TIMEOUT = Duration.ofSeconds(2);

    private GraphRunner() {}

    /** Follows the run to its end and prints its summary. Returns the exit code. */
    static int run(Host host, Transport transport, String project, Graph graph) {
        return run(host, transport, project, graph, RunRequest.PLAIN, new FormatOption());
    }

    static int run(
            Host host, Transport transport, String project, Graph graph, RunRequest request, FormatOption format) {
        Runner.Outcome outcome = watched(
                host,
                progress ->
                        new Runner(transport, host.timer(), host.interrupt(), progress).run(project, graph, request));
        format.print(
                host,
                () -> request.follow() ? RunText.summary(outcome, host.style()) : RunText.submitted(graph.name()),
                () -> RunJson.of(outcome.run()));
        if (outcome.abandoned() != null) {
            throw outcome.abandoned();
        }
        return outcome.run().state().isFailure() ? ExitCode.RUN_FAILED : ExitCode.FINE;
    }

    private static Runner.Outcome watched(Host host, Function<Progress, Runner.Outcome> run) {
        if (!host.interactive() || "dumb".equals(host.environment().get("TERM"))) {
            return run.apply(new RunLog(host::report));
        }
        try (LiveView view = new LiveView(host.err(), host.style(), height(host))) {
            return run.apply(view);
        }
    }

    /** Java cannot ask a terminal for its size, and shells seldom export LINES. */
    private static int height(Host host) {
        String size = Optional.ofNullable(host.environment().get("LINES")).orElseGet(GraphRunner::askStty);
        Matcher rows = Pattern.compile("[1-9]\\d{0,3}").matcher(size);
        return rows.lookingAt() ? Integer.parseInt(rows.group()) : USUAL_HEIGHT;
    }

    private static String askStty() {
        return Programs.outputOf(
                new ProcessBuilder("stty", "size").redirectInput(ProcessBuilder.Redirect.INHERIT), STTY_TIMEOUT);
    }
}
