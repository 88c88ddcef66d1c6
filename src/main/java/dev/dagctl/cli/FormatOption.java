package dev.dagctl.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** For a command whose result is text or JSON. */
final class FormatOption {
    private enum Format {
        TEXT,
        JSON
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "text or json. Default: text.")
    private Format format = Format.TEXT;

    void print(Host host, Supplier<String> text, Supplier<JsonNode> json) {
        host.print(format == Format.JSON ? json.get().toPrettyString() : text.get());
    }
}
