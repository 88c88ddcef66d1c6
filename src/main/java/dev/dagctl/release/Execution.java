package dev.dagctl.release;

import dev.dagctl.account.Activity;
import dev.dagctl.account.Inspector;
import dev.dagctl.account.Parallel;
import dev.dagctl.account.Refused;
import dev.dagctl.account.Unanswered;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Durations;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Found;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Words;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends the steps of one plan, phase by phase. It stops at the first failure and leaves the rest to its caller. */
final class Execution {
    private static final int ATTEMPTS = 3;
    private static final Duration RESUME_PAUSE = Duration.ofSeconds(1);
    private static final Duration REPORT_EVERY = Duration.ofSeconds(30);

    private final Context context;
    private final Lease lease;
    private final Plan plan;
    private final Runnable checkpoint;
    private final Inspector inspector;

    /** The checkpoint runs before each step and during each wait, and may stop the execution by throwing. */
    Execution(Context context, Lease lease, Plan plan, Runnable checkpoint) {
        this.context = context;
        this.lease = lease;
        this.plan = plan;
        this.checkpoint = checkpoint;
        this.inspector = new Inspector(context.transport());
    }

    void prepare() {
        send(Step.Phase.PREPARE);
    }

    /** Everything from the first suspend to the last resume. */
    void switchOver(Duration drainTimeout) {
        send(Step.Phase.SUSPEND);
        drain(drainTimeout);
        send(Step.Phase.DETACH);
        send(Step.Phase.OBJECTS);
        send(Step.Phase.CREATE);
        verifyDefinitions();
        send(Step.Phase.RESUME);
        verifyStates();
    }

    private void send(Step.Phase phase) {
        List<Step> steps = plan.steps(phase);
        if (!steps.isEmpty()) {
            context.say("%s (%s)".formatted(phase.title(), Words.count(steps.size(), "statement")));
        }
        for (Step step : steps) {
            if (!step.object().isTask() && step.action() != Step.Action.GRANT) {
                context.say("  " + step.describe());
            }
            try {
                send(step);
            } catch (Refused | Unanswered failure) {
                checkpoint.run();
                throw new Failure("could not %s: %s".formatted(step.describe(), failure.reason()), null, failure);
            }
        }
    }

    private void send(Step step) {
        for (int attempt = 1; ; attempt++) {
            checkpoint.run();
            lease.renew(step.object().name().schema());
            try {
                context.transport().execute(step.sql());
                return;
            } catch (Refused refused) {
                // A resume can be refused while Snowflake still settles the changes before it.
                if (attempt == ATTEMPTS || step.action() != Step.Action.RESUME) {
                    throw refused;
                }
                context.pause(RESUME_PAUSE);
            } catch (Unanswered unanswered) {
                context.say("  no answer to \"%s\"; looking at what became of it".formatted(step.describe()));
                InFlight.await(context, step.object().name().schema(), checkpoint);
                if (step.isEvidentIn(inspector.find(step.object()), plan.goal())) {
                    return;
                }
                if (attempt == ATTEMPTS) {
                    throw unanswered;
                }
            }
        }
    }

    /** A run keeps its version of the tasks, but not of the tables that they use. */
    private void drain(Duration timeout) {
        if (plan.drained().isEmpty()) {
            return;
        }
        Set<QualifiedName> roots = Sorted.set(plan.drained().stream().map(ObjectId::name));
        Activity activity = new Activity(
                context.transport(), plan.drained().first().name().schema().database());
        Instant began = context.now();
        Set<Long> reported = new HashSet<>();
        SortedSet<QualifiedName> running = new TreeSet<>();
        boolean drained = context.await(timeout, () -> {
            checkpoint.run();
            running.clear();
            running.addAll(activity.runningGraphs(roots));
            Duration waited = Duration.between(began, context.now());
            if (!running.isEmpty() && reported.add(waited.dividedBy(REPORT_EVERY))) {
                context.say("  waiting for the run of %s to end (%s of at most %s)"
                        .formatted(
                                Words.list(running),
                                Durations.format(waited.truncatedTo(ChronoUnit.SECONDS)),
                                Durations.format(timeout)));
            }
            return running.isEmpty();
        });
        if (!drained) {
            throw new Failure("the run of %s did not end within the --drain-timeout of %s"
                    .formatted(Words.list(running), Durations.format(timeout)));
        }
    }

    /** No root starts on the word of a status row alone. */
    private void verifyDefinitions() {
        Set<ObjectId> written = Sorted.set(plan.steps().stream()
                .filter(step -> step.phase() != Step.Phase.SUSPEND && step.phase() != Step.Phase.RESUME)
                .map(Step::object));
        Map<ObjectId, Found> live = read(written);
        List<ObjectId> wrong = Parallel.map(
                        written, id -> isAsWanted(id, live.get(id)) ? Optional.<ObjectId>empty() : Optional.of(id))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        if (!wrong.isEmpty()) {
            throw new Failure("read back, these differ from what was sent: " + Words.list(wrong));
        }
    }

    private boolean isAsWanted(ObjectId id, @Nullable Found listed) {
        Resource wanted = plan.goal().resources().get(id);
        if (wanted == null || listed == null) {
            return wanted == null && listed == null;
        }
        Resource found = (id.isTask() ? inspector.withParameters(listed) : listed).resource();
        return found.without(Kinds.of(id)::keepsLive).matches(wanted.without(Kinds.of(id)::keepsLive));
    }

    private void verifyStates() {
        Set<ObjectId> resumed = plan.objects(Step.Action.RESUME);
        Map<ObjectId, Found> live = read(resumed);
        List<ObjectId> off = resumed.stream()
                .filter(id -> Stream.ofNullable(live.get(id)).noneMatch(Found::started))
                .toList();
        if (!off.isEmpty()) {
            throw new Failure("still suspended after being resumed: " + Words.list(off));
        }
    }

    private Map<ObjectId, Found> read(Set<ObjectId> objects) {
        return Sorted.index(
                objects.stream()
                        .map(id -> Map.entry(Kinds.of(id), id.name().schema()))
                        .distinct()
                        .flatMap(listing -> inspector.list(listing.getKey(), listing.getValue()).stream()),
                Found::id);
    }
}
