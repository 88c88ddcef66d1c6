package dev.dagctl.definition.write;

import dev.dagctl.kinds.ColumnDefault;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKeys;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes a plain table's {@code columns}, {@code primary_key} and {@code unique}. Each column gets the short form. */
final class TableStructureWriter {
    private TableStructureWriter() {}

    /** Replaces the values of these keys, if the object is a plain table. */
    static void addTo(Map<String, Object> body, ObjectSpec table) {
        if (!TableKind.isTable(table.id())) {
            return;
        }
        Map<String, String> columns = new LinkedHashMap<>();
        for (TableColumn column : TableColumns.of(table)) {
            TableColumn portable =
                    column.withDefault(column.defaultValue().map(value -> unqualified(value, table.name())));
            columns.put(column.name().asWritten(), portable.definition().toString());
        }
        body.put(TableColumns.KEY, columns);
        TableKeys.PRIMARY.of(table).forEach(key -> body.put(TableKeys.PRIMARY.key(), names(key)));
        body.computeIfPresent(
                TableKeys.UNIQUE.key(),
                (key, text) -> TableKeys.UNIQUE.of(table).stream()
                        .map(TableStructureWriter::names)
                        .toList());
    }

    private static Object names(List<Identifier> key) {
        List<String> names = key.stream().map(Identifier::asWritten).toList();
        return names.size() == 1 ? names.get(0) : names;
    }

    /**
     * Removes the table's own schema from a sequence, so that the default fits other environments, and the table's
     * name, which Snowflake puts before each column that a default uses.
     */
    private static ColumnDefault unqualified(ColumnDefault value, QualifiedName table) {
        if (value.isSequence()) {
            return new ColumnDefault(value.text()
                    .replaceFirst("^" + Pattern.quote(Sql.name(table.schema()) + "."), ""));
        }
        TokenList tokens = new TokenList(value.text());
        StringBuilder text = new StringBuilder(value.text());
        for (int index = tokens.size() - 1; index >= 0; index--) {
            Token token = tokens.get(index);
            boolean qualifiesColumn = !tokens.is(index - 1, ".")
                    && tokens.is(index + 1, ".")
                    && !tokens.isAny(index + 3, Set.of(".", "("));
            if (qualifiesColumn && token.isName() && token.identifier().equals(table.name())) {
                text.delete(token.start(), tokens.get(index + 1).end());
            }
        }
        return new ColumnDefault(text.toString());
    }
}
