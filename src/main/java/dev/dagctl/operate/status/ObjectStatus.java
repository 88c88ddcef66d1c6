package dev.dagctl.operate.status;

import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.PipeKind;
import dev.dagctl.kinds.RefreshModes;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.StreamTrigger;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The status of a stream, a pipe or a self-scheduled dynamic table. Each can fall behind without any task failing.
 *
 * @param name the name as written in the YAML
 * @param observed its state in a few words
 * @param problem what needs attention, as a phrase to follow its name; empty if nothing does
 * @param staleAfter when a stream goes stale unless it is consumed
 * @param lag how far a table's rows are behind its sources
 */
public record ObjectStatus(
        String name,
        ObjectId id,
        String observed,
        String problem,
        Optional<Instant> staleAfter,
        Optional<Duration> lag) {
    /** How early to warn that a stream will go stale. It is long enough to span a weekend. */
    private static final Duration STALE_WARNING_PERIOD = Duration.ofDays(3);

    /**
     * Reads the status of the declared streams and self-scheduled tables, of the streams in task conditions, and of any
     * table that has fallen back to full refreshes.
     */
    static List<ObjectStatus> read(Transport transport, Definition definition, Instant now) {
        Map<ObjectId, String> names = new LinkedHashMap<>();
        definition.objects().stream()
                .filter(object -> object.spec().id().type().equals(StreamKind.TYPE)
                        || object.spec().text(DynamicTableKind.LAG).isPresent())
                .forEach(object -> names.put(object.spec().id(), object.name()));
        definition
                .specs()
                .flatMap(task -> StreamTrigger.streams(task).stream())
                .forEach(stream -> names.putIfAbsent(new ObjectId(StreamKind.TYPE, stream), stream.toString()));
        // The signal of a manual run never waits, so it is of interest only if it has a problem.
        Set<QualifiedName> manual = SortedCollections.set(
                definition.graphs().stream().map(graph -> GraphSignal.manual(graph.schema(), graph.name()).stream()));
        List<ObjectId> others = definition
                .specs()
                .filter(table -> RefreshModes.isAuto(table) && !names.containsKey(table.id()))
                .map(ObjectSpec::id)
                .toList();
        Map<ObjectId, Row> rows = new ObjectInspector(transport)
                .rowsWithSiblings(
                        Stream.concat(names.keySet().stream(), others.stream()).toList());
        return Stream.concat(
                        names.entrySet().stream()
                                .map(object -> of(object.getValue(), object.getKey(), rows.get(object.getKey()), now))
                                .filter(status -> !manual.contains(status.id().name())
                                        || !status.problem().isEmpty()),
                        others.stream()
                                .flatMap(id -> Optional.ofNullable(rows.get(id))
                                        .flatMap(ObjectStatus::fullRefresh)
                                        .map(observed -> new ObjectStatus(
                                                id.name().name().toString(),
                                                id,
                                                observed,
                                                "",
                                                Optional.empty(),
                                                Optional.empty()))
                                        .stream()))
                .toList();
    }

    /** Reads the status of the declared pipes, with one request for each. */
    static List<ObjectStatus> readPipes(Transport transport, Definition definition, Instant now) {
        List<DataObject> pipes = definition.objects().stream()
                .filter(object -> object.spec().id().type().equals(PipeKind.TYPE))
                .toList();
        ObjectInspector inspector = new ObjectInspector(transport);
        Map<ObjectId, Row> rows = inspector.rowsWithSiblings(
                pipes.stream().map(pipe -> pipe.spec().id()).toList());
        return ParallelRequests.map(pipes, pipe -> {
            ObjectId id = pipe.spec().id();
            Row row = rows.get(id);
            return row == null
                    ? of(pipe.name(), id, null, now)
                    : pipe(
                            pipe.name(),
                            inspector.withComparisonDetails(Kinds.of(id).read(row)),
                            now);
        });
    }

    private static ObjectStatus pipe(String name, ObservedObject pipe, Instant now) {
        String observed = pipe.pipeStatus()
                .map(status -> "%s, %s queued%s"
                        .formatted(
                                status.state().toLowerCase(Locale.ROOT).replace('_', ' '),
                                Messages.count(status.pendingFiles(), "file"),
                                status.lastLoaded()
                                        .map(load -> "; last load at " + TimeFormats.compact(load, now))
                                        .orElse("")))
                .orElse("unchecked: this role may not monitor it");
        String problem = pipe.defect()
                .map(defect -> defect.message() + "; " + defect.hint())
                .orElse("");
        return new ObjectStatus(name, pipe.id(), observed, problem, Optional.empty(), Optional.empty());
    }

    /** Explains why Snowflake chose full refreshes for a table whose refresh mode is AUTO; empty if it did not. */
    private static Optional<String> fullRefresh(Row table) {
        return RefreshModes.fullRefreshReason(table)
                .filter(reason ->
                        RefreshModes.isAuto(Kinds.DYNAMIC_TABLE.read(table).spec()))
                .map(reason -> "refreshed in full: " + reason);
    }

    private static ObjectStatus of(String name, ObjectId id, @Nullable Row row, Instant now) {
        if (row == null) {
            return new ObjectStatus(
                    name,
                    id,
                    "not deployed",
                    "does not exist, or is hidden from this role",
                    Optional.empty(),
                    Optional.empty());
        }
        ObservedObject observed = Kinds.of(id).read(row);
        String defect = observed.defect()
                .map(finding -> finding.message() + "; " + finding.hint())
                .orElse("");
        return id.type().equals(StreamKind.TYPE)
                ? stream(name, id, row, defect, now)
                : table(name, observed.spec(), row, defect, now);
    }

    private static ObjectStatus stream(String name, ObjectId id, Row row, String defect, Instant now) {
        Optional<Instant> staleAfter = row.instant("stale_after");
        if (!defect.isEmpty() || staleAfter.isEmpty()) {
            return new ObjectStatus(
                    name, id, defect.isEmpty() ? "not stale" : "may be stale", defect, staleAfter, Optional.empty());
        }
        Duration left = TimeFormats.between(now, staleAfter.get());
        String observed = left.isZero()
                ? "may go stale at any moment"
                : "goes stale in " + Durations.format(left.truncatedTo(ChronoUnit.SECONDS));
        String problem = left.compareTo(STALE_WARNING_PERIOD) < 0
                ? observed + ", and its changes are then lost; run or resume the graph that consumes it"
                : "";
        return new ObjectStatus(name, id, observed + " unless it is consumed", problem, staleAfter, Optional.empty());
    }

    private static ObjectStatus table(String name, ObjectSpec table, Row row, String defect, Instant now) {
        Optional<Duration> lag = row.instant("data_timestamp")
                .map(asOf -> TimeFormats.between(asOf, now).truncatedTo(ChronoUnit.SECONDS));
        Optional<Duration> target = DynamicTableKind.lag(table);
        String observed = "%s, target %s"
                .formatted(
                        lag.map(behind -> "lag " + Durations.format(behind)).orElse("never refreshed"),
                        target.map(Durations::format)
                                .orElse(table.text(DynamicTableKind.LAG)
                                        .orElse("none")
                                        .toLowerCase(Locale.ROOT)));
        boolean late = lag.flatMap(behind -> target.filter(most -> behind.compareTo(most) > 0))
                .isPresent();
        String problem =
                defect.isEmpty() && late ? "is behind its target; its refreshes fail, or take too long" : defect;
        String mode = fullRefresh(row).map(full -> "; " + full).orElse("");
        return new ObjectStatus(name, table.id(), observed + mode, problem, Optional.empty(), lag);
    }
}
