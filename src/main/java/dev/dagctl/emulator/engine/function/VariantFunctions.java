package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.OBJECT;
import static dev.dagctl.emulator.result.ColumnType.TEXT;
import static dev.dagctl.emulator.result.ColumnType.VARIANT;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.engine.variant.VariantPath;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.ColumnType.Kind;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.util.List;
import java.util.Locale;

/** Functions that parse and print variants, look values up in them, and test their types. */
public final class VariantFunctions {
    private VariantFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("PARSE_JSON TRY_PARSE_JSON", 1, 2, VariantFunctions::parse);
        registry.add("CHECK_JSON", 1, 1, call -> operation(call, TEXT, call.text(0)));
        registry.add("TO_JSON TYPEOF", 1, 1, call -> operation(call, TEXT, variant(call, 0)));
        registry.add("PARSE_URL", 1, 2, call -> operation(call, VARIANT, call.text(0), flag(call, 1)));
        registry.add("PARSE_IP", 2, 3, call -> operation(call, VARIANT, call.text(0), call.text(1), flag(call, 2)));
        registry.add("GET", 2, 2, VariantFunctions::get);
        registry.add("GET_IGNORE_CASE", 2, 2, call -> operation(call, VARIANT, container(call, 0), call.text(1)));
        registry.add("GET_PATH", 2, 2, call -> path(container(call, 0), call.text(1)));
        registry.add("JSON_EXTRACT_PATH_TEXT", 2, 2, VariantFunctions::extractText);
        registry.add("STRIP_NULL_VALUE", 1, 1, call -> withoutJsonNull(variant(call, 0)));
        registry.add("IS_NULL_VALUE", 1, 1, call -> hasType(call, "NULL_VALUE"));
        addTypeTests(registry, "INTEGER", ColumnType.INTEGER, "INTEGER");
        addTypeTests(registry, "DOUBLE REAL", ColumnType.REAL, "INTEGER DECIMAL DOUBLE");
        addTypeTests(registry, "CHAR VARCHAR", TEXT, "VARCHAR");
        for (ColumnType type : List.of(
                BOOLEAN,
                ColumnType.ARRAY,
                OBJECT,
                ColumnType.BINARY,
                ColumnType.DATE,
                ColumnType.TIME,
                ColumnType.TIMESTAMP_NTZ,
                ColumnType.TIMESTAMP_LTZ,
                ColumnType.TIMESTAMP_TZ)) {
            addTypeTests(registry, type.kind().name(), type, type.kind().name());
        }
        registry.add("IS_DATE_VALUE", 1, 1, call -> hasType(call, "DATE"));
        registry.add("IS_DECIMAL", 1, 1, call -> hasType(call, "INTEGER DECIMAL"));
        registry.add("AS_DECIMAL AS_NUMBER", 1, 3, call -> {
            String number = "NUMBER(" + call.constantInteger(1, ColumnType.MAX_PRECISION) + ","
                    + call.constantInteger(2, 0) + ")";
            return castIfType(call, DataTypeParser.read(new SqlCursor(number)), "INTEGER DECIMAL");
        });
        registry.add(
                "MAP_CAT MAP_CONTAINS_KEY MAP_DELETE MAP_ENTRIES MAP_INSERT MAP_KEYS MAP_PICK MAP_SIZE"
                        + " PARSE_XML CHECK_XML TO_XML XMLGET",
                0,
                BuiltinFunctions.ANY_NUMBER,
                call -> {
                    throw SqlError.unsupported(call.name());
                });
    }

    /** Extracts the value at a path such as {@code a.b[0]}. */
    public static TypedSql path(TypedSql variant, TypedSql path) {
        if (path.literal() == null || path.literal().content() == null) {
            return VariantConverter.call(VARIANT, VariantOperation.GET_PATH, variant, path);
        }
        TypedSql value = variant;
        for (VariantPath.Step step : VariantPath.parse(path.constantText("a path"))) {
            value = step.isIndex()
                    ? element(value, TypedSql.integer(Long.parseLong(step.text())))
                    : member(value, step.text());
        }
        return value;
    }

    /** Whether the argument is a variant, an object, an array or NULL. */
    public static boolean isContainer(TypedSql argument) {
        return argument.isSemiStructured() || argument.isUntyped();
    }

    static TypedSql withoutJsonNull(TypedSql variant) {
        return TypedSql.of(VARIANT, "CASE WHEN json_type(#0) <> 'NULL' THEN #0 END", variant);
    }

    /** Calls the operation that has the function's name. */
    static TypedSql operation(FunctionCall call, ColumnType result, TypedSql... arguments) {
        return VariantConverter.call(result, VariantOperation.valueOf(call.name()), arguments);
    }

    /** Returns an argument as a variant. Snowflake converts numbers and booleans, but not text, binary or dates. */
    static TypedSql variant(FunctionCall call, int index) {
        Kind kind = call.argument(index).kind();
        return kind == Kind.FIXED || kind == Kind.REAL || kind == Kind.BOOLEAN
                ? call.argument(index, VARIANT)
                : container(call, index);
    }

    /** Returns an argument that must be semi-structured already. */
    static TypedSql container(FunctionCall call, int index) {
        if (!isContainer(call.argument(index))) {
            throw call.invalidArgumentTypes();
        }
        return call.argument(index, VARIANT);
    }

    private static void addTypeTests(BuiltinFunctions registry, String names, ColumnType result, String types) {
        registry.add("IS_" + names.replace(" ", " IS_"), 1, 1, call -> hasType(call, types));
        registry.add("AS_" + names.replace(" ", " AS_"), 1, 1, call -> castIfType(call, result, types));
    }

    /** Tests for one of the space-separated names that TYPEOF gives. */
    private static TypedSql hasType(FunctionCall call, String types) {
        return TypedSql.of(
                BOOLEAN,
                "#0 IN ('" + types.replace(" ", "', '") + "')",
                VariantConverter.call(TEXT, VariantOperation.TYPEOF, variant(call, 0)));
    }

    private static TypedSql castIfType(FunctionCall call, ColumnType result, String types) {
        return call.converter()
                .cast(TypedSql.of(VARIANT, "CASE WHEN #0 THEN #1 END", hasType(call, types), variant(call, 0)), result);
    }

    private static TypedSql flag(FunctionCall call, int index) {
        return index < call.argumentCount() ? call.argument(index, BOOLEAN) : TypedSql.of(SqlValue.bool(false));
    }

    private static TypedSql parse(FunctionCall call) {
        String mode = call.argumentCount() == 1 ? "s" : call.constantText(1).toLowerCase(Locale.ROOT);
        if (!mode.equals("s") && !mode.equals("d")) {
            throw SqlError.unsupported(call.name() + " with a parameter other than 'd' and 's'");
        }
        return operation(
                call,
                VARIANT,
                call.converter().cast(call.argument(0), TEXT),
                TypedSql.of(SqlValue.bool(mode.equals("d"))));
    }

    private static TypedSql extractText(FunctionCall call) {
        TypedSql document = VariantConverter.call(
                VARIANT, VariantOperation.PARSE_JSON, call.converter().cast(call.argument(0), TEXT));
        return call.converter().cast(path(document, call.text(1)), TEXT);
    }

    private static TypedSql get(FunctionCall call) {
        TypedSql variant = container(call, 0);
        TypedSql key = call.argument(1);
        if (key.kind() == Kind.FIXED) {
            return element(variant, call.argument(1, COUNT));
        }
        if (key.kind() != Kind.TEXT && key.kind() != Kind.VARIANT) {
            throw SqlError.unsupported("a key of type " + key.type().sql());
        }
        return key.kind() == Kind.TEXT && key.literal() != null && key.literal().content() instanceof String name
                ? member(variant, name)
                : operation(call, VARIANT, variant, call.argument(1, VARIANT));
    }

    private static TypedSql element(TypedSql variant, TypedSql index) {
        String checked = "CASE WHEN #1 < 0 THEN " + ValueError.NEGATIVE_INDEX.raise(COUNT, "#1") + " ELSE #1 END";
        return VariantConverter.fromElement(
                TypedSql.of(VARIANT, "json_extract(#0, '$[' || " + checked + " || ']')", variant, index));
    }

    /** DuckDB finds a constant key much faster than Java. Its pointer would take a key of digits for an index. */
    private static TypedSql member(TypedSql variant, String key) {
        return TypedSql.of(
                VARIANT,
                key.matches("\\d+")
                        ? "CASE WHEN json_type(#0) = 'OBJECT' THEN json_extract(#0, #1) END"
                        : "json_extract(#0, #1)",
                variant,
                TypedSql.text(VariantPath.pointer(key)));
    }
}
