package dev.dagctl.definition.yaml;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceRange;

/** The limits on what loops and list or map variables may expand to. Passing one stops the loader at once. */
final class ExpansionBudget {
    private static final int MAX_ITEMS = 10_000;
    private static final int MAX_VALUES = 1_000_000;
    private static final int MAX_CHARACTERS = 50_000_000;

    private final FindingCollector diagnostics;
    private long items;
    private long values;
    private long characters;

    ExpansionBudget(FindingCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    /** Refuses a loop that would pass the limit, before any of its items is built. */
    void requireRoomFor(long more, SourceRange location) {
        require(items + more <= MAX_ITEMS, MAX_ITEMS + " items", location);
    }

    void addItems(long more, SourceRange location) {
        requireRoomFor(more, location);
        items += more;
    }

    void addValue(SourceRange location) {
        values++;
        require(values <= MAX_VALUES, MAX_VALUES + " values", location);
    }

    void addCharacters(int more, SourceRange location) {
        characters += more;
        require(characters <= MAX_CHARACTERS, MAX_CHARACTERS + " characters", location);
    }

    private void require(boolean fits, String limit, SourceRange location) {
        if (!fits) {
            throw diagnostics.stop(
                    "limit",
                    location,
                    "a project's loops, lists and maps expand to at most " + limit,
                    "shorten the lists, or split the project");
        }
    }
}
