package dev.dagctl.definition.source;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Finding.FileLocation;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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

    /** Stops loading once {@link #MAX_REPORTED} errors have been collected, or after one that leaves no way on. */
    public static final class TooManyErrorsException extends RuntimeException {}

    /** One kind of finding at one place in a loop, where it is reported for the first item only. */
    private record LoopPlace(String code, boolean isError, Path file, int offset) {}

    // A set, because a mistake under a YAML anchor or in a shared SQL file is found once for each use.
    private final Set<Finding> findings = new LinkedHashSet<>();
    private final Map<LoopPlace, Set<String>> loopItems = new HashMap<>();
    private final Map<Finding, Set<String>> itemsByFinding = new HashMap<>();
    private int errors;
    private int warnings;

    public void error(String code, SourceRange location, String message, String hint) {
        add(Finding.error(message, hint).withCode(code), location);
    }

    public void warning(String code, SourceRange location, String message, String hint) {
        add(Finding.warning(message, hint).withCode(code), location);
    }

    /** Reports an error after which loading cannot go on, and returns the exception that stops it. */
    public TooManyErrorsException stop(String code, SourceRange location, String message, String hint) {
        error(code, location, message, hint);
        return new TooManyErrorsException();
    }

    public void add(Finding finding, SourceRange location) {
        String item = location.source().item();
        if (!item.isEmpty()) {
            Set<String> items = loopItems.computeIfAbsent(
                    new LoopPlace(
                            finding.code(), finding.isError(), location.source().path(), location.start()),
                    unused -> new LinkedHashSet<>());
            items.add(item);
            if (!items.iterator().next().equals(item)) {
                return;
            }
            itemsByFinding.put(finding.at(location.toFileLocation()), items);
        }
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
        return findings.stream().map(this::withItems).sorted(BY_LOCATION).toList();
    }

    private Finding withItems(Finding finding) {
        Set<String> items = itemsByFinding.get(finding);
        if (items == null) {
            return finding;
        }
        String more = items.size() == 1 ? "" : ", and " + Messages.count(items.size() - 1L, "more item");
        String message =
                "%s (for %s%s)".formatted(finding.message(), items.iterator().next(), more);
        return new Finding(finding.severity(), message, finding.hint())
                .withCode(finding.code())
                .at(finding.fileLocation());
    }
}
