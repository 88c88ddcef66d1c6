package dev.dagctl.definition.tests;

import dev.dagctl.definition.source.LocatedText;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One step of a test. Its parts happen in this order.
 *
 * @param now the time at which the clock stands from this step on
 * @param run the graphs to run; if absent, whatever builds the expected tables is run
 * @param config a JSON object to merge into the config of each run
 * @param fails the nodes that are expected to fail
 */
public record TestStep(
        Optional<Instant> now,
        List<TableRows> given,
        List<StageFile> files,
        List<LocatedText> sql,
        Optional<List<LocatedText>> run,
        Optional<String> config,
        List<ExpectedFailure> fails,
        List<TableRows> expect) {

    /**
     * A file to put on a stage.
     *
     * @param target such as {@code @landing/orders/}
     * @param content the file's path, or its text if {@code inline}
     */
    public record StageFile(LocatedText target, LocatedText content, boolean inline) {}

    /**
     * A node that must fail.
     *
     * @param message text that its error must contain; empty if any error will do
     */
    public record ExpectedFailure(LocatedText node, String message) {}

    public TestStep {
        given = List.copyOf(given);
        files = List.copyOf(files);
        sql = List.copyOf(sql);
        fails = List.copyOf(fails);
        expect = List.copyOf(expect);
    }
}
