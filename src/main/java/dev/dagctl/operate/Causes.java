package dev.dagctl.operate;

import dev.dagctl.model.Refresh;
import dev.dagctl.model.RunState;
import dev.dagctl.model.Times;
import dev.dagctl.model.Words;
import dev.dagctl.sql.QualifiedName;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Traces upstream why a table is as it is. */
record Causes(Tables tables, Instant now) {
    /** Why it has not been refreshed since. */
    String ofStaleness(QualifiedName table) {
        return obstacle(table)
                .or(() -> tables.producer(table).map(producer -> rhythm(producer.graph())))
                .orElse("no node of the definition refreshes it");
    }

    /** Why its rows may be wrong: something in the way of it or of a table that it is made from, else its sources. */
    String ofContents(QualifiedName table) {
        List<QualifiedName> chain = tables.chain(table, tables::inputs);
        for (QualifiedName link : chain) {
            Optional<String> obstacle = obstacle(link);
            if (obstacle.isPresent()) {
                return link.equals(table)
                        ? obstacle.get()
                        : "it is made from %s: %s".formatted(tables.label(link), obstacle.get());
            }
        }
        List<QualifiedName> sources = chain.stream()
                .skip(1)
                .filter(link ->
                        tables.inputs(link).isEmpty() && tables.producer(link).isEmpty())
                .toList();
        if (sources.isEmpty()) {
            return tables.producer(table)
                    .map(producer -> "nothing upstream has failed, so look at what %s reads"
                            .formatted(producer.node().name()))
                    .orElse("no node of the definition writes it");
        }
        List<String> idle = chain.stream()
                .filter(link -> tables.inputs(link).stream().anyMatch(sources::contains))
                .filter(link -> tables.latest(link)
                        .filter(refresh -> refresh.change().equals(Refresh.NO_NEW_DATA))
                        .isPresent())
                .map(tables::label)
                .toList();
        return "nothing upstream has failed, so look at its sources: " + Words.list(sources)
                + (idle.isEmpty() ? "" : " (%s last found no new data)".formatted(Words.list(idle)));
    }

    String ofFailure(NodeRun node) {
        Instant moment = Objects.requireNonNullElse(node.completed(), now);
        return "%s %s at %s%s"
                .formatted(
                        node.name(),
                        node.outcome(),
                        Times.near(moment, now),
                        node.error().isEmpty() ? "" : ": " + Words.oneLine(Refresh.gist(node.error())));
    }

    /** A failure, a skip or a pause that has kept the table from being refreshed. */
    Optional<String> obstacle(QualifiedName table) {
        Optional<Tables.Producer> producer = tables.producer(table);
        Optional<String> stopped = producer.flatMap(found -> inLastRun(table, found))
                .or(() -> tables.lastAttempt(table)
                        .filter(refresh -> refresh.error() != null)
                        .map(refresh -> "its refresh failed at %s: %s"
                                .formatted(
                                        Times.near(refresh.ended(), now),
                                        Words.oneLine(Refresh.gist(Objects.requireNonNull(refresh.error()))))));
        Optional<String> off = producer.map(Tables.Producer::graph)
                .filter(graph -> !graph.mode().isInService())
                .map(Causes::ofMode);
        return Stream.concat(stopped.stream(), off.stream()).reduce((first, second) -> first + "; and " + second);
    }

    static String ofMode(GraphStatus graph) {
        return switch (graph.mode()) {
            case NOT_DEPLOYED -> graph.detail();
            case RELEASING, UNFINISHED_RELEASE -> "on %s, %s".formatted(graph.name(), graph.detail());
            case STARTED, MANUAL, PAUSED, OFF ->
                "%s is %s: %s".formatted(graph.name(), graph.mode().words(), graph.detail());
        };
    }

    private Optional<String> inLastRun(QualifiedName table, Tables.Producer producer) {
        return producer.graph()
                .runs()
                .lastEnded()
                // A refresh by hand since then has put that run behind it.
                .filter(run -> tables.latest(table)
                        .filter(refresh -> refresh.asOf().isAfter(Objects.requireNonNull(run.completed())))
                        .isEmpty())
                .flatMap(run -> producer.in(run).flatMap(node -> stopped(run, node)));
    }

    private Optional<String> stopped(Run run, NodeRun node) {
        if (node.state().isFailure()) {
            return Optional.of(ofFailure(node));
        }
        if (node.state() == RunState.SKIPPED) {
            return Optional.of("%s was skipped, because its condition was false".formatted(node.name()));
        }
        String cause = node.cause();
        if (cause == null) {
            return Optional.empty();
        }
        if (cause.equals(node.name())) {
            return Optional.of(cause + " is paused");
        }
        String between = node.parents().contains(cause)
                ? ""
                : node.parents().stream()
                        .flatMap(name -> run.node(name).stream())
                        .filter(parent -> cause.equals(parent.cause()))
                        .map(parent -> parent.name() + " did not run: ")
                        .findFirst()
                        .orElse("");
        return run.node(cause).flatMap(origin -> stopped(run, origin)).map(origin -> between + origin);
    }

    /** Nothing is in the way, so the graph has simply not run often enough. */
    private String rhythm(GraphStatus graph) {
        String last = graph.runs().runs().stream()
                .findFirst()
                .map(run -> (run.state().isActive() ? "has been running since " : "last ran at ")
                        + Times.near(run.started(), now))
                .orElse("has not run in the last 7 days");
        String next = graph.mode() == GraphStatus.Mode.MANUAL
                ? ", and runs only by hand"
                : graph.nextRun()
                        .map(moment -> ", and runs next at " + Times.near(moment, now))
                        .orElse("");
        String skipped = graph.runs().skipped() == 0
                ? ""
                : "; its condition has been false " + Words.count(graph.runs().skipped(), "time");
        return graph.name() + " " + last + next + skipped;
    }
}
