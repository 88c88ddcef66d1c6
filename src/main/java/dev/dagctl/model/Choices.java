package dev.dagctl.model;

import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells a user who named something unknown what there is to choose from. */
public final class Choices {
    private static final int MAX_LISTED = 25;

    private Choices() {}

    /** The candidate that a misspelt word was meant to be. */
    public static Optional<String> closest(String written, Collection<String> candidates) {
        return Spelling.didYouMean(written, candidates)
                .flatMap(hint -> candidates.stream()
                        .filter(word -> hint.contains('"' + word + '"'))
                        .findFirst());
    }

    /** A hint that suggests the nearest candidate, or else lists them under the given plural noun. */
    public static String hint(String written, Collection<String> candidates, String noun) {
        return Spelling.didYouMean(written, candidates)
                .orElseGet(() -> candidates.isEmpty()
                        ? "there are no " + noun
                        : "the %s are: %s".formatted(noun, list(candidates)));
    }

    /** With commas between them, and cut short if they are many. */
    public static String list(Collection<?> items) {
        String first = items.stream().limit(MAX_LISTED).map(Object::toString).collect(Collectors.joining(", "));
        return items.size() > MAX_LISTED ? "%s and %s more".formatted(first, items.size() - MAX_LISTED) : first;
    }
}
