package dev.dagctl.preview;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.preview.graph.BuildOrder;
import dev.dagctl.preview.graph.BuildStep;
import dev.dagctl.preview.graph.Dependency;
import dev.dagctl.preview.graph.ImpactAnalysis;
import dev.dagctl.preview.graph.VersionGraph;
import dev.dagctl.preview.scratch.CopyFailedException;
import dev.dagctl.preview.scratch.ScratchSpace;
import dev.dagctl.preview.scratch.SideBuilder;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds the two sides level by level, compares each table when it is complete, and ends a branch at an identical table. */
final class BuildRunner {
    private static final Set<String> RANDOM_FUNCTIONS = Set.of("RANDOM", "UUID_STRING");

    /**
     * One side, with the steps and tables that it could not build.
     *
     * @param unavailable for each, the step or object that is the cause
     */
    record Side(SideBuilder builder, boolean isNew, Map<ObjectReference, ObjectReference> unavailable) {
        Side(SideBuilder builder, boolean isNew) {
            this(builder, isNew, new ConcurrentHashMap<>());
        }

        VersionGraph graph() {
            return builder.graph();
        }

        void markUnavailable(BuildStep step, ObjectReference cause) {
            Stream.concat(Stream.of(step.key()), step.writes().stream())
                    .forEach(output -> unavailable.putIfAbsent(output, cause));
        }
    }

    private final ImpactAnalysis impact;
    private final Side base;
    private final Side files;
    private final ScratchSpace space;
    private final ComparisonRunner comparisons;
    private final PreviewReport report;
    private final Set<ObjectReference> started = new TreeSet<>();
    private final Set<ObjectReference> identical = ConcurrentHashMap.newKeySet();

    BuildRunner(
            ImpactAnalysis impact,
            Side base,
            Side files,
            ScratchSpace space,
            ComparisonRunner comparisons,
            PreviewReport report) {
        this.impact = impact;
        this.base = base;
        this.files = files;
        this.space = space;
        this.comparisons = comparisons;
        this.report = report;
    }

    /** Returns the tables and views that the change reached, which excludes those below an identical one. */
    Set<ObjectReference> run(List<List<BuildOrder.Job>> levels) {
        ParallelRequests.forEach(List.of(base, files), side -> side.builder().freezeStreams());
        Set<ObjectReference> reached = new TreeSet<>();
        for (int index = 0; index < levels.size(); index++) {
            Set<ObjectReference> affected = impact.affected(identical);
            // Once one writer of a table has run, the others must too.
            Set<ObjectReference> wanted = SortedCollections.set(Stream.concat(affected.stream(), started.stream()));
            Set<ObjectReference> needed = impact.stepsFor(wanted);
            // The base of a table is of no use if there will be no new version to compare it with.
            Set<ObjectReference> blocked = blockedOnNewSide(levels.subList(index, levels.size()), needed);
            Set<ObjectReference> neededOfBase = blocked.isEmpty()
                    ? needed
                    : impact.stepsFor(SortedCollections.set(wanted.stream().filter(key -> !blocked.contains(key))));
            List<BuildOrder.Job> jobs = new ArrayList<>();
            for (BuildOrder.Job job : levels.get(index)) {
                if (!(isComparison(job) ? affected : needed).contains(job.key())) {
                    continue;
                }
                if (job.action() == BuildOrder.Action.BUILD_BASE && !neededOfBase.contains(job.key())) {
                    base.markUnavailable(base.graph().step(job.key()).orElseThrow(), job.key());
                } else {
                    jobs.add(job);
                }
            }
            jobs.forEach(job -> (isComparison(job) ? reached : started).add(job.key()));
            ParallelRequests.forEach(
                    jobs.stream().filter(job -> !usesSession(job)).toList(), job -> run(job, affected));
            jobs.stream().filter(this::usesSession).forEach(job -> run(job, affected));
        }
        return reached;
    }

    /** Returns the steps and tables that the new side could not build, and those that depend on them. */
    private Set<ObjectReference> blockedOnNewSide(List<List<BuildOrder.Job>> remaining, Set<ObjectReference> needed) {
        Set<ObjectReference> blocked = new TreeSet<>(files.unavailable().keySet());
        remaining.stream()
                .flatMap(List::stream)
                .filter(job ->
                        !blocked.isEmpty() && job.action() == BuildOrder.Action.BUILD_NEW && needed.contains(job.key()))
                .map(job -> files.graph().step(job.key()).orElseThrow())
                .forEachOrdered(step -> {
                    if (inputs(step).anyMatch(blocked::contains)) {
                        blocked.add(step.key());
                        blocked.addAll(step.writes());
                    }
                });
        return blocked;
    }

    private Stream<ObjectReference> inputs(BuildStep step) {
        return Stream.of(step.reads(), step.writes(), impact.opaqueBefore(step.key()))
                .flatMap(Set::stream);
    }

    private static boolean isComparison(BuildOrder.Job job) {
        return job.action() == BuildOrder.Action.COMPARE;
    }

    /** All jobs share one session, so one that opens a transaction or makes a temporary table runs alone. */
    private boolean usesSession(BuildOrder.Job job) {
        return !isComparison(job)
                && impact.versions(job.key()).anyMatch(step -> step.lineage().usesSession());
    }

    private void run(BuildOrder.Job job, Set<ObjectReference> affected) {
        if (isComparison(job)) {
            compare(job.key());
        } else {
            Side side = job.action() == BuildOrder.Action.BUILD_BASE ? base : files;
            build(side, side.graph().step(job.key()).orElseThrow(), affected);
        }
    }

    private void build(Side side, BuildStep step, Set<ObjectReference> affected) {
        ObjectReference key = step.key();
        Optional<String> skipReason = impact.skipReason(key).or(() -> rebuiltStreamSource(side, step, affected));
        Optional<ObjectReference> cause = inputs(step)
                .flatMap(input -> Stream.ofNullable(side.unavailable().get(input)))
                .findFirst();
        if (skipReason.isPresent()) {
            report.skipped(key, skipReason.get());
            cause = Optional.of(key);
        } else if (cause.isPresent()) {
            notPreviewed(key, cause.get());
        } else {
            cause = attempt(side, key, () -> {
                report.progress("Building %s (%s)".formatted(report.label(key), side.isNew() ? "new" : "base"));
                side.builder().build(step);
                comparisons.followMasks(side.builder(), step);
                noteWhatMayMislead(side, step);
            });
        }
        cause.ifPresent(blamed -> side.markUnavailable(step, blamed));
    }

    /** Only a plain table's changes can be reproduced. A view's or a dynamic table's depend on how Snowflake refreshes it. */
    private Optional<String> rebuiltStreamSource(Side side, BuildStep step, Set<ObjectReference> affected) {
        return step.lineage().objects().values().stream()
                .flatMap(dependency ->
                        dependency instanceof Dependency.StreamChanges changes ? Stream.of(changes) : Stream.empty())
                .filter(stream -> {
                    ObjectReference source = side.graph().version().key(ObjectReference.table(stream.source()));
                    return affected.contains(source) && !identical.contains(source) && !impact.isPlainTable(source);
                })
                .map(stream -> "it reads the stream %s, whose source %s is rebuilt"
                        .formatted(stream.stream().name(), stream.source()))
                .findFirst();
    }

    private void noteWhatMayMislead(Side side, BuildStep step) {
        String name = report.label(step.key());
        if (impact.setsSessionParameters(step)) {
            report.note(name + " ran without its task's session parameters");
        }
        step.lineage().texts().forEach(text -> noteRandomCalls(name, text.tokens()));
        for (QualifiedName table : step.lineage().writes()) {
            side.graph()
                    .plainTable(table)
                    .flatMap(spec -> TableColumns.value(TableColumns.of(spec)))
                    .ifPresent(columns -> noteRandomCalls(
                            "a default of "
                                    + report.label(side.graph().version().key(ObjectReference.table(table))),
                            new TokenList(columns.text())));
        }
    }

    private void noteRandomCalls(String subject, TokenList tokens) {
        IntStream.range(0, tokens.size())
                .filter(index -> tokens.isAny(index, RANDOM_FUNCTIONS) && tokens.is(index + 1, "(", ")"))
                .forEach(index -> report.note("%s calls %s, which differs on each run; list its column under ignore"
                        .formatted(subject, tokens.keyword(index))));
    }

    /** Does the work, and returns what is to blame if it fails. */
    private Optional<ObjectReference> attempt(Side side, ObjectReference key, Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (SqlErrorException error) {
            fail(side, key, comparisons.message(key, error));
            return Optional.of(key);
        } catch (CopyFailedException failure) {
            ObjectReference object = side.graph().version().key(failure.object());
            if (failure.blame() == CopyFailedException.Blame.DEFINITION) {
                fail(side, object, failure.reason());
                notPreviewed(key, object);
                return Optional.of(object);
            }
            if (failure.blame() == CopyFailedException.Blame.MISSING && side.isNew() && !isUsedByBase(object)) {
                fail(side, key, failure.reason());
            } else {
                report.skipped(key, Messages.oneLine(space.withOriginalNames(failure.reason())));
            }
            return Optional.of(key);
        }
    }

    private boolean isUsedByBase(ObjectReference key) {
        ObjectReference name = base.graph().version().ownName(key);
        return base.graph().steps().stream()
                .anyMatch(step -> step.lineage().objects().containsKey(name));
    }

    private void fail(Side side, ObjectReference key, String message) {
        String text = Messages.joinLines(space.withOriginalNames(message));
        if (side.isNew()) {
            report.failed(key, text);
        } else {
            report.skipped(key, "its base version fails: " + text);
        }
    }

    private void notPreviewed(ObjectReference key, ObjectReference cause) {
        if (!key.equals(cause)) {
            report.skipped(key, "not previewed: it depends on " + report.label(cause));
        }
    }

    private void compare(ObjectReference key) {
        Map<Boolean, QualifiedName> results = new HashMap<>();
        for (Side side : List.of(files, base)) {
            if (!side.unavailable().containsKey(key)) {
                attempt(
                                side,
                                key,
                                () -> side.builder().result(key).ifPresent(table -> results.put(side.isNew(), table)))
                        .ifPresent(cause -> side.unavailable().put(key, cause));
            }
            ObjectReference cause = side.unavailable().get(key);
            if (cause != null) {
                // A step has its own entry. A table that has its node's name needs no second one.
                if (impact.versions(key).findAny().isEmpty()
                        && !report.label(key).equals(report.label(cause))) {
                    notPreviewed(key, cause);
                }
                return;
            }
        }
        Optional<QualifiedName> before = Optional.ofNullable(results.get(false));
        Optional<QualifiedName> after = Optional.ofNullable(results.get(true));
        try {
            if (comparisons.compare(key, before, after)) {
                identical.add(key);
            }
        } catch (SqlErrorException error) {
            // A view's query runs only now.
            for (Side side : List.of(files, base)) {
                Optional.ofNullable(results.get(side.isNew()))
                        .filter(table ->
                                side.graph().step(key).filter(BuildStep::isView).isPresent())
                        .flatMap(view -> attempt(
                                side, key, () -> space.execute(Sql.of("SELECT HASH_AGG(*) FROM %s", Sql.name(view)))))
                        .ifPresent(cause -> side.unavailable().put(key, cause));
            }
            if (!base.unavailable().containsKey(key)) {
                report.skipped(
                        key,
                        "its rows could not be compared: " + Messages.oneLine(space.withOriginalNames(error.reason())));
            }
        }
    }
}
