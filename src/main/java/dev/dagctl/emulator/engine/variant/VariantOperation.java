package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.computed.JavaFunction;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operations on variants that run in Java. */
public enum VariantOperation implements JavaFunction {
    PARSE_JSON,
    TRY_PARSE_JSON,
    CHECK_JSON,
    TO_JSON,
    TYPEOF,
    SORT_KEY,
    FROM_DECIMAL,
    FROM_DOUBLE,
    FROM_ELEMENT,
    TO_ARRAY,
    TO_OBJECT,
    REQUIRE_ARRAY,
    TO_TEXT,
    TO_DECIMAL,
    TO_DOUBLE,
    TO_DATE_TIME_TEXT,
    GET,
    GET_PATH,
    GET_IGNORE_CASE,
    OBJECT_INSERT,
    OBJECT_DELETE,
    OBJECT_PICK,
    OBJECT_KEYS,
    ARRAYS_TO_OBJECT,
    ARRAY_APPEND,
    ARRAY_PREPEND,
    ARRAY_CAT,
    ARRAY_COMPACT,
    ARRAY_DISTINCT,
    ARRAY_REVERSE,
    ARRAY_INSERT,
    ARRAY_REPEAT,
    ARRAY_REMOVE,
    ARRAY_REMOVE_AT,
    ARRAY_SLICE,
    ARRAY_POSITION,
    ARRAY_CONTAINS,
    ARRAYS_OVERLAP,
    ARRAY_INTERSECTION,
    ARRAY_EXCEPT,
    ARRAY_UNION_AGG,
    ARRAY_FLATTEN,
    ARRAY_SORT,
    ARRAY_MIN,
    ARRAY_MAX,
    ARRAY_TO_STRING,
    ARRAYS_ZIP,
    FLATTEN,
    PARSE_URL,
    PARSE_IP;

    /** Computes one row. A variant is returned in its stored form, and any other result as text. */
    @Override
    public @Nullable String apply(List<@Nullable String> arguments) {
        try {
            Object result = compute(new CallArguments(this, arguments));
            if (result == null || result == VariantValue.Keyword.UNDEFINED) {
                return null;
            }
            return result instanceof VariantValue value ? VariantText.stored(value) : result.toString();
        } catch (CallArguments.NullArgument missing) {
            return null;
        }
    }

    private @Nullable Object compute(CallArguments call) {
        return switch (this) {
            case PARSE_JSON -> ScalarOperations.parse(call);
            case TRY_PARSE_JSON -> ScalarOperations.tryParse(call);
            case CHECK_JSON -> ScalarOperations.check(call);
            case TO_JSON -> VariantText.compact(call.value(0));
            case TYPEOF -> ScalarOperations.typeOf(call);
            case SORT_KEY -> VariantOrder.key(call.value(0));
            case FROM_DECIMAL -> new VariantValue.DecimalValue(new BigDecimal(call.text(0)));
            case FROM_DOUBLE -> ScalarOperations.fromDouble(call);
            case FROM_ELEMENT -> call.text(0).equals(VariantText.UNDEFINED) ? null : call.text(0);
            case TO_ARRAY -> ScalarOperations.toArray(call);
            case TO_OBJECT -> call.text(0).startsWith("{") ? call.text(0) : VariantValue.object(call.object(0));
            case REQUIRE_ARRAY ->
                call.text(0).startsWith("[") ? call.text(0) : new VariantValue.ArrayValue(call.array(0));
            case TO_TEXT -> ScalarOperations.toText(call);
            case TO_DECIMAL -> ScalarOperations.toDecimal(call);
            case TO_DOUBLE -> ScalarOperations.toDouble(call);
            case TO_DATE_TIME_TEXT -> ScalarOperations.toDateTimeText(call);
            case GET -> ObjectOperations.get(call);
            case GET_PATH -> ObjectOperations.getPath(call);
            case GET_IGNORE_CASE -> ObjectOperations.getIgnoringCase(call);
            case OBJECT_INSERT -> ObjectOperations.insert(call);
            case OBJECT_DELETE -> ObjectOperations.delete(call);
            case OBJECT_PICK -> ObjectOperations.pick(call);
            case OBJECT_KEYS -> ObjectOperations.keysOf(call);
            case ARRAYS_TO_OBJECT -> ObjectOperations.fromArrays(call);
            case ARRAY_APPEND -> ArrayOperations.append(call);
            case ARRAY_PREPEND -> ArrayOperations.prepend(call);
            case ARRAY_CAT -> ArrayOperations.concatenate(call);
            case ARRAY_COMPACT -> ArrayOperations.compact(call);
            case ARRAY_DISTINCT -> ArrayOperations.distinct(call);
            case ARRAY_REVERSE -> ArrayOperations.reverse(call);
            case ARRAY_INSERT -> ArrayOperations.insert(call);
            case ARRAY_REPEAT -> ArrayOperations.repeat(call);
            case ARRAY_REMOVE -> ArrayOperations.remove(call);
            case ARRAY_REMOVE_AT -> ArrayOperations.removeAt(call);
            case ARRAY_SLICE -> ArrayOperations.slice(call);
            case ARRAY_POSITION -> ArrayOperations.position(call);
            case ARRAY_CONTAINS -> ArrayOperations.contains(call);
            case ARRAYS_OVERLAP -> ArrayOperations.overlap(call);
            case ARRAY_INTERSECTION -> ArrayOperations.intersection(call);
            case ARRAY_EXCEPT -> ArrayOperations.except(call);
            case ARRAY_UNION_AGG -> ArrayOperations.union(call);
            case ARRAY_FLATTEN -> ArrayOperations.flatten(call);
            case ARRAY_SORT -> ArrayOperations.sort(call);
            case ARRAY_MIN, ARRAY_MAX -> ArrayOperations.extreme(call);
            case ARRAY_TO_STRING -> ArrayOperations.join(call);
            case ARRAYS_ZIP -> ArrayOperations.zip(call);
            case FLATTEN -> FlattenOperation.rows(call);
            case PARSE_URL -> AddressOperations.parseUrl(call);
            case PARSE_IP -> AddressOperations.parseIp(call);
        };
    }
}
