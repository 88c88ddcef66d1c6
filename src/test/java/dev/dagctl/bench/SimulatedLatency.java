package dev.dagctl.bench;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.emulator.fault.RequestInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Adds the latency of a remote account to the emulator, and counts the requests and statements of one command. If the
 * command sends requests sequentially, the delays are added to its time instead of being slept, which gives the same
 * result and saves hours.
 */
final class SimulatedLatency {
    private static final Pattern ROOT_SWITCH = Pattern.compile("ALTER TASK (?:GRAPH \\S+|\\S+_0) (SUSPEND|RESUME)");

    private record Moment(long nanos, int requests) {}

    private final Duration perRequest;
    private final Duration perStatement;
    private final boolean waits;
    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicInteger statements = new AtomicInteger();
    private final AtomicInteger polls = new AtomicInteger();
    private final AtomicLong owedNanos = new AtomicLong();
    private volatile Moment firstSuspend;
    private volatile Moment lastResume;

    SimulatedLatency(Emulator account, Duration perRequest, Duration perStatement, boolean waits) {
        this.perRequest = perRequest;
        this.perStatement = perStatement;
        this.waits = waits;
        account.interceptRequests(this::onRequest);
        account.intercept(this::onStatement);
    }

    private RequestInterceptor.RequestAction onRequest(RequestInterceptor.Request request) throws InterruptedException {
        requests.incrementAndGet();
        delay(perRequest);
        return RequestInterceptor.RequestAction.PROCEED;
    }

    private StatementInterceptor.StatementAction onStatement(StatementInterceptor.Statement statement)
            throws InterruptedException {
        statements.incrementAndGet();
        delay(perStatement);
        String text = CliHarness.unwrapBatchStatement(statement).text();
        if (text.contains("CURRENT_TASK_GRAPHS")) {
            polls.incrementAndGet();
        }
        Matcher root = ROOT_SWITCH.matcher(text);
        if (root.matches()) {
            Moment now = new Moment(System.nanoTime() + owedNanos.get(), requests.get() - polls.get());
            if (root.group(1).equals("RESUME")) {
                lastResume = now;
            } else if (firstSuspend == null) {
                firstSuspend = now;
            }
        }
        return StatementInterceptor.StatementAction.PROCEED;
    }

    private void delay(Duration duration) throws InterruptedException {
        if (waits) {
            Thread.sleep(duration.toMillis());
        } else {
            owedNanos.addAndGet(duration.toNanos());
        }
    }

    /**
     * Returns table cells: requests, statements, seconds, seconds and requests while a root is suspended, and
     * megabytes.
     */
    String cells(BenchWorkspace.Cost cost) {
        String off = firstSuspend == null
                ? "- | -"
                : "%.1f | %s"
                        .formatted(
                                (lastResume.nanos() - firstSuspend.nanos()) / 1e9,
                                lastResume.requests() - firstSuspend.requests());
        return "%s | %s | %.1f | %s | %s"
                .formatted(requests, statements, cost.seconds() + owedNanos.get() / 1e9, off, cost.peakMegabytes());
    }
}
