package dev.dagctl.testing.run;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.tests.TestStep;
import dev.dagctl.model.result.Row;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;

/** Puts the files of one test on their stages. */
final class GivenFiles {
    private final TestRunner.TestContext context;
    private final TestData data;
    private final FindingCollector diagnostics;
    private final Set<String> notes;
    private int inlineFiles;

    GivenFiles(TestRunner.TestContext context, TestData data, FindingCollector diagnostics, Set<String> notes) {
        this.context = context;
        this.data = data;
        this.diagnostics = diagnostics;
        this.notes = notes;
    }

    void put(ResolvedStep.NamedFile named, List<ResolvedStep> steps) {
        TestStep.StageFile file = named.file();
        String content = file.content().value();
        String path = named.path();
        if (path.isEmpty() || path.endsWith("/")) {
            path += file.inline()
                    ? "given_%s.%s"
                            .formatted(++inlineFiles, content.stripLeading().matches("(?s)[\\[{].*") ? "json" : "csv")
                    : content.strip().replaceFirst(".*[/\\\\]", "");
        }
        byte[] bytes = file.inline() ? content.getBytes(StandardCharsets.UTF_8) : data.bytes(file.content());
        try {
            List<Row> pipes = context.emulator().putFile(bytes, named.stage(), path);
            if (pipes.isEmpty()) {
                warnIfUnread(named, path, steps);
            }
            for (Row pipe : pipes) {
                if (!pipe.text("REASON").isEmpty()) {
                    notes.add("the pipe %s reports %s as %s: %s"
                            .formatted(
                                    pipe.text("PIPE"),
                                    path,
                                    pipe.text("STATUS"),
                                    Messages.joinLines(pipe.text("REASON"))));
                }
            }
        } catch (SqlErrorException refused) {
            diagnostics.error(
                    "invalid-value",
                    file.target().location(),
                    Messages.joinLines(refused.reason()),
                    "write it like \"@landing/orders/\"");
            throw TestStoppedException.invalid();
        }
    }

    /** A test that expects no rows would pass with its file in a misspelt folder. */
    private void warnIfUnread(ResolvedStep.NamedFile named, String path, List<ResolvedStep> steps) {
        Set<String> read = context.names()
                .pathsOn(
                        named.stage(),
                        steps.stream()
                                .flatMap(step -> step.written().sql().stream())
                                .map(LocatedText::value));
        if (!read.isEmpty() && read.stream().noneMatch(path::startsWith)) {
            diagnostics.warning(
                    "unread-file",
                    named.file().target().location(),
                    "no pipe or SQL reads \"%s\" on the stage %s".formatted(named.path(), named.stage()),
                    SpellingSuggestions.hint(
                            path.substring(0, path.lastIndexOf('/') + 1), read, "paths that are read"));
        }
    }
}
