package dev.dagctl.definition.source;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Finding.FileLocation;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Collects the errors and warnings in a definition, so that one run reports them all. */
public final class FindingCollector {
    public static final int MAX_REPORTED = 1000;

    public static final Comparator<Finding> BY_LOCATION = Comparator.comparing(
            Finding::fileLocation,
            Comparator.comparing(FileLocation::file)
                    .thenComparingInt(FileLocation::line)
                    .thenComparingInt(FileLocation::column));

    /** Stops loading once {@link #MAX_REPORTED} errors have been collected. */
    public static final class TooManyErrorsException extends RuntimeException {}

    // A set, because a mistake under a YAML anchor or in a shared SQL file is found once for each use.
    private final Set<Finding> findings = new LinkedHashSet<>();
    private int errors;
    private int warnings;

    public void error(String code, SourceRange location, String message, String hint) {
        add(Finding.error(message, hint).withCode(code), location);
    }

    public void warning(String code, SourceRange location, String message, String hint) {
        add(Finding.warning(message, hint).withCode(code), location);
    }

    public void add(Finding finding, SourceRange location) {
        if (!finding.isError()) {
            if (warnings < MAX_REPORTED && findings.add(finding.at(location.toFileLocation()))) {
                warnings++;
            }
        } else if (findings.add(finding.at(location.toFileLocation())) && ++errors == MAX_REPORTED) {
            findings.add(Finding.error(
                            "stopped reading after %s errors".formatted(MAX_REPORTED), "fix these, then try again")
                    .withCode("limit")
                    .at(location.toFileLocation()));
            throw new TooManyErrorsException();
        }
    }

    /** Parses the text. If the parser rejects it, records an error and returns empty. */
    public <T> Optional<T> parse(String code, LocatedText text, Function<String, T> parser) {
        try {
            return Optional.of(parser.apply(text.value()));
        } catch (InvalidTextException invalid) {
            error(code, text.location(), invalid.reason(), invalid.hint());
            return Optional.empty();
        }
    }

    public boolean hasErrors() {
        return errors > 0;
    }

    public List<Finding> sorted() {
        return findings.stream().sorted(BY_LOCATION).toList();
    }
}
