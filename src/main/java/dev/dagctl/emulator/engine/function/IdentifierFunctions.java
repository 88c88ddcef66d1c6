package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.result.ColumnType;

/** Functions for UUIDs. */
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
    }
}
