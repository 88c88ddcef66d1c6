package dev.dagctl.standin.statements;

import dev.dagctl.standin.engine.TableColumn;
import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.parsing.Types;
import dev.dagctl.standin.result.Column;
import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry in the column list of an object that a query defines. What it leaves out comes from the query. */
record Declared(
        String name, @Nullable ColumnType type, @Nullable String comment) {
    /** Takes the list, if there is one. */
    static List<Declared> list(Cursor cursor) {
        if (!cursor.accept("(")) {
            return List.of();
        }
        List<Declared> columns = cursor.commaSeparated(() -> new Declared(
                cursor.identifier(),
                cursor.at(",") || cursor.at(")") || cursor.at("COMMENT") ? null : Types.read(cursor),
                cursor.accept("COMMENT") ? cursor.string() : null));
        cursor.expect(")");
        return columns;
    }

    /** Compiles the query and returns the object's columns. */
    static List<TableColumn> apply(Request request, List<Declared> declared, String query, QueryContext context) {
        Cursor start = new Cursor(query);
        if (!start.at("SELECT") && !start.at("WITH") && !start.at("(")) {
            throw start.unexpected();
        }
        List<Column> found =
                request.onEngine(engine -> engine.describe(query, context)).columns();
        if (!declared.isEmpty() && declared.size() != found.size()) {
            throw SqlError.compilation(2026, "42601", "Invalid column definition list");
        }
        List<TableColumn> columns = new ArrayList<>();
        for (Column column : found) {
            Declared own = declared.isEmpty() ? new Declared(column.name(), null, null) : declared.get(columns.size());
            if (columns.stream().anyMatch(earlier -> earlier.name().equals(own.name))) {
                throw SqlError.compilation(2025, "42S21", "duplicate column name '" + own.name + "'");
            }
            columns.add(new TableColumn(
                    own.name, Objects.requireNonNullElse(own.type, column.type()), true, null, own.comment));
        }
        return columns;
    }
}
