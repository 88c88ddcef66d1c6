package dev.dagctl.definition;

import dev.dagctl.model.Spelling;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A map with fixed keys, which may be written in any case. A key with a null value counts as left out. */
final class Fields {
    /** What other tools call our keys. */
    private static final Map<String, String> SYNONYMS = Map.of(
            "depends_on", "after",
            "needs", "after",
            "parents", "after",
            "predecessors", "after",
            "body", "sql",
            "query", "sql",
            "tasks", "nodes",
            "cron", "schedule",
            "variables", "vars",
            "from", "source");

    /** Why a key that dagctl knows cannot stand here. */
    record Misplaced(String code, String message, String hint) {}

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private boolean whole;

    private Fields() {}

    static Fields of(Entry map, Collection<String> keys) {
        return of(map, keys, key -> Optional.empty());
    }

    static Fields of(Entry map, Collection<String> keys, Function<String, Optional<Misplaced>> misplaced) {
        Fields fields = new Fields();
        fields.whole = map.value() instanceof Yaml.Mapping || map.isNull();
        Map<String, Entry> guessed = new LinkedHashMap<>();
        for (Entry entry : map.entries()) {
            String key = entry.name().toLowerCase(Locale.ROOT);
            if (keys.contains(key)) {
                Entry earlier = fields.entries.putIfAbsent(key, entry);
                if (earlier != null) {
                    entry.repeats(earlier);
                }
            } else if (!key.startsWith("x-")) {
                Optional<Misplaced> known = misplaced.apply(key);
                known.ifPresent(why -> entry.error(why.code(), why.message(), why.hint()));
                Optional<String> meant = known.isPresent() ? Optional.empty() : reportUnknown(entry, key, keys);
                meant.ifPresent(guess -> guessed.put(guess, entry));
                fields.whole &= meant.isPresent();
            }
        }
        // Going on as if it were spelled right keeps one slip from causing more errors.
        guessed.forEach(fields.entries::putIfAbsent);
        fields.entries.values().removeIf(Entry::isNull);
        return fields;
    }

    private static Optional<String> reportUnknown(Entry entry, String key, Collection<String> keys) {
        Optional<String> meant =
                Optional.ofNullable(SYNONYMS.get(key)).filter(keys::contains).or(() -> Spelling.closest(key, keys));
        String hint = entry.value().isNull()
                        && meant.isEmpty()
                        && entry.value().place().start() == entry.key().place().end()
                ? "between { and }, a comma ends the value; put a value with commas in quotes"
                : Spelling.hint(meant.orElse(key), keys, "keys here");
        entry.error("unknown-key", "unknown key \"%s\"".formatted(entry.name()), hint);
        return meant;
    }

    Optional<Entry> get(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    /** The entries of the map under a key. */
    List<Entry> entries(String key) {
        return get(key).map(Entry::entries).orElse(List.of());
    }

    /** False if something here was not understood, so that a key may only seem to be missing. */
    boolean isWhole() {
        return whole;
    }
}
