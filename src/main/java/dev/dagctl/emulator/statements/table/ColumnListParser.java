package dev.dagctl.emulator.statements.table;

import dev.dagctl.emulator.catalog.TableKey;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.ReservedWords;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Parses the columns and keys that CREATE TABLE or ADD COLUMN declares, and collects them. */
final class ColumnListParser {
    private final StatementRequest request;
    private final Consumer<String> policyAndTags;
    private final List<TableColumn> columns = new ArrayList<>();
    private final List<DeclaredKey> keys = new ArrayList<>();

    /** The callback is given a column's name, and parses its masking policy and tags. */
    ColumnListParser(StatementRequest request, Consumer<String> policyAndTags) {
        this.request = request;
        this.policyAndTags = policyAndTags;
    }

    List<TableColumn> columns() {
        return List.copyOf(columns);
    }

    List<DeclaredKey> keys() {
        return List.copyOf(keys);
    }

    void parseList() {
        SqlCursor cursor = request.cursor();
        cursor.expect("(");
        do {
            ReservedWords.rejectUnsupported(cursor, "CHECK");
            if (DeclaredKey.isNext(cursor)) {
                keys.add(DeclaredKey.parse(request, null));
            } else {
                parseColumn();
            }
        } while (cursor.accept(","));
        if (columns.isEmpty()) {
            throw cursor.unexpected();
        }
        cursor.expect(")");
    }

    /** Parses one column. Documented: an inline primary key makes it NOT NULL. */
    TableColumn parseColumn() {
        int earlier = keys.size();
        TableColumn parsed =
                FragmentParser.columnDefinition(request.cursor(), request.timestampMapping(), this::parseOptions);
        boolean primary =
                keys.stream().skip(earlier).anyMatch(declared -> declared.key().kind() == TableKey.Kind.PRIMARY);
        TableColumn column =
                ColumnDefaults.withSequenceResolved(request, parsed.withNullable(parsed.nullable() && !primary));
        columns.add(column);
        return column;
    }

    private void parseOptions(String column) {
        SqlCursor cursor = request.cursor();
        for (int before = -1; before != cursor.mark(); ) {
            before = cursor.mark();
            policyAndTags.accept(column);
            if (DeclaredKey.isNext(cursor) || cursor.at("REFERENCES")) {
                keys.add(DeclaredKey.parse(request, column));
            }
        }
    }
}
