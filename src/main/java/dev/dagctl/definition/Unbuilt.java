package dev.dagctl.definition;

import java.util.Optional;
import java.util.Set;

/** Keys that are reserved for kinds of objects that this version cannot deploy. */
final class Unbuilt {
    private static final Set<String> IN_FILE =
            Set.of("dynamic_tables", "streams", "views", "materialized_views", "functions", "procedures", "notebooks");

    private Unbuilt() {}

    static Optional<Fields.Misplaced> inFile(String key) {
        return IN_FILE.contains(key)
                ? refuse(key, "create these objects with SQL; nodes can use them all the same")
                : Optional.empty();
    }

    static Optional<Fields.Misplaced> onGraph(String key) {
        return key.equals("on_stream") ? refuse(key, "write when: SYSTEM$STREAM_HAS_DATA('name')") : Optional.empty();
    }

    static Optional<Fields.Misplaced> onNode(String key) {
        return key.equals("notebook") ? refuse(key, "execute the notebook from an sql node") : onGraph(key);
    }

    private static Optional<Fields.Misplaced> refuse(String key, String hint) {
        return Optional.of(new Fields.Misplaced(
                "unsupported", "this version of dagctl does not support \"%s\" yet".formatted(key), hint));
    }
}
