package dev.dagctl.operate.check;

import dev.dagctl.common.Durations;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TableRefresh;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The built-in rules for every checked table that a graph writes: the graph is healthy, its last run succeeded, and the
 * table is consistent with its inputs. A recent refresh alone does not prove that the inputs were up to date.
 */
record FreshnessRules(TableIndex tables, RootCauseTracer causes, Instant now) {
    static final String GRAPH_STATE = "graph_state";
    static final String LAST_RUN = "last_run";
    private static final String SAME_RUN = "same_run";
    private static final String AFTER_PARENTS = "after_parents";

    /** The contents of a table after one particular refresh. */
    private record TableVersion(QualifiedName table, TableRefresh refresh) {}

    List<CheckResult> evaluate(TableCheck checked) {
        return tables.producer(checked.table())
                .map(producer -> Stream.concat(
                                Stream.of(graphState(checked, producer.graph()), lastRun(checked, producer)),
                                tables.parents(checked.table()).isEmpty()
                                        ? Stream.empty()
                                        : Stream.of(sameRun(checked, producer.graph()), afterParents(checked)))
                        .toList())
                .orElse(List.of());
    }

    private static CheckResult graphState(TableCheck checked, GraphStatus graph) {
        String observed = graph.mode().label();
        return graph.mode().needsAttention()
                ? failed(checked, GRAPH_STATE, observed, "is not being refreshed", RootCauseTracer.describeMode(graph))
                : new CheckResult(
                        checked.name(),
                        checked.table(),
                        GRAPH_STATE,
                        "",
                        GRAPH_STATE,
                        observed,
                        "",
                        graph.unrecordedPause().orElse(""));
    }

    private CheckResult lastRun(TableCheck checked, TableIndex.Producer producer) {
        Optional<GraphRun> last = producer.graph().runs().lastEnded();
        if (last.isEmpty()) {
            return passed(checked, LAST_RUN, "none in the last 7 days");
        }
        GraphRun run = last.get();
        String observed = "%s at %s"
                .formatted(run.state().label(), TimeFormats.compact(Objects.requireNonNull(run.completed()), now));
        if (!run.state().isFailure()) {
            return passed(checked, LAST_RUN, observed);
        }
        boolean missed = producer.nodeRunIn(run)
                .filter(node -> node.state() != RunState.SUCCEEDED)
                .isPresent();
        Optional<String> blocker = missed ? causes.blocker(checked.table()) : Optional.empty();
        if (blocker.isPresent()) {
            return failed(
                    checked, LAST_RUN, observed, "was not refreshed by the last run of " + run.graph(), blocker.get());
        }
        String problem = "%s, but the last run of %s %s"
                .formatted(
                        missed ? "has been refreshed since" : "was refreshed",
                        run.graph(),
                        run.state() == RunState.CANCELLED ? "was cancelled" : "failed");
        return failed(
                checked,
                LAST_RUN,
                observed,
                problem,
                causes.describeFailure(run.failures().get(0)));
    }

    /**
     * Checks that all upstream data came from one run. A manual refresh counts as part of the run before it, so that a
     * failed run passes once it has been completed manually.
     */
    private CheckResult sameRun(TableCheck checked, GraphStatus graph) {
        List<TableVersion> inputs = inputVersions(checked.table());
        Comparator<TableVersion> byRun = Comparator.comparing(
                version -> runOf(graph, version).map(GraphRun::started).orElse(Instant.MIN));
        Optional<TableVersion> newest = inputs.stream().max(byRun);
        // Blame the furthest upstream table that still has its old rows, rather than the inputs that those rows were
        // built from.
        Optional<TableVersion> oldest = inputs.stream().reduce((one, next) -> {
            int order = byRun.compare(next, one);
            return order < 0 || (order == 0 && tables.lastRefresh(next.table()).equals(Optional.of(next.refresh())))
                    ? next
                    : one;
        });
        if (newest.isEmpty() || oldest.isEmpty() || byRun.compare(oldest.get(), newest.get()) == 0) {
            return passed(
                    checked, SAME_RUN, inputs.isEmpty() ? "no refresh to compare" : "its inputs are from the same run");
        }
        String observed = "%s, %s".formatted(describe(graph, oldest.get()), describe(graph, newest.get()));
        return failed(
                checked,
                SAME_RUN,
                observed,
                "was built from parents from different runs (%s)".formatted(observed),
                causes.blocker(oldest.get().table())
                        .orElse("%s had not caught up when it was refreshed"
                                .formatted(tables.label(oldest.get().table()))));
    }

    /** The versions of the upstream tables from which the table's current rows were built, the nearest first. */
    private List<TableVersion> inputVersions(QualifiedName table) {
        List<TableVersion> versions =
                new ArrayList<>(tables.lastRefresh(table).map(refresh -> new TableVersion(table, refresh)).stream()
                        .toList());
        Set<TableVersion> seen = new HashSet<>();
        for (int index = 0; index < versions.size(); index++) {
            TableVersion child = versions.get(index);
            for (QualifiedName parent : tables.parents(child.table())) {
                tables.refreshAsOf(parent, child.refresh().asOf())
                        .map(refresh -> new TableVersion(parent, refresh))
                        .filter(seen::add)
                        .ifPresent(versions::add);
            }
        }
        return versions.stream().skip(1).toList();
    }

    private Optional<GraphRun> runOf(GraphStatus graph, TableVersion version) {
        Instant moment = version.refresh().asOf();
        List<GraphRun> earlier = graph.runs().runs().stream()
                .filter(run -> !run.started().isAfter(moment))
                .toList();
        // When runs overlap, the newest run is not necessarily the one that did the refresh.
        return earlier.stream()
                .filter(run -> tables.producer(version.table())
                        .flatMap(producer -> producer.nodeRunIn(run))
                        .filter(node -> wasRunningAt(node, moment))
                        .isPresent())
                .findFirst()
                .or(() -> earlier.stream().findFirst());
    }

    private static boolean wasRunningAt(NodeRun node, Instant moment) {
        return node.started() != null
                && !node.started().isAfter(moment)
                && (node.completed() == null || !node.completed().isBefore(moment));
    }

    private String describe(GraphStatus graph, TableVersion version) {
        return tables.label(version.table())
                + runOf(graph, version)
                        .map(run -> " from the run at " + TimeFormats.compact(run.started(), now))
                        .orElse(" as of "
                                + TimeFormats.compact(version.refresh().asOf(), now));
    }

    private CheckResult afterParents(TableCheck checked) {
        List<QualifiedName> chain = new ArrayList<>(tables.withUpstream(checked.table(), tables::parents));
        Collections.reverse(chain);
        for (QualifiedName child : chain) {
            Optional<TableRefresh> own = tables.lastRefresh(child);
            if (own.isEmpty() || tables.isPendingInActiveRun(child) || tables.wasSkipped(child)) {
                continue;
            }
            for (QualifiedName parent : tables.parents(child)) {
                Optional<TableRefresh> newer = tables.lastRefresh(parent)
                        .filter(refresh -> refresh.asOf().isAfter(own.get().asOf()));
                if (newer.isPresent()) {
                    return olderThanParent(
                            checked, new TableVersion(child, own.get()), new TableVersion(parent, newer.get()));
                }
            }
        }
        return passed(checked, AFTER_PARENTS, "no parent is newer");
    }

    private CheckResult olderThanParent(TableCheck checked, TableVersion child, TableVersion parent) {
        String gap = Durations.format(
                TimeFormats.between(child.refresh().asOf(), parent.refresh().asOf()));
        String older = "is %s older than its parent %s".formatted(gap, tables.label(parent.table()));
        String change = parent.refresh().change().isEmpty()
                ? ""
                : " (" + parent.refresh().change() + ")";
        return failed(
                checked,
                AFTER_PARENTS,
                tables.label(child.table()) + " " + older,
                child.table().equals(checked.table())
                        ? older
                        : "is built from %s, which %s".formatted(tables.label(child.table()), older),
                causes.blocker(child.table())
                        .orElse("%s was refreshed outside a run at %s%s"
                                .formatted(
                                        tables.label(parent.table()),
                                        TimeFormats.compact(parent.refresh().ended(), now),
                                        change)));
    }

    private static CheckResult passed(TableCheck checked, String rule, String observed) {
        return new CheckResult(checked.name(), checked.table(), rule, "", rule, observed, "");
    }

    /** A failed result. {@code problem} is a phrase that follows the table's name. */
    private static CheckResult failed(TableCheck checked, String rule, String observed, String problem, String cause) {
        return new CheckResult(
                checked.name(),
                checked.table(),
                rule,
                "",
                rule,
                observed,
                "%s %s: %s".formatted(checked.name(), problem, cause));
    }
}
