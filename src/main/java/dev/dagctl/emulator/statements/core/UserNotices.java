package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.session.QueryExecution;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Messages from the emulator to its user that do not fit in a statement's result, such as that a substitute ran. */
public final class UserNotices {
    /** The start of the notice that a block handled an error which only the emulator raises. */
    public static final String CAUGHT_LIMIT = "An exception handler caught an error that Snowflake would not raise: ";

    private static final int MAX_KEPT = 1_000;

    private record Notice(String queryId, String text) {}

    /** The time of each notice is from the system clock, not the account's, because another process filters by it. */
    private final Map<Notice, Instant> latest = new LinkedHashMap<>();

    private volatile Consumer<String> listener = text -> {};

    public void listen(Consumer<String> newListener) {
        listener = newListener;
    }

    public synchronized List<String> since(Instant time) {
        return latest.entrySet().stream()
                .filter(notice -> !notice.getValue().isBefore(time))
                .map(notice -> notice.getKey().text())
                .toList();
    }

    /** Returns the distinct notices so far, and forgets them. */
    public synchronized List<String> take() {
        List<String> all = latest.keySet().stream().map(Notice::text).distinct().toList();
        latest.clear();
        return all;
    }

    /** Adds a notice, unless the same statement has already added it. */
    public void add(QueryExecution execution, String text) {
        synchronized (this) {
            if (latest.putIfAbsent(new Notice(execution.id(), text), Instant.now()) != null) {
                return;
            }
            if (latest.size() > MAX_KEPT) {
                latest.remove(latest.keySet().iterator().next());
            }
        }
        listener.accept(text);
    }
}
