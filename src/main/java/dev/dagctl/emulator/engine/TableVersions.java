package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.result.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The earlier versions of tables, for time travel. A version is a copy that is made just before a change, and only if
 * someone is likely to ask for it. A time for which there is no version is refused. Versions end with the process.
 */
final class TableVersions {
    /** Copying a table up to this size takes a few milliseconds. */
    static final long SMALL_TABLE_ROWS = 100_000;

    private static final int MAX_VERSIONS = 10;
    private static final Duration MIN_AGE = Duration.ofSeconds(1);
    private static final Duration RECENT = Duration.ofMinutes(10);

    /** The rows that a table had from one time until just before another. A table that was never written has none. */
    private record Version(Instant from, Instant until, Optional<String> rows) {}

    private final DuckDatabase database;
    private final InstantSource clock;
    private final Map<String, Instant> lastChanges = new HashMap<>();
    private final Map<String, List<Version>> versions = new HashMap<>();
    private final Map<Object, Set<String>> changing = new HashMap<>();
    private Instant started;
    private Instant lastClockRead = Instant.MIN;
    private Instant latestRequested = Instant.MIN;

    TableVersions(DuckDatabase database, InstantSource clock) {
        this.database = database;
        this.clock = clock;
        this.started = now();
    }

    /** The lock that keeps a table's committed rows as they are. An open transaction takes it only when it commits. */
    static String lockName(String table) {
        return table + " version";
    }

    /** Notes that a client has read the current time, which it may later travel to. */
    synchronized void clockWasRead() {
        lastClockRead = now();
    }

    synchronized void created(String table) {
        lastChanges.putIfAbsent(table, now());
    }

    /** Prepares for a change to a table's committed rows. The writer holds {@link #lockName} until {@link #endChanges}. */
    void beginChange(String table, Object writer) {
        boolean written = database.hasTable(table);
        Instant from;
        boolean requested;
        boolean likely;
        synchronized (this) {
            if (!changing.computeIfAbsent(writer, unused -> new HashSet<>()).add(table)) {
                return;
            }
            from = written ? lastChanges.getOrDefault(table, started) : Instant.MIN;
            requested = !latestRequested.isBefore(from) && latestRequested.isAfter(now().minus(RECENT));
            likely = !lastClockRead.isBefore(from) || !from.isAfter(now().minus(MIN_AGE));
        }
        database.unshare(table);
        if (written && from.equals(now()) && !requested) {
            // A version that begins and ends in the same millisecond cannot be asked for.
            return;
        }
        if (!written) {
            keep(table, new Version(from, Instant.MAX, Optional.empty()));
        } else if (requested || (likely && database.rowCount(table) <= SMALL_TABLE_ROWS)) {
            String copy = StoredTable.empty(List.of()).storageName();
            database.run(List.of("CREATE TABLE " + copy + " AS FROM " + table));
            database.markCreated(copy);
            keep(table, new Version(from, Instant.MAX, Optional.of(copy)));
        }
    }

    /** Gives all of a writer's changes the current time. */
    synchronized void endChanges(Object writer) {
        Instant now = now();
        for (String table : Objects.requireNonNullElse(changing.remove(writer), Set.<String>of())) {
            lastChanges.put(table, now);
            versions.getOrDefault(table, new ArrayList<>())
                    .replaceAll(kept ->
                            kept.until().equals(Instant.MAX) ? new Version(kept.from(), now, kept.rows()) : kept);
        }
    }

    /** Returns the DuckDB table with the rows of that time, if there were any. The caller holds {@link #lockName}. */
    Optional<String> rowsAt(String table, Instant time) {
        if (!database.hasTable(table)) {
            return Optional.empty();
        }
        synchronized (this) {
            latestRequested = time.isAfter(latestRequested) ? time : latestRequested;
            if (!time.isBefore(lastChanges.getOrDefault(table, started))) {
                return Optional.of(table);
            }
            return versions.getOrDefault(table, List.of()).stream()
                    .filter(kept -> !time.isBefore(kept.from()) && time.isBefore(kept.until()))
                    .findFirst()
                    .orElseThrow(() -> SqlError.unsupported("time travel to a version of a table that was not kept"))
                    .rows();
        }
    }

    /** Forgets all versions, as if every table had always been as it is now. The caller drops their rows. */
    synchronized void reset() {
        started = Instant.MIN;
        lastChanges.clear();
        versions.clear();
        lastClockRead = Instant.MIN;
        latestRequested = Instant.MIN;
    }

    /** Deletes the versions of a table that is dropped. */
    void forget(String table) {
        List<Version> dropped;
        synchronized (this) {
            lastChanges.remove(table);
            dropped = Objects.requireNonNullElse(versions.remove(table), List.of());
        }
        dropped.forEach(version -> version.rows().ifPresent(database::drop));
    }

    private void keep(String table, Version version) {
        Optional<String> oldest;
        synchronized (this) {
            List<Version> kept = versions.computeIfAbsent(table, unused -> new ArrayList<>());
            kept.add(version);
            oldest = kept.size() > MAX_VERSIONS ? kept.remove(0).rows() : Optional.empty();
        }
        oldest.ifPresent(database::drop);
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
