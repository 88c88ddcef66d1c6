package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.translation.DmlTranslator;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * An open transaction. It writes to private draft tables and swaps them in on commit. DuckDB's own transactions do not
 * match Snowflake's: they do not see what others commit meanwhile, and one failed statement aborts them.
 */
final class EngineTransaction {
    /**
     * A draft is either a copy of the whole table, which stays locked, or only the rows to append, which needs no lock
     * yet.
     */
    private record Draft(StoredTable table, String name, boolean whole) {}

    private final DuckDatabase database;
    private final WriteLocks locks;
    private final Map<String, Draft> drafts = new TreeMap<>();

    /** For each stream offset, a snapshot of the source table from when this transaction first read the stream. */
    private final Map<StoredTable, StoredTable> pinnedSnapshots = new HashMap<>();

    private final List<Runnable> afterCommit = new ArrayList<>();

    EngineTransaction(DuckDatabase database, WriteLocks locks) {
        this.database = database;
        this.locks = locks;
    }

    /** The rows that this transaction sees in a table; empty if it has not written to the table. */
    Optional<String> source(StoredTable table) {
        String name = table.storageName();
        return Optional.ofNullable(drafts.get(name))
                .map(draft -> draft.whole() || !database.hasTable(name)
                        ? draft.name()
                        : "(FROM " + name + " UNION ALL FROM " + draft.name() + ")");
    }

    String target(StoredTable table, boolean appendsOnly, BooleanSupplier canceled) {
        Draft draft = drafts.get(table.storageName());
        if (draft == null) {
            draft = new Draft(table, StoredTable.empty(table.columns()).storageName(), false);
            database.run(List.of(DmlTranslator.createEmpty(draft.name(), table)));
            database.markCreated(draft.name());
            drafts.put(table.storageName(), draft);
        }
        if (!appendsOnly && !draft.whole()) {
            locks.acquire(table.storageName(), this, canceled);
            database.run(List.of(DmlTranslator.replace(
                    draft.name(),
                    table.storedColumns().size(),
                    "FROM " + source(table).orElseThrow())));
            drafts.put(table.storageName(), new Draft(table, draft.name(), true));
        }
        return draft.name();
    }

    /** Returns the pinned snapshot, and locks the offset so that no other transaction consumes the same changes. */
    StoredTable pinSnapshot(StoredTable offset, Supplier<StoredTable> copy, BooleanSupplier canceled) {
        locks.acquire(offset.storageName(), this, canceled);
        return pinnedSnapshots.computeIfAbsent(offset, unused -> copy.get());
    }

    /**
     * Makes the pinned snapshots the new offsets when the transaction commits. Reading initial rows advances no offset.
     */
    void consume(ResolvedRelation.StreamChanges stream) {
        for (StoredTable offset : stream.initialRowsPending().getAsBoolean()
                ? List.<StoredTable>of()
                : stream.offsets().values()) {
            Iterator<StoredTable> pin =
                    Objects.requireNonNull(pinnedSnapshots.get(offset)).parts().iterator();
            offset.parts()
                    .forEach(part -> drafts.put(
                            part.storageName(), new Draft(part, pin.next().storageName(), true)));
        }
        afterCommit.add(stream.onConsumed());
    }

    void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    void commit(BooleanSupplier canceled) {
        drafts.keySet().forEach(name -> locks.acquire(name, this, canceled));
        List<String> statements = new ArrayList<>();
        List<String> written = new ArrayList<>();
        drafts.forEach((name, draft) -> {
            if (database.wasDropped(name)) {
                throw new SqlError(
                        625,
                        "57014",
                        "The transaction was aborted: a table that it wrote to has been dropped, replaced or altered.");
            }
            if (draft.whole() || !database.hasTable(name)) {
                statements.addAll(
                        List.of("DROP TABLE IF EXISTS " + name, "ALTER TABLE " + draft.name() + " RENAME TO " + name));
            } else {
                statements.add("INSERT INTO " + name + " FROM " + draft.name());
            }
            locks.acquire(TableVersions.lockName(name), this, canceled);
            database.versions().beginChange(name, this);
            written.add(name);
        });
        if (!statements.isEmpty()) {
            database.run(statements);
            written.forEach(database::markCreated);
        }
        afterCommit.forEach(Runnable::run);
    }

    /** Ends the transaction and discards whatever was not committed. */
    void end() {
        try {
            drafts.values().forEach(draft -> database.drop(draft.name()));
            drafts.clear();
            pinnedSnapshots.values().forEach(database::drop);
            pinnedSnapshots.clear();
        } finally {
            database.versions().endChanges(this);
            locks.releaseAll(this);
        }
    }
}
