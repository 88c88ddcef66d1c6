package dev.dagctl.emulator.engine.types;

import static dev.dagctl.emulator.result.ColumnType.VARIANT;

import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.engine.variant.VariantText;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.ColumnType.Kind;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Converts values to and from variants, which DuckDB holds in the stored form of {@link VariantText}. */
public final class VariantConverter {
    private static final String UNDEFINED = "CAST('" + VariantText.UNDEFINED + "' AS JSON)";

    private VariantConverter() {}

    /** Calls an operation that runs in Java, and reads its result as the given type. */
    public static TypedSql call(ColumnType type, VariantOperation operation, TypedSql... arguments) {
        return call(type, operation, List.of(arguments));
    }

    public static TypedSql call(ColumnType type, VariantOperation operation, List<TypedSql> arguments) {
        String texts = IntStream.range(0, arguments.size())
                .mapToObj(index -> "CAST(#" + index + " AS VARCHAR)")
                .collect(Collectors.joining(", "));
        return TypedSql.of(
                type, "CAST(%s AS %s)".formatted(operation.call(texts), DuckTypeMapping.duckType(type)), arguments);
    }

    /** Converts a variant to an element of an array, in which SQL's NULL is kept apart from JSON's. */
    public static TypedSql toElement(TypedSql variant) {
        return TypedSql.of(VARIANT, "coalesce(#0, " + UNDEFINED + ")", variant);
    }

    public static TypedSql fromElement(TypedSql element) {
        return call(VARIANT, VariantOperation.FROM_ELEMENT, element);
    }

    /** Converts a scalar to a variant that remembers its type. */
    static TypedSql toVariant(TypedSql source, TypeConverter converter) {
        String timestamp = "YYYY-MM-DD HH24:MI:SS.FF6";
        return switch (source.kind()) {
            case VARIANT, OBJECT, ARRAY -> source.withType(VARIANT);
            case FIXED ->
                source.type().scale() == 0
                        ? TypedSql.of(VARIANT, "CAST(CAST(#0 AS VARCHAR) AS JSON)", source)
                        : call(VARIANT, VariantOperation.FROM_DECIMAL, source);
            case REAL -> call(VARIANT, VariantOperation.FROM_DOUBLE, source);
            case BOOLEAN -> TypedSql.of(VARIANT, "to_json(#0)", source);
            case TEXT ->
                TypedSql.of(
                        VARIANT,
                        "to_json(regexp_replace(#0, '^%s', '%s%1$s'))"
                                .formatted(VariantText.MARK, VariantText.tag(Kind.TEXT)),
                        source);
            case BINARY -> tagged(Kind.BINARY, TypedSql.of(ColumnType.TEXT, "hex(#0)", source));
            case DATE -> tagged(Kind.DATE, TypedSql.of(ColumnType.TEXT, "CAST(#0 AS VARCHAR)", source));
            case TIME -> tagged(Kind.TIME, DateTimeFormats.format(source, "HH24:MI:SS.FF6", converter.zones()));
            case TIMESTAMP_NTZ -> tagged(source.kind(), DateTimeFormats.format(source, timestamp, converter.zones()));
            case TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                tagged(source.kind(), DateTimeFormats.format(source, timestamp + " TZHTZM", converter.zones()));
        };
    }

    private static TypedSql tagged(Kind kind, TypedSql text) {
        return TypedSql.of(VARIANT, "to_json('" + VariantText.tag(kind) + "' || #0)", text);
    }

    /** Converts a variant. JSON's null becomes SQL's NULL, and text keeps any length. */
    static TypedSql fromVariant(TypedSql source, ColumnType target, TypeConverter converter) {
        return switch (target.kind()) {
            case VARIANT -> source.withType(target);
            case ARRAY ->
                source.kind() == Kind.ARRAY ? source.withType(target) : call(target, VariantOperation.TO_ARRAY, source);
            case OBJECT -> call(target, VariantOperation.TO_OBJECT, source);
            case TEXT -> call(ColumnType.TEXT, VariantOperation.TO_TEXT, source);
            case FIXED ->
                call(
                        target,
                        VariantOperation.TO_DECIMAL,
                        source,
                        TypedSql.integer(target.precision()),
                        TypedSql.integer(target.scale()));
            case REAL -> call(target, VariantOperation.TO_DOUBLE, source);
            case BOOLEAN, BINARY -> parsed(call(ColumnType.TEXT, VariantOperation.TO_TEXT, source), target, converter);
            case DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                parsed(
                        call(
                                ColumnType.TEXT,
                                VariantOperation.TO_DATE_TIME_TEXT,
                                source,
                                TypedSql.text(target.kind().name()),
                                converter.zones().zoneName()),
                        target,
                        converter);
        };
    }

    /** Casts a variant's text. The cast reads its operand many times, so a lambda extracts the text only once. */
    private static TypedSql parsed(TypedSql text, ColumnType target, TypeConverter converter) {
        TypedSql content = TypedSql.of(ColumnType.TEXT, "content");
        TypedSql inSessionFormat = converter.tryCast(content, target);
        // A date or binary value inside a variant is stored in the default format, whatever the session's is.
        TypedSql inDefaultFormat = new TypeConverter(
                        converter.zones(), converter.parameters().withDefaultInputFormats())
                .tryCast(content, target);
        String failure = ValueError.VARIANT_CAST.raise(target, "'\"' || content || '\" to " + target.kind() + "'");
        return TypedSql.of(
                target,
                "list_transform([#0], lambda content: CASE WHEN content IS NOT NULL THEN coalesce(#1, " + failure
                        + ") END)[1]",
                text,
                inSessionFormat.equals(inDefaultFormat)
                        ? inSessionFormat
                        : TypedSql.of(target, "coalesce(#0, #1)", inDefaultFormat, inSessionFormat));
    }
}
