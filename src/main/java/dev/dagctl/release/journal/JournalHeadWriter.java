package dev.dagctl.release.journal;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.JournalTable;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.common.DagctlException;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.release.lock.StateWrite;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes each journal's head, and reads it back, because a truncated head would make every later command fail. */
public final class JournalHeadWriter {
    /** Thrown when the account truncated a head. The earlier heads have been restored. */
    public static final class TruncatedHeadException extends DagctlException {
        private TruncatedHeadException(QualifiedName journal) {
            super(
                    "the account truncated the comment of the journal %s".formatted(journal),
                    "spread the graphs over more schemas or projects");
        }
    }

    private final ReleaseContext context;
    private final LockedSession session;
    private final JournalReader journals;
    private final Map<SchemaName, JournalHead> written = new HashMap<>();

    /** The heads that were sent with the release's rows, and have not been read back yet. */
    private Map<SchemaName, JournalHead> sentWithRows = Map.of();

    JournalHeadWriter(ReleaseContext context, LockedSession session, JournalReader journals) {
        this.context = context;
        this.session = session;
        this.journals = journals;
    }

    boolean hasWritten() {
        return !written.isEmpty();
    }

    /**
     * Writes a release's rows. If all goes well, the heads that open it share their request, and {@link #writeAll} only
     * reads them back. Otherwise the earlier heads are in place when this returns.
     */
    void writeRows(List<StateWrite> rows, Map<SchemaName, JournalHead> heads) {
        if (session.tryWrite(
                Stream.concat(rows.stream(), writesOf(heads).stream()).toList())) {
            sentWithRows = heads;
        } else {
            // Writing the rows again begins by deleting them, so no head may refer to them meanwhile.
            session.write(Stream.concat(writesOf(earlierHeads(heads.keySet())).stream(), rows.stream())
                    .toList());
        }
    }

    /** Writes all heads, in order. If one is truncated, all are restored. */
    void writeAll(Map<SchemaName, JournalHead> heads) {
        boolean areSent = heads.equals(sentWithRows);
        sentWithRows = Map.of();
        if (!areSent) {
            session.write(writesOf(heads));
        }
        List<SchemaName> truncated = truncatedAmong(heads);
        if (!truncated.isEmpty()) {
            restore(heads.keySet());
            throw new TruncatedHeadException(journals.in(truncated.get(0)).table());
        }
        written.putAll(heads);
    }

    /** Writes each schema's last rows and its head, in order. A truncated head and those after it are restored. */
    void close(Map<SchemaName, JournalHead> heads, Function<JournalTable, List<Sql>> rows) {
        session.write(writesOf(heads).stream()
                .map(head -> new StateWrite(
                        head.schema(),
                        Stream.concat(rows.apply(journals.in(head.schema())).stream(), head.statements().stream())
                                .toList()))
                .toList());
        List<SchemaName> truncated = truncatedAmong(heads);
        if (!truncated.isEmpty()) {
            restore(heads.keySet().stream()
                    .dropWhile(schema -> !truncated.contains(schema))
                    .toList());
            throw new TruncatedHeadException(journals.in(truncated.get(0)).table());
        }
        written.putAll(heads);
    }

    private List<StateWrite> writesOf(Map<SchemaName, JournalHead> heads) {
        return heads.entrySet().stream()
                .map(head -> new StateWrite(
                        head.getKey(), List.of(journals.in(head.getKey()).setHead(head.getValue()))))
                .toList();
    }

    private List<SchemaName> truncatedAmong(Map<SchemaName, JournalHead> heads) {
        List<SchemaName> truncated = new ArrayList<>();
        readBack(heads, seen -> seen != JournalTable.HeadState.OUTDATED).forEach((schema, state) -> {
            if (state == JournalTable.HeadState.TRUNCATED) {
                truncated.add(schema);
            } else if (state == JournalTable.HeadState.OUTDATED) {
                context.report("warning: unchecked: the journal %s does not yet show what was written to it"
                        .formatted(journals.in(schema).table()));
            }
        });
        return truncated;
    }

    /** Returns the earlier heads in reverse order, so that restoring them passes through the same states as writing. */
    private Map<SchemaName, JournalHead> earlierHeads(Collection<SchemaName> schemas) {
        List<SchemaName> reversed = new ArrayList<>(schemas);
        Collections.reverse(reversed);
        Map<SchemaName, JournalHead> earlier = new LinkedHashMap<>();
        reversed.forEach(schema -> earlier.put(schema, written.getOrDefault(schema, journals.head(schema))));
        return earlier;
    }

    private void restore(Collection<SchemaName> schemas) {
        Map<SchemaName, JournalHead> earlier = earlierHeads(schemas);
        session.write(writesOf(earlier));
        readBack(earlier, seen -> seen == JournalTable.HeadState.CURRENT);
    }

    private Map<SchemaName, JournalTable.HeadState> readBack(
            Map<SchemaName, JournalHead> heads, Predicate<JournalTable.HeadState> settled) {
        return context.readUntil(
                () -> {
                    StateListing listing = new StateListing(context.transport(), heads.keySet());
                    Map<SchemaName, JournalTable.HeadState> states = new LinkedHashMap<>();
                    heads.forEach((schema, head) -> states.put(schema, stateOf(schema, head, listing)));
                    return states;
                },
                states -> states.values().stream().allMatch(settled));
    }

    /** A failed read is no evidence against a write that succeeded. */
    private JournalTable.HeadState stateOf(SchemaName schema, JournalHead head, StateListing listing) {
        try {
            return journals.in(schema).readBack(head, listing);
        } catch (SqlErrorException sqlError) {
            return JournalTable.HeadState.OUTDATED;
        }
    }
}
