package dev.dagctl.account.state;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.Backup;
import dev.dagctl.model.state.ForeignJournal;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The contents of a project's DAGCTL_ tables in one schema, as far as one SHOW reports them to this role. Tables that
 * were written for another schema, as in a clone, are ignored: the head is empty, the lock is free, and the pause notes
 * are omitted.
 *
 * @param locks the oldest generation first
 * @param writers the actors who held a lock or left a release open in this schema itself, and may still have statements
 *     running
 * @param foreignNotes the tables of the pause notes that were omitted
 */
public record StateTables(
        Optional<JournalHead> head,
        List<LockTable> locks,
        List<PauseNote> pauseNotes,
        List<Actor> writers,
        Optional<ForeignJournal> foreignJournal,
        List<QualifiedName> foreignNotes,
        List<Backup> backups) {
    public static final StateTables EMPTY =
            new StateTables(Optional.empty(), List.of(), List.of(), List.of(), Optional.empty(), List.of(), List.of());

    public static StateTables read(Transport transport, String project, SchemaName schema) {
        return of(project, schema, new StateListing(transport, List.of(schema)).rows(schema));
    }

    static StateTables of(String project, SchemaName schema, List<Row> tables) {
        Optional<WithOriginSchema<JournalHead>> journal = tables.stream()
                .flatMap(table -> JournalTable.readHead(project, table).stream())
                .findAny();
        // In format 1, a lock or a note does not record its schema. Assume that it has the same origin as the journal.
        Optional<SchemaName> origin = journal.flatMap(WithOriginSchema::origin);
        List<WithOriginSchema<LockTable>> locks = tables.stream()
                .flatMap(table -> LockTable.read(project, table).stream())
                .map(lock -> lock.withDefaultOrigin(origin))
                .toList();
        List<PauseNote> notes = new ArrayList<>();
        List<QualifiedName> foreignNotes = new ArrayList<>();
        for (Row table : tables) {
            PauseNoteTables.read(project, table).ifPresent(note -> {
                if (note.withDefaultOrigin(origin).isForeignTo(schema)) {
                    foreignNotes.add(table.qualifiedName());
                } else {
                    notes.add(note.value());
                }
            });
        }
        Stream<Actor> writers = Stream.concat(
                journal
                        .filter(head -> head.isFrom(schema))
                        .flatMap(head -> head.value().open())
                        .map(OpenRelease::actor)
                        .stream(),
                locks.stream().filter(lock -> lock.isFrom(schema)).flatMap(lock -> lock.value().holder().stream()));
        return new StateTables(
                journal.map(head -> head.isForeignTo(schema) ? JournalHead.EMPTY : head.value()),
                locks.stream()
                        // A foreign lock keeps its generation, so that the next generation is still higher.
                        .map(lock -> lock.isForeignTo(schema) ? lock.value().freed() : lock.value())
                        .sorted(Comparator.comparingLong(LockTable::generation))
                        .toList(),
                List.copyOf(notes),
                writers.toList(),
                journal.filter(head -> head.isForeignTo(schema))
                        .map(head -> new ForeignJournal(schema, origin.orElseThrow(), head.value())),
                List.copyOf(foreignNotes),
                tables.stream()
                        .flatMap(table -> Backup.read(project, table).stream())
                        .toList());
    }

    /**
     * Returns the head, with the suspension reasons that can only be derived from the tasks: which ones are suspended
     * because the schema was cloned.
     */
    public Optional<JournalHead> headWithReasons(Collection<ObservedObject> tasks) {
        return foreignJournal
                .map(foreign -> foreign.emptyHead(tasks))
                .or(() -> head)
                .map(known -> {
                    SortedMap<String, String> reasons = new TreeMap<>(known.suspensionReasons());
                    // If a task was already suspended when it was paused, the note may be the only evidence of the
                    // pause.
                    for (ObservedObject task : tasks) {
                        TaskState state = task.state();
                        if (state != null && hasPauseNote(task.spec())) {
                            reasons.remove(state.stamp(), TaskState.CLONED);
                        }
                    }
                    return known.withSuspensionReasons(reasons);
                });
    }

    private boolean hasPauseNote(ObjectSpec task) {
        return pauseNote(
                        task.graph(),
                        task.edges().isRoot() ? "" : task.name().name().name())
                .isPresent();
    }

    public Optional<OpenRelease> openRelease() {
        return head.flatMap(JournalHead::open);
    }

    public Optional<OpenRelease> openReleaseOn(String graph) {
        return openRelease().filter(open -> open.affects(graph));
    }

    public Optional<LockTable> lock() {
        return locks.isEmpty() ? Optional.empty() : Optional.of(locks.get(locks.size() - 1));
    }

    /** Returns who holds the lock at the given time on the account's clock. */
    public Optional<Actor> lockHolder(Instant now) {
        return lock().filter(lock -> lock.isHeldAt(now)).flatMap(LockTable::holder);
    }

    /** The node is the task's unqualified name as Snowflake stores it, or empty for the whole graph. */
    public Optional<PauseNote> pauseNote(String graph, String node) {
        return pauseNotes.stream().filter(note -> note.isFor(graph, node)).findAny();
    }

    /**
     * Throws if a release is open on the graph. Its suspended root task could still be executed or resumed, which would
     * run a partly deployed graph.
     */
    public void requireNoOpenRelease(String graph) {
        openReleaseOn(graph).ifPresent(open -> {
            throw new DagctlException(
                    "release %s, begun by %s, is open on graph %s".formatted(open.number(), open.actor(), graph),
                    "wait for it to end; if its process has died, %s finishes it and %s undoes it"
                            .formatted(Messages.command("deploy"), Messages.command("rollback")));
        });
    }
}
