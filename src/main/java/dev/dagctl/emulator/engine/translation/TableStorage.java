package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Tells the translator which DuckDB tables hold the rows that one statement reads and writes. */
public interface TableStorage {
    /** Returns a DuckDB table or parenthesized query with the table's rows; empty if it has never been written to. */
    Optional<String> source(StoredTable table);

    /** Like {@link #committed}, at an earlier time. Throws if the rows of that time were not kept. */
    Optional<String> committedAt(StoredTable table, Instant time);

    /** Prepares the table for a change, waiting for other writers, and returns the DuckDB table to write to. */
    String target(StoredTable table, boolean appendsOnly);

    /** Erases the table's load history, in the same commit as the statement's other changes. */
    void eraseLoadHistory(StoredTable table);

    /** Like {@link #source}, but without this transaction's uncommitted writes. */
    Optional<String> committed(StoredTable table);

    /**
     * For each table of a stream, returns the version at which its changes end. It is fixed for a whole transaction.
     */
    Map<StoredTable, StoredTable> endVersions(ResolvedRelation.StreamChanges stream);

    /**
     * Returns the DuckDB sequence of an AUTOINCREMENT column. A new sequence starts after the column's highest value.
     */
    String sequence(StoredTable table, TableColumn column, AutoIncrement identity);

    /** Returns an expression that counts up from 0, once for each value that is taken from the sequence. */
    String counter(StoredSequence sequence);

    /** Runs a query whose result decides the shape of the statement. */
    SqlResult query(TranslatedQuery query);

    /** Evaluates an expression that refers to no column. */
    SqlValue evaluate(TypedSql typed);
}
