package dev.dagctl.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/**
 * For a command whose result is text or JSON. One with more formats has an enum of its own, so that its switch is
 * exhaustive, and describes the option in the same words.
 */
final class FormatOption {
    static final String DESCRIPTION = "One of: ${COMPLETION-CANDIDATES}. Default: text.";

    private enum Format {
        TEXT,
        JSON
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = DESCRIPTION)
    private Format format = Format.TEXT;

    void print(Host host, Supplier<String> text, Supplier<JsonNode> json) {
        host.print(format == Format.JSON ? json.get().toPrettyString() : text.get());
    }
}
