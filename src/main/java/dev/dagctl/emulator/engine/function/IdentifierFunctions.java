package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.result.ColumnType;

/** Functions for UUIDs, URLs and IP addresses. */
final class IdentifierFunctions {
    private static final ColumnType UUID = ColumnType.text(36);

    private IdentifierFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("UUID_STRING", 0, 0, call -> new TypedSql("CAST(uuid() AS VARCHAR)", UUID, null, true));
        registry.add(
                "UUID_STRING",
                UUID,
                "CASE WHEN #0 || #1 IS NOT NULL THEN coalesce(" + ComputedFunction.NAMED_UUID.call("#0", "#1") + ", "
                        + ValueError.NOT_A_UUID.raise(UUID, "#0") + ") END",
                TEXT,
                TEXT);
        registry.add(
                "PARSE_URL",
                1,
                2,
                call -> parsed(
                        TypedSql.of(TEXT, ComputedFunction.PARSE_URL.call("#0"), call.text(0)),
                        call.constantInteger(1, 0),
                        ValueError.NOT_A_URL));
        registry.add(
                "PARSE_IP",
                2,
                3,
                call -> parsed(
                        TypedSql.of(TEXT, ComputedFunction.PARSE_IP.call("#0", "#1"), call.text(0), call.text(1)),
                        call.constantInteger(2, 0),
                        ValueError.NOT_AN_IP_ADDRESS));
    }

    /** An object that reports an error is returned in permissive mode, and otherwise raised. */
    private static TypedSql parsed(TypedSql json, int permissive, ValueError error) {
        String checked = "CASE WHEN starts_with(#0, '{\"error\"') THEN "
                + error.raise(TEXT, "json_extract_string(#0, '$.error')") + " ELSE #0 END";
        return TypedSql.of(ColumnType.OBJECT, "CAST(" + (permissive == 1 ? "#0" : checked) + " AS JSON)", json);
    }
}
