package dev.dagctl.common;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Suggests the known word that is closest to a misspelled one. */
public final class SpellingSuggestions {
    private static final int MAX_EDIT_DISTANCE = 3;
    private static final int MAX_LENGTH = 300;
    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();

    private SpellingSuggestions() {}

    /** Returns a hint that suggests the closest known word, or else lists all of them using the given plural noun. */
    public static String hint(String written, Collection<String> known, String noun) {
        return didYouMean(written, known)
                .orElseGet(() -> known.isEmpty()
                        ? "there are no " + noun
                        : "the %s are: %s".formatted(noun, Messages.longList(known)));
    }

    /** Returns a hint such as {@code did you mean "clean"?}, if a known word is close enough. */
    public static Optional<String> didYouMean(String written, Collection<String> known) {
        return closest(written, known).map("did you mean \"%s\"?"::formatted);
    }

    public static Optional<String> closest(String written, Collection<String> known) {
        int allowed = Math.min(MAX_EDIT_DISTANCE, Math.max(1, written.length() / 4));
        return known.stream()
                .filter(word -> word.length() <= MAX_LENGTH && Math.abs(word.length() - written.length()) <= allowed)
                .filter(word -> editDistance(written, word) <= allowed)
                .min(Comparator.comparing((String word) -> editDistance(written, word))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Counts the letters inserted, deleted, replaced or swapped with a neighbour, ignoring case. */
    public static int editDistance(String written, String word) {
        return DISTANCE.apply(written.toLowerCase(Locale.ROOT), word.toLowerCase(Locale.ROOT));
    }
}
