package dev.dagctl.release.journal;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.JournalTable;
import dev.dagctl.common.DagctlException;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    JournalHeadWriter(ReleaseContext context, LockedSession session, JournalReader journals) {
        this.context = context;
        this.session = session;
        this.journals = journals;
    }

    boolean hasWritten() {
        return !written.isEmpty();
    }

    /** Writes all heads, in order. If one is truncated, all are restored. */
    void writeAll(Map<SchemaName, JournalHead> heads) {
        List<SchemaName> reached = new ArrayList<>();
        heads.forEach((schema, head) -> {
            reached.add(schema);
            if (!writeAndVerify(schema, List.of(), head)) {
                reached.forEach(this::restore);
                throw new TruncatedHeadException(journals.in(schema).table());
            }
        });
        written.putAll(heads);
    }

    /** Writes the rows and the head in one request. */
    void write(SchemaName schema, List<Sql> rows, JournalHead head) {
        if (!writeAndVerify(schema, rows, head)) {
            restore(schema);
            throw new TruncatedHeadException(journals.in(schema).table());
        }
        written.put(schema, head);
    }

    private boolean writeAndVerify(SchemaName schema, List<Sql> rows, JournalHead head) {
        JournalTable journal = journals.in(schema);
        session.write(
                schema,
                Stream.concat(rows.stream(), Stream.of(journal.setHead(head))).toList());
        JournalTable.HeadState state = readBack(journal, head, seen -> seen != JournalTable.HeadState.OUTDATED);
        if (state == JournalTable.HeadState.OUTDATED) {
            context.report("warning: unchecked: the journal %s does not yet show what was written to it"
                    .formatted(journal.table()));
        }
        return state != JournalTable.HeadState.TRUNCATED;
    }

    private void restore(SchemaName schema) {
        JournalTable journal = journals.in(schema);
        JournalHead earlier = written.getOrDefault(schema, journals.head(schema));
        session.write(schema, List.of(journal.setHead(earlier)));
        readBack(journal, earlier, seen -> seen == JournalTable.HeadState.CURRENT);
    }

    /** Reads the head back. A failed read is no evidence against a write that succeeded. */
    private JournalTable.HeadState readBack(
            JournalTable journal, JournalHead head, Predicate<JournalTable.HeadState> settled) {
        return context.readUntil(
                () -> {
                    try {
                        return journal.readBack(head);
                    } catch (SqlErrorException sqlError) {
                        return JournalTable.HeadState.OUTDATED;
                    }
                },
                settled);
    }
}
