package dev.dagctl.common.system;

import dev.dagctl.common.DagctlException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/**
 * A cache that computes each value once, however many threads ask for it, and remembers a failure too. Unlike {@code
 * computeIfAbsent}, a computation may be slow and may ask for other keys.
 */
public final class OnceMap<K, V> {
    private final Map<K, FutureTask<V>> values = new ConcurrentHashMap<>();

    public V get(K key, Supplier<V> compute) {
        FutureTask<V> value = values.computeIfAbsent(key, unused -> new FutureTask<>(compute::get));
        value.run();
        try {
            return value.get();
        } catch (InterruptedException interrupted) {
            throw DagctlException.interrupted(interrupted);
        } catch (ExecutionException failed) {
            throw failed.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failed);
        }
    }
}
