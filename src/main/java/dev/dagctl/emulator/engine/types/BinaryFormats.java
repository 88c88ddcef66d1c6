package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.Locale;

/** Converts between text and bytes in the formats HEX, BASE64 and UTF-8. */
public final class BinaryFormats {
    private BinaryFormats() {}

    public static TypedSql parse(TypedSql text, String format, boolean orNull) {
        return switch (format.toUpperCase(Locale.ROOT)) {
            case "HEX" ->
                ValueError.NOT_HEX.convertOrRaise(
                        orNull,
                        ColumnType.BINARY,
                        "CASE WHEN regexp_full_match(#0, '([[:xdigit:]]{2})*') THEN unhex(#0) END",
                        text);
            case "BASE64" ->
                ValueError.NOT_BASE64.convertOrRaise(
                        orNull,
                        ColumnType.BINARY,
                        "CASE WHEN regexp_full_match(#0, '([[:alnum:]+/]{4})*([[:alnum:]+/]{2}(==)?|[[:alnum:]+/]{3}=?)?')"
                                + " THEN from_base64(rpad(#0, CAST((length(#0) + 3) // 4 * 4 AS INTEGER), '=')) END",
                        TypedSql.of(ColumnType.TEXT, "translate(#0, chr(10) || chr(13), '')", text));
            case "UTF-8", "UTF8" -> TypedSql.of(ColumnType.BINARY, "encode(#0)", text);
            default -> throw unknown(format);
        };
    }

    public static TypedSql format(TypedSql bytes, String format, boolean orNull) {
        return switch (format.toUpperCase(Locale.ROOT)) {
            case "HEX" -> TypedSql.of(ColumnType.TEXT, "hex(#0)", bytes);
            case "BASE64" -> TypedSql.of(ColumnType.TEXT, "base64(#0)", bytes);
            case "UTF-8", "UTF8" ->
                // Replacing invalid bytes changes the value, which is how they are found without an error.
                ValueError.NOT_UTF8.convertOrRaise(
                        orNull,
                        ColumnType.TEXT,
                        "CASE WHEN encode(decode(#0, 'replace')) = #0 THEN decode(#0, 'replace') END",
                        bytes);
            default -> throw unknown(format);
        };
    }

    private static SqlError unknown(String format) {
        return SqlError.compilation(1007, "22023", "Invalid binary format string '" + format + "'");
    }
}
