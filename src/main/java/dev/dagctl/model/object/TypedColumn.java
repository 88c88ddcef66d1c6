package dev.dagctl.model.object;

import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.util.List;

/**
 * A column of a table or view. Its type is normalized, so that a query's result column equals the table column that is
 * created from it.
 */
public record TypedColumn(Identifier name, DataType type) {
    private static final long DEFAULT_VARCHAR_LENGTH = 16_777_216;
    private static final long DEFAULT_BINARY_LENGTH = 8_388_608;

    public TypedColumn {
        type = switch (type.base()) {
            case "NUMBER" -> type;
            case "VARCHAR" -> withStoredLength(type, DEFAULT_VARCHAR_LENGTH);
            case "BINARY" -> withStoredLength(type, DEFAULT_BINARY_LENGTH);
            // The driver and the SQL API report different parameters for the other types.
            default -> new DataType(type.base(), "");
        };
    }

    public static TypedColumn of(ResultColumn described) {
        String type = switch (described.type()) {
            case "NUMBER" -> "NUMBER(%s,%s)".formatted(described.precision(), described.scale());
            case "VARCHAR", "BINARY" -> "%s(%s)".formatted(described.type(), described.precision());
            default -> described.type();
        };
        return new TypedColumn(new Identifier(described.name()), DataType.parse(type));
    }

    /**
     * Returns a query for one row of typed NULLs with these columns. Their types must be {@linkplain DataType#isKnown
     * known}.
     */
    public static Sql rowOfNulls(List<TypedColumn> columns) {
        return Sql.of(
                "SELECT %s",
                Sql.join(
                        ", ",
                        columns.stream()
                                .map(column -> Sql.of("%s AS %s", column.type.typedNull(), Sql.name(column.name)))
                                .toList()));
    }

    /** Returns the columns as CREATE TABLE lists them, in parentheses. */
    public static Sql definitions(List<TypedColumn> columns) {
        return Sql.of(
                "(%s)",
                Sql.join(
                        ", ",
                        columns.stream()
                                .map(column -> Sql.of("%s %s", Sql.name(column.name), column.type.sql()))
                                .toList()));
    }

    /**
     * Snowflake describes a bare NULL with length 0, and an expression can exceed the default length. A table stores
     * both as unlimited.
     */
    private static DataType withStoredLength(DataType type, long longest) {
        long length = type.parameters().matches("\\d{1,18}") ? Long.parseLong(type.parameters()) : 0;
        return length == 0 || length >= longest ? new DataType(type.base(), "") : type;
    }
}
