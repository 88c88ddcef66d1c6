package dev.dagctl.definition;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A name under {@code after} or {@code wait_for} in which {@code *} stands for any text. Letter case is ignored.
 *
 * @param parts the texts between the stars; at least two
 */
record NodePattern(List<String> parts) {
    /** Returns empty for a plain name. In a quoted name, a star is an ordinary character. */
    static Optional<NodePattern> parse(String written) {
        String text = written.strip();
        return text.contains("*") && !text.startsWith("\"")
                ? Optional.of(
                        new NodePattern(List.of(text.toUpperCase(Locale.ROOT).split("\\*", -1))))
                : Optional.empty();
    }

    boolean matches(ParsedNode node) {
        String name = node.identifier().name().toUpperCase(Locale.ROOT);
        String last = parts.get(parts.size() - 1);
        if (!name.startsWith(parts.get(0))) {
            return false;
        }
        int from = parts.get(0).length();
        for (String part : parts.subList(1, parts.size() - 1)) {
            int found = name.indexOf(part, from);
            if (found < 0) {
                return false;
            }
            from = found + part.length();
        }
        return name.length() - last.length() >= from && name.endsWith(last);
    }
}
