package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.ArrayValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ARRAY_ functions. Elements are compared by {@link VariantOrder}, in which NULL equals NULL. */
final class ArrayOperations {
    /** The most elements that a function makes from a number. */
    private static final int MAX_GENERATED = 2_000_000;

    private ArrayOperations() {}

    static VariantValue append(CallArguments call) {
        return array(Stream.concat(call.array(0).stream(), Stream.of(call.element(1))));
    }

    static VariantValue prepend(CallArguments call) {
        return array(Stream.concat(Stream.of(call.element(1)), call.array(0).stream()));
    }

    static VariantValue concatenate(CallArguments call) {
        return array(Stream.concat(call.array(0).stream(), call.array(1).stream()));
    }

    static VariantValue compact(CallArguments call) {
        return array(call.array(0).stream().filter(item -> !item.isNull()));
    }

    static VariantValue distinct(CallArguments call) {
        Set<String> seen = new HashSet<>();
        return array(call.array(0).stream().filter(item -> seen.add(VariantOrder.key(item))));
    }

    static VariantValue reverse(CallArguments call) {
        List<VariantValue> items = new ArrayList<>(call.array(0));
        Collections.reverse(items);
        return new ArrayValue(items);
    }

    /** A position beyond either end pads the array with NULLs. */
    static VariantValue insert(CallArguments call) {
        List<VariantValue> items = new ArrayList<>(call.array(0));
        long position = fromStart(call.integer(1), items);
        items.addAll(
                position < 0 ? 0 : items.size(),
                copies(Math.max(-position, position - items.size()), Keyword.UNDEFINED));
        items.add((int) Math.max(position, 0), call.element(2));
        return new ArrayValue(items);
    }

    static VariantValue repeat(CallArguments call) {
        return new ArrayValue(copies(call.integer(1), call.element(0)));
    }

    static VariantValue remove(CallArguments call) {
        String unwanted = VariantOrder.key(call.value(1));
        return array(
                call.array(0).stream().filter(item -> !VariantOrder.key(item).equals(unwanted)));
    }

    static VariantValue removeAt(CallArguments call) {
        List<VariantValue> items = call.array(0);
        long position = fromStart(call.integer(1), items);
        return array(IntStream.range(0, items.size())
                .filter(index -> index != position)
                .mapToObj(items::get));
    }

    static VariantValue slice(CallArguments call) {
        List<VariantValue> items = call.array(0);
        long from = Math.max(0, fromStart(call.integer(1), items));
        return array(items.stream().skip(from).limit(Math.max(0, fromStart(call.integer(2), items) - from)));
    }

    static @Nullable Integer position(CallArguments call) {
        int position = call.value(1) instanceof ArrayValue array
                ? keys(array.items()).indexOf(VariantOrder.key(call.element(0)))
                : -1;
        return position < 0 ? null : position;
    }

    /** Documented: a search for NULL gives NULL unless the array holds one. */
    static @Nullable Boolean contains(CallArguments call) {
        if (position(call) != null) {
            return true;
        }
        return (call.isNull(0) || !call.text(1).startsWith("[")) ? null : Boolean.FALSE;
    }

    static boolean overlap(CallArguments call) {
        return !Collections.disjoint(new HashSet<>(keys(call.array(0))), keys(call.array(1)));
    }

    static VariantValue intersection(CallArguments call) {
        return array(matched(call.array(0), call.array(1), true));
    }

    static VariantValue except(CallArguments call) {
        return array(matched(call.array(0), call.array(1), false));
    }

    /** Unites an array of arrays. Each value occurs as often as in the array that has it most. */
    static VariantValue union(CallArguments call) {
        List<VariantValue> united = new ArrayList<>();
        Map<String, Integer> counts = new HashMap<>();
        for (VariantValue row : call.array(0)) {
            Map<String, Integer> inRow = new HashMap<>();
            for (VariantValue item : row.isNull() ? List.<VariantValue>of() : inner(row, "ARRAY_UNION_AGG")) {
                String key = VariantOrder.key(item);
                if (item != Keyword.UNDEFINED && inRow.merge(key, 1, Integer::sum) > counts.getOrDefault(key, 0)) {
                    counts.merge(key, 1, Integer::sum);
                    united.add(item);
                }
            }
        }
        return new ArrayValue(united);
    }

    static VariantValue flatten(CallArguments call) {
        List<VariantValue> arrays = call.array(0);
        return arrays.stream().anyMatch(VariantValue::isNull)
                ? Keyword.UNDEFINED
                : array(arrays.stream().flatMap(item -> inner(item, "ARRAY_FLATTEN").stream()));
    }

    static VariantValue sort(CallArguments call) {
        List<VariantValue> items = call.array(0);
        boolean ascending = call.flag(1, true);
        Stream<VariantValue> nulls = items.stream().filter(item -> item == Keyword.UNDEFINED);
        Stream<VariantValue> values = sorted(items, ascending);
        return array(call.flag(2, !ascending) ? Stream.concat(nulls, values) : Stream.concat(values, nulls));
    }

    static VariantValue extreme(CallArguments call) {
        return sorted(call.array(0), call.operation() == VariantOperation.ARRAY_MIN)
                .findFirst()
                .orElse(Keyword.UNDEFINED);
    }

    static String join(CallArguments call) {
        return call.array(0).stream()
                .map(item -> item.isNull() ? "" : VariantText.unquoted(item))
                .collect(Collectors.joining(call.text(1)));
    }

    /** Documented: empty arrays give one empty object. */
    static VariantValue zip(CallArguments call) {
        List<List<VariantValue>> arrays =
                IntStream.range(0, call.count()).mapToObj(call::array).toList();
        int length = arrays.stream().mapToInt(List::size).max().orElse(0);
        return array(IntStream.range(0, Math.max(length, 1)).mapToObj(index -> {
            Map<String, VariantValue> members = new HashMap<>();
            for (List<VariantValue> items : length == 0 ? List.<List<VariantValue>>of() : arrays) {
                members.put("$" + (members.size() + 1), index < items.size() ? items.get(index) : Keyword.NULL);
            }
            return VariantValue.object(members);
        }));
    }

    /** Sorts the elements other than SQL's NULL. */
    private static Stream<VariantValue> sorted(List<VariantValue> items, boolean ascending) {
        Comparator<String> order = ascending ? Comparator.naturalOrder() : Comparator.reverseOrder();
        return items.stream()
                .filter(item -> item != Keyword.UNDEFINED)
                .map(item -> Map.entry(VariantOrder.key(item), item))
                .sorted(Map.Entry.comparingByKey(order))
                .map(Map.Entry::getValue);
    }

    /** Pairs equal elements off one to one, and returns those that found a partner, or those that did not. */
    private static Stream<VariantValue> matched(List<VariantValue> items, List<VariantValue> others, boolean found) {
        Map<String, Integer> left = new HashMap<>();
        keys(others).forEach(key -> left.merge(key, 1, Integer::sum));
        return items.stream().filter(item -> (left.merge(VariantOrder.key(item), -1, Integer::sum) >= 0) == found);
    }

    private static List<VariantValue> inner(VariantValue item, String function) {
        if (item instanceof ArrayValue array) {
            return array.items();
        }
        throw new SqlError(
                100107, "22000", "Not an array: 'Input argument to " + function + " is not an array of arrays'");
    }

    private static List<VariantValue> copies(long count, VariantValue value) {
        if (count > MAX_GENERATED) {
            throw SqlError.unsupported("generating an array of more than " + MAX_GENERATED + " elements");
        }
        return Collections.nCopies((int) Math.max(count, 0), value);
    }

    private static long fromStart(long position, List<VariantValue> items) {
        return position < 0 ? position + items.size() : position;
    }

    private static List<String> keys(List<VariantValue> items) {
        return items.stream().map(VariantOrder::key).toList();
    }

    private static VariantValue array(Stream<VariantValue> items) {
        return new ArrayValue(items.toList());
    }
}
