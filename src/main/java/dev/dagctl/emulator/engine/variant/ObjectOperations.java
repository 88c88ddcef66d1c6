package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.ArrayValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DecimalValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.engine.variant.VariantValue.ObjectValue;
import dev.dagctl.emulator.engine.variant.VariantValue.QuotedValue;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The OBJECT_ functions, and the lookups that DuckDB cannot do by a constant key. */
final class ObjectOperations {
    private ObjectOperations() {}

    /** Documented: a NULL key or value leaves the pair out. */
    static VariantValue insert(CallArguments call) {
        Map<String, VariantValue> members = new HashMap<>(call.object(0));
        if (!call.isNull(1)) {
            if (call.flag(3, false)) {
                members.remove(call.text(1));
            }
            if (!call.isNull(2)) {
                add(members, call.text(1), call.value(2));
            }
        }
        return VariantValue.object(members);
    }

    static VariantValue delete(CallArguments call) {
        Map<String, VariantValue> members = new HashMap<>(call.object(0));
        members.keySet().removeAll(keys(call));
        return VariantValue.object(members);
    }

    static VariantValue pick(CallArguments call) {
        Map<String, VariantValue> members = new HashMap<>(call.object(0));
        members.keySet().retainAll(keys(call));
        return VariantValue.object(members);
    }

    static VariantValue keysOf(CallArguments call) {
        return new ArrayValue(
                call.object(0).keySet().stream().map(VariantValue::text).toList());
    }

    static VariantValue fromArrays(CallArguments call) {
        List<VariantValue> keys = call.array(0);
        List<VariantValue> values = call.array(1);
        if (keys.size() != values.size()) {
            throw new SqlError(215001, "22000", "Key array and value array had unequal lengths in ARRAYS_TO_OBJECT");
        }
        Map<String, VariantValue> members = new HashMap<>();
        for (int index = 0; index < keys.size(); index++) {
            if (keys.get(index) instanceof QuotedValue key) {
                add(members, key.printed(), values.get(index));
            } else if (!keys.get(index).isNull()) {
                throw new SqlError(215002, "22000", "Key supplied for ARRAYS_TO_OBJECT does not have string type");
            }
        }
        return VariantValue.object(members);
    }

    /** Looks up a key that is itself a variant: text in an object, or a whole number in an array. */
    static VariantValue get(CallArguments call) {
        return member(call.value(0), call.value(1));
    }

    static VariantValue getPath(CallArguments call) {
        VariantValue value = call.value(0);
        for (VariantPath.Step step : VariantPath.parse(call.text(1))) {
            value = member(value, step.isIndex() ? VariantParser.number(step.text()) : VariantValue.text(step.text()));
        }
        return value;
    }

    /** An exact match wins. Among the others, Snowflake's documentation shows the first in key order. */
    static VariantValue getIgnoringCase(CallArguments call) {
        String key = call.text(1);
        if (!(call.value(0) instanceof ObjectValue object)) {
            return Keyword.UNDEFINED;
        }
        return object.members()
                .getOrDefault(
                        key,
                        object.members().entrySet().stream()
                                .filter(member -> member.getKey().equalsIgnoreCase(key))
                                .map(Map.Entry::getValue)
                                .findFirst()
                                .orElse(Keyword.UNDEFINED));
    }

    private static VariantValue member(VariantValue container, VariantValue key) {
        if (container instanceof ObjectValue object && key instanceof QuotedValue name) {
            return object.members().getOrDefault(name.printed(), Keyword.UNDEFINED);
        }
        return container instanceof ArrayValue array
                        && key instanceof DecimalValue index
                        && index.number().scale() <= 0
                        && index.number().signum() >= 0
                        && index.number()
                                        .compareTo(
                                                BigDecimal.valueOf(array.items().size()))
                                < 0
                ? array.items().get(index.number().intValue())
                : Keyword.UNDEFINED;
    }

    /** Reads the keys from the second argument, which is an array. */
    private static Set<String> keys(CallArguments call) {
        Set<String> keys = new HashSet<>();
        call.array(1).stream().filter(key -> !key.isNull()).forEach(key -> keys.add(VariantText.unquoted(key)));
        return keys;
    }

    private static void add(Map<String, VariantValue> members, String key, VariantValue value) {
        if (members.put(key, value) != null) {
            throw new SqlError(100103, "22000", "Duplicate field key '" + key + "'");
        }
    }
}
