package dev.dagctl.cli;

import dev.dagctl.render.Style;
import java.util.function.Consumer;

/** Prints warnings as they come. */
record Warnings(Host host) implements Consumer<String> {
    @Override
    public void accept(String warning) {
        host.report(host.style().yellow("warning:") + " " + Style.printable(warning));
    }
}
