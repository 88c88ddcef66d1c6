package dev.dagctl.emulator.statements.table;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectAttachment;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.ReservedWords;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.governance.ObjectAttachments;
import dev.dagctl.emulator.statements.stream.TableRewriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Runs one ALTER TABLE of columns or keys, all of it or none. The rules are documented. Error texts come from third-party
 * recordings where there are any.
 */
public final class TableAlteration {
    private final StatementRequest request;
    private final SqlCursor cursor;
    private final CatalogEntry table;
    private final StoredTable old;
    private final List<TableColumn> columns;

    /** What else changes in the table's entry, applied once it has its new columns. */
    private Function<CatalogEntry, CatalogEntry> entryChange = Function.identity();

    /** Whether the stored rows fit the new columns as they are. */
    private boolean keepsRows = true;

    private TableAlteration(StatementRequest request, CatalogEntry table) {
        this.request = request;
        this.cursor = request.cursor();
        this.table = request.access().require(table);
        this.old = table.table().stored();
        this.columns = new ArrayList<>(old.columns());
    }

    public static boolean isNext(SqlCursor cursor) {
        return cursor.at("ADD")
                || cursor.at("ALTER")
                || cursor.at("MODIFY")
                || (cursor.at("RENAME") && !cursor.at("RENAME", "TO"))
                || (cursor.at("DROP") && !cursor.at("DROP", "CLUSTERING"));
    }

    public static void run(StatementRequest request, CatalogEntry table) {
        TableAlteration alteration = new TableAlteration(request, table);
        if (TableKeys.isActionNext(request.cursor())) {
            alteration.alterKeys();
        } else {
            alteration.alterColumns();
        }
    }

    /** Runs what follows COMMENT ON COLUMN. */
    public static void comment(StatementRequest request, boolean ifExists) {
        SqlCursor cursor = request.cursor();
        List<String> parts = new ArrayList<>(List.of(cursor.identifier()));
        cursor.expect(".");
        do {
            parts.add(cursor.identifier());
        } while (cursor.accept("."));
        String column = parts.remove(parts.size() - 1);
        cursor.expect("IS");
        String text = cursor.string();
        request.findTarget(request.scope().key(CatalogKind.TABLE, new QualifiedName(parts)), ifExists)
                .ifPresent(table -> {
                    TableAlteration alteration = new TableAlteration(request, table);
                    alteration.change(column, was -> was.withComment(text));
                    alteration.save();
                });
    }

    private void alterKeys() {
        request.catalog().atomically(() -> {
            CatalogEntry changed = TableKeys.alter(
                    request, request.access().require(request.catalog().get(table.key())));
            cursor.expectEnd();
            request.catalog().put(changed);
        });
    }

    private void alterColumns() {
        ReservedWords.rejectUnsupported(
                cursor,
                "ADD SEARCH OPTIMIZATION",
                "DROP SEARCH OPTIMIZATION",
                "ADD DATA METRIC",
                "DROP DATA METRIC",
                "ADD CHECK");
        if (cursor.accept("ADD")) {
            do {
                addColumn();
            } while (cursor.accept(","));
        } else if (cursor.accept("DROP")) {
            cursor.accept("COLUMN");
            boolean ifExists = cursor.accept("IF", "EXISTS");
            do {
                cursor.accept("COLUMN");
                dropColumn(cursor.identifier(), ifExists);
            } while (cursor.accept(","));
        } else if (cursor.accept("RENAME")) {
            renameColumn();
        } else {
            cursor.next();
            boolean enclosed = cursor.accept("(");
            do {
                cursor.accept("COLUMN");
                change(cursor.identifier(), this::parseColumnChange);
            } while (cursor.accept(","));
            if (enclosed) {
                cursor.expect(")");
            }
        }
        save();
    }

    private void save() {
        cursor.expectEnd();
        if (columns.isEmpty()) {
            throw SqlErrors.compilationError("cannot drop the last column of table %s", table.key());
        }
        TableRewriter.changeColumns(request, table, columns, old.tracked(), keepsRows, entryChange::apply);
    }

    private void addColumn() {
        cursor.accept("COLUMN");
        boolean ifNew = cursor.accept("IF", "NOT", "EXISTS");
        List<ObjectAttachment> attachments = new ArrayList<>();
        ColumnListParser parser = new ColumnListParser(
                request, name -> attachments.addAll(ObjectAttachments.parseColumnOptions(request, name)));
        TableColumn column = parser.parseColumn();
        String expression = column.defaultValue();
        if (ifNew && (expression != null || !parser.keys().isEmpty())) {
            throw SqlErrors.compilationError(
                    "IF NOT EXISTS cannot be used for a column with a default, an identity or a key.");
        }
        if (old.columnNames().contains(column.name())) {
            if (ifNew) {
                return;
            }
            throw SqlError.compilation(1430, "42601", "column '" + column.name() + "' already exists");
        }
        boolean identity = AutoIncrement.of(column).isPresent();
        if (expression != null && !identity && !ColumnDefaults.isLiteral(expression)) {
            throw SqlError.compilation(2263, "22000", "Invalid column default expression [" + expression + "]");
        }
        if (identity && hasRows()) {
            throw SqlErrors.compilationError(
                    "Cannot add column '%s' with non-constant default to non-empty table '%s'.",
                    column.name(), table.name());
        }
        if (!column.nullable() && (expression == null || new SqlCursor(expression).at("NULL")) && hasRows()) {
            throw SqlErrors.compilationError(
                    "Non-nullable column '%s' cannot be added to non-empty table '%s' unless it has a non-null default value.",
                    column.name(), table.name());
        }
        columns.add(column.asAddedLater());
        keepsRows = false;
        attachments.forEach(attachment -> entryChange = entryChange.andThen(entry -> entry.withAttachment(attachment)));
        entryChange = entryChange.andThen(entry -> TableKeys.withAdded(request, entry, parser.keys()));
    }

    private void dropColumn(String name, boolean ifExists) {
        if (ifExists && !old.columnNames().contains(name)) {
            return;
        }
        columns.remove(old.column(name));
        TableRules.requireUnused(table, name, "drop");
        keepsRows = false;
        entryChange = entryChange.andThen(entry -> TableKeys.withoutColumn(request.catalog(), entry, name));
    }

    private void renameColumn() {
        cursor.expect("COLUMN");
        String from = cursor.identifier();
        cursor.expect("TO");
        String to = ReservedWords.name(cursor);
        change(from, column -> column.withName(to));
        TableRules.requireUnused(table, from, "rename");
        entryChange = entry -> TableKeys.withKeys(
                        entry,
                        entry.table().keys().stream()
                                .map(key -> key.withColumnRenamed(from, to))
                                .toList())
                .withAttachments(entry.attachments().stream()
                        .map(attachment -> attachment.withColumnRenamed(from, to))
                        .toList());
    }

    private void change(String name, UnaryOperator<TableColumn> change) {
        int index = old.columns().indexOf(old.column(name));
        columns.set(index, change.apply(columns.get(index)));
    }

    private TableColumn parseColumnChange(TableColumn column) {
        if (cursor.accept("COMMENT")) {
            return column.withComment(cursor.string());
        }
        if (cursor.accept("UNSET", "COMMENT")) {
            return column.withComment(null);
        }
        if (cursor.accept("DROP", "NOT", "NULL")) {
            return column.withNullable(true);
        }
        if (cursor.accept("SET", "NOT", "NULL") || cursor.accept("NOT", "NULL")) {
            return withNotNull(column);
        }
        if (cursor.accept("DROP", "DEFAULT")) {
            if (column.addedWithDefault()) {
                throw SqlErrors.compilationError(
                        "Dropping default value is not allowed for column '%s' because the column was added after table was created.",
                        column.name());
            }
            return column.withDefault(null, null);
        }
        if (cursor.accept("SET", "DEFAULT")) {
            TableColumn changed = ColumnDefaults.withSequenceResolved(
                    request, column.withDefault(FragmentParser.expression(cursor), null));
            if (column.sequenceId() == null || changed.sequenceId() == null) {
                throw new SqlError(2, "0A000", "Unsupported feature 'Alter Column Set Default'.");
            }
            return changed;
        }
        if (!cursor.accept("SET", "DATA", "TYPE")
                && !cursor.accept("TYPE")
                && (cursor.at("SET") || cursor.at("UNSET"))) {
            throw request.unsupported();
        }
        ColumnType type = DataTypeParser.read(cursor, request.timestampMapping());
        return withType(
                column,
                column.withType(type)
                        .withCollation(cursor.accept("COLLATE") ? FragmentParser.collation(cursor) : null));
    }

    private TableColumn withNotNull(TableColumn column) {
        if (column.nullable() && DuckTypeMapping.isJson(column.type()) && hasRows()) {
            throw SqlErrors.compilationError(
                    "Semi-structured column '%s' cannot be set to NOT NULL in non-empty table '%s'.",
                    column.name(), table.name());
        }
        if (request.account().engine().hasNulls(old, column.name())) {
            throw SqlErrors.compilationError(
                    "Column '%s' contains null values. Not null constraint cannot be added.", column.name());
        }
        return column.withNullable(false);
    }

    private TableColumn withType(TableColumn from, TableColumn to) {
        ColumnType was = from.type();
        ColumnType type = to.type();
        String refusal = "cannot change column " + from.name() + " from type " + from.typeSql() + " to " + to.typeSql();
        if (was.kind() != type.kind()
                || (!was.equals(type) && type.kind() != ColumnType.Kind.TEXT && type.kind() != ColumnType.Kind.FIXED)) {
            throw SqlError.compilation(2108, "22000", refusal);
        }
        if (!Objects.equals(from.collation(), to.collation())) {
            throw SqlErrors.compilationError("%s because they have incompatible collations.", refusal);
        }
        if (type.length() < was.length()) {
            throw SqlErrors.compilationError(
                    "%s because reducing the byte-length of a varchar is not supported.", refusal);
        }
        if (type.scale() != was.scale()) {
            throw SqlErrors.compilationError("%s because changing the scale of a number is not supported.", refusal);
        }
        // Converting the rows also refuses a precision that is too small for one of them.
        keepsRows &= type.precision() == was.precision();
        return to;
    }

    private boolean hasRows() {
        return request.account().engine().rowCount(old) > 0;
    }
}
