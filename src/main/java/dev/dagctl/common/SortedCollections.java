package dev.dagctl.common;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Creates immutable sorted sets and maps. {@code Set.copyOf} and {@code Map.copyOf} have no stable order. */
public final class SortedCollections {
    private SortedCollections() {}

    public static <T extends Comparable<? super T>> SortedSet<T> set(Collection<? extends T> elements) {
        return Collections.unmodifiableSortedSet(new TreeSet<T>(elements));
    }

    public static <T extends Comparable<? super T>> SortedSet<T> set(Stream<? extends T> elements) {
        return set(elements.toList());
    }

    /** Returns these elements, and all that can be reached from them in any number of steps. Cycles are allowed. */
    public static <T extends Comparable<? super T>> SortedSet<T> reachable(
            Collection<T> start, Function<T, Stream<T>> step) {
        SortedSet<T> reached = new TreeSet<>(start);
        Deque<T> open = new ArrayDeque<>(reached);
        while (!open.isEmpty()) {
            step.apply(open.remove()).filter(reached::add).forEach(open::add);
        }
        return Collections.unmodifiableSortedSet(reached);
    }

    public static <K extends Comparable<? super K>, V> SortedMap<K, V> map(Map<K, V> entries) {
        return Collections.unmodifiableSortedMap(new TreeMap<>(entries));
    }

    public static <K extends Comparable<? super K>, V> SortedMap<K, V> index(Stream<V> values, Function<V, K> key) {
        SortedMap<K, V> index = new TreeMap<>();
        values.forEach(value -> index.put(key.apply(value), value));
        return Collections.unmodifiableSortedMap(index);
    }

    public static <K extends Comparable<? super K>, V, R> SortedMap<K, R> mapValues(
            Map<K, V> entries, Function<V, R> convert) {
        SortedMap<K, R> converted = new TreeMap<>();
        entries.forEach((key, value) -> converted.put(key, convert.apply(value)));
        return Collections.unmodifiableSortedMap(converted);
    }
}
