package dev.dagctl.selftest;

import dev.dagctl.account.AccountUnreachableException;
import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.scratch.ScratchSchemas;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.selftest.ProbeResult.Status;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs every probe in scratch schemas, and drops the schemas afterwards even if it fails or is interrupted. */
public final class Selftest {
    static final List<Assumption> ASSUMPTIONS = Stream.of(
                    Assumption.allUsedBy("the lock, the journal and preflight", BasicAssumptions.ALL),
                    SessionAssumptions.ALL,
                    Assumption.allUsedBy("planning and changing tasks", TaskAssumptions.ALL),
                    Assumption.allUsedBy(
                            "planning, changing and refreshing dynamic tables", DynamicTableAssumptions.ALL),
                    Assumption.allUsedBy("planning and changing streams, views and routines", ObjectAssumptions.ALL),
                    Assumption.allUsedBy(
                            "planning and changing stages, file formats and sequences", LoadingAssumptions.ALL),
                    Assumption.allUsedBy("planning and changing tables", TableAssumptions.ALL),
                    ReadBackAssumptions.ALL,
                    CompileAssumptions.ALL,
                    ColumnAssumptions.ALL,
                    RefreshModeAssumptions.ALL,
                    GovernanceAssumptions.ALL,
                    ListingAssumptions.ALL,
                    RenameAssumptions.ALL,
                    Assumption.allUsedBy("the backup before a drop or a rebuild", BackupAssumptions.ALL),
                    Assumption.allUsedBy("preview", PreviewAssumptions.ALL),
                    Assumption.allUsedBy("preview", ComparisonAssumptions.ALL),
                    Assumption.allUsedBy("planning and replacing pipes", PipeAssumptions.ALL),
                    Assumption.allUsedBy(
                            "run-root, history, and a deploy's wait for running graphs", RunAssumptions.ALL),
                    GateAssumptions.ALL,
                    Assumption.allUsedBy("notify", NotifyAssumptions.ALL),
                    Assumption.allUsedBy("after between graphs", SignalAssumptions.ALL),
                    Assumption.allUsedBy("deploy, run-root and rollback", ReleaseProbes.ALL),
                    Assumption.allUsedBy("strategy: atomic", GraphObjectAssumptions.ALL),
                    Assumption.allUsedBy("strategy: atomic", ReleaseProbes.ATOMIC))
            .flatMap(List::stream)
            .toList();

    /** The error codes for insufficient privileges, and for a task whose owner may not execute it. */
    private static final Set<Integer> NOT_PERMITTED = Set.of(3001, 91089);

    /**
     * The results of a selftest.
     *
     * @param version the Snowflake version
     * @param stopped why the selftest ended early, if it did
     */
    public record Report(String version, List<ProbeResult> results, Optional<String> stopped) {
        public List<ProbeResult> withStatus(Status status) {
            return results.stream().filter(result -> result.status() == status).toList();
        }
    }

    private final List<Assumption> assumptions;
    private final ProbeContext context;
    private final Consumer<String> progress;

    public Selftest(
            Transport transport,
            SelftestLocation scratch,
            Timer timer,
            InterruptSignal interrupt,
            Consumer<String> progress) {
        this(ASSUMPTIONS, transport, scratch, timer, interrupt, progress);
    }

    Selftest(
            List<Assumption> assumptions,
            Transport transport,
            SelftestLocation scratch,
            Timer timer,
            InterruptSignal interrupt,
            Consumer<String> progress) {
        this.assumptions = assumptions;
        this.context =
                new ProbeContext(transport, scratch, timer, interrupt, new ScratchSchemas(transport, timer, progress));
        this.progress = progress;
    }

    /** Runs the probes. The report is passed to the consumer before the cleanup, because the cleanup may fail. */
    public Report run(Consumer<Report> reader) {
        context.interrupt().defer();
        try {
            context.scratch().create(context.transport(), context.created());
            context.created().cancelWorkOn(context.interrupt());
            Report report = runProbes();
            reader.accept(report);
            return report;
        } finally {

            cleanUp();
        }
    }

    private Report runProbes() {
        AccountRedactor redactor = new AccountRedactor(context.transport(), context.scratch());
        String version = context.queryValue("SELECT CURRENT_VERSION()");
        context.run("CREATE TABLE ~.source (n INT)", "INSERT INTO ~.source VALUES (1), (2)");
        context.leaveSchema();
        List<ProbeResult> results = new ArrayList<>();
        for (Assumption assumption : assumptions) {
            progress.accept("[%s/%s] %s".formatted(results.size() + 1, assumptions.size(), assumption.description()));
            try {
                ProbeResult result = runProbe(assumption, redactor);
                if (context.interrupt().requested()) {
                    return new Report(version, results, Optional.of("interrupted"));
                }
                results.add(result);
            } catch (OutcomeUnknownException | AccountUnreachableException noReply) {
                // The exception's message names the host, so it is kept out of the report.
                progress.accept(noReply.reason());
                return new Report(version, results, Optional.of("no answer during " + assumption.id()));
            }
        }
        return new Report(version, results, Optional.empty());
    }

    private ProbeResult runProbe(Assumption assumption, AccountRedactor redactor) {
        String observed;
        boolean permitted = true;
        try {
            observed = assumption.probe().apply(context).toString();
        } catch (OutcomeUnknownException | AccountUnreachableException noReply) {
            throw noReply;
        } catch (SqlErrorException error) {
            observed = ProbeContext.describe(error);
            permitted = !NOT_PERMITTED.contains(error.code());
        } catch (NotCheckedException notChecked) {
            observed = notChecked.reason();
            permitted = false;
        } catch (RuntimeException unexpected) {
            // A result that dagctl cannot read is exactly the kind of problem that a selftest looks for.
            observed = unexpected instanceof DagctlException failure ? failure.reason() : unexpected.toString();
        }
        Status status = assumption
                .expected()
                .map(observed::equals)
                .map(same -> same ? Status.HOLDS : Status.BROKEN)
                .orElse(Status.ANSWERED);
        return new ProbeResult(
                assumption.id(),
                assumption.description(),
                assumption.usedBy(),
                permitted ? status : Status.UNCHECKED,
                assumption.expected().orElse(""),
                redactor.redact(observed));
    }

    private void cleanUp() {
        List<Sql> left = context.created().dropAll();
        if (!left.isEmpty()) {
            throw new DagctlException("could not drop everything that selftest created", "run: " + Sql.join(" ", left));
        }
    }
}
