package dev.dagctl.definition;

import dev.dagctl.sql.InvalidText;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Collects what is wrong, so that one run reports it all. */
final class Diagnostics {
    static final int MAX_REPORTED = 1000;

    private static final Comparator<Diagnostic> BY_PLACE = Comparator.comparing(Diagnostic::file)
            .thenComparingInt(Diagnostic::line)
            .thenComparingInt(Diagnostic::column);

    /** Reading has stopped, because nobody would read more errors. */
    static final class TooMany extends RuntimeException {}

    // A set, since a mistake under an anchor or in a shared SQL file is met once for each use.
    private final Set<Diagnostic> found = new LinkedHashSet<>();
    private int errors;
    private int warnings;

    void error(String code, Place place, String message, String hint) {
        if (found.add(place.diagnose(Diagnostic.Severity.ERROR, code, message, hint)) && ++errors == MAX_REPORTED) {
            found.add(place.diagnose(
                    Diagnostic.Severity.ERROR,
                    "limit",
                    "stopped reading after %s errors".formatted(MAX_REPORTED),
                    "mend these, then try again"));
            throw new TooMany();
        }
    }

    void warning(String code, Place place, String message, String hint) {
        if (warnings < MAX_REPORTED && found.add(place.diagnose(Diagnostic.Severity.WARNING, code, message, hint))) {
            warnings++;
        }
    }

    /** What the parser makes of the text, or empty once its complaint is recorded. */
    <T> Optional<T> parse(String code, Text text, Function<String, T> parser) {
        try {
            return Optional.of(parser.apply(text.value()));
        } catch (InvalidText invalid) {
            error(code, text.place(), invalid.reason(), invalid.hint());
            return Optional.empty();
        }
    }

    boolean hasErrors() {
        return errors > 0;
    }

    List<Diagnostic> sorted() {
        return found.stream().sorted(BY_PLACE).toList();
    }
}
