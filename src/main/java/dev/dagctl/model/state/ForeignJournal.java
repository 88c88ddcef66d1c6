package dev.dagctl.model.state;

import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A journal that was written for another schema, and is in this one because that schema or its database was cloned or
 * renamed. Its releases refer to other objects, so the project starts a new journal here.
 *
 * @param schema the schema that it is in
 * @param origin the schema that it was written for
 */
public record ForeignJournal(SchemaName schema, SchemaName origin, JournalHead head) {
    public Finding note() {
        return Finding.note(
                "the journal in %s was written for %s, so this schema is a clone or was renamed; that journal, its lock and its pause notes are ignored"
                        .formatted(schema, origin),
                "the next release starts a new journal here");
    }

    /**
     * Returns a head that records only why the schema's tasks are suspended, and where their tables are. Cloned tasks get new ids, so if the
     * journal knows any task's id, the schema was only renamed, and a rename suspends nothing.
     */
    public JournalHead emptyHead(Collection<ObservedObject> tasks) {
        Set<String> knownIds = SortedCollections.set(
                Stream.concat(head.parameterCache().stream(), head.suspensionReasons().keySet().stream())
                        .map(TaskState::idInStamp));
        CrossSchemaTables tables = head.crossSchemaTables().inDatabase(schema.database());
        SortedMap<String, String> reasons = new TreeMap<>();
        for (ObservedObject task : tasks) {
            TaskState state = task.state();
            if (state != null && knownIds.contains(state.id())) {
                return JournalHead.EMPTY
                        .withSuspensionReasons(head.suspensionReasons())
                        .withCrossSchemaTables(tables);
            }
            if (state != null && !state.started() && !wasSuspendedAfter(task.created(), state)) {
                reasons.put(state.stamp(), TaskState.CLONED);
            }
        }
        // A clone of the database has its own copies of the tables in other schemas. A clone of one schema has none.
        return JournalHead.EMPTY
                .withSuspensionReasons(reasons)
                .withCrossSchemaTables(schema.database().equals(origin.database()) ? CrossSchemaTables.NONE : tables);
    }

    /**
     * Whether the task was suspended after it was cloned. Snowflake does not document whether a cloned task reports no
     * suspension, its source's last one, or one caused by the cloning.
     */
    private static boolean wasSuspendedAfter(Instant created, TaskState state) {
        return !state.suspendedBecause().isEmpty()
                && !state.suspendedOn().isEmpty()
                && Instant.parse(state.suspendedOn()).isAfter(created);
    }

    /** Returns a single note for all of these journals, or none if there are none. */
    public static List<Finding> notes(List<ForeignJournal> journals) {
        if (journals.size() <= 1) {
            return journals.stream().map(ForeignJournal::note).toList();
        }
        return List.of(Finding.note(
                "the journals in %s were written for %s, so these schemas are clones or were renamed; those journals, their locks and their pause notes are ignored"
                        .formatted(
                                Messages.list(journals.stream()
                                        .map(ForeignJournal::schema)
                                        .toList()),
                                Messages.list(journals.stream()
                                        .map(ForeignJournal::origin)
                                        .toList())),
                "the next release starts new journals there"));
    }
}
