package dev.dagctl.definition;

import dev.dagctl.acceptance.Rehearsal;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Definition;
import dev.dagctl.model.TemporaryFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** Definitions for tests that need no project folder. */
public final class Declared {
    public static final String CHAIN = """
        graphs:
          g:
            schedule: 5m
            nodes:
              r: {sql: SELECT 'r'}
              a: {after: r, sql: SELECT 'a'}
              b: {after: a, sql: SELECT 'b'}
        """;

    private Declared() {}

    /** These sections, in the project shop and the schema DB.S. */
    public static Blueprint blueprint(String sections) {
        return files(Rehearsal.HEADER + sections);
    }

    public static Blueprint files(String... texts) {
        return Blueprint.of(definition(texts));
    }

    public static Definition definition(String... texts) {
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            for (int index = 0; index < texts.length; index++) {
                Files.writeString(folder.path().resolve(index + ".yaml"), texts[index]);
            }
            Loader.Loaded loaded =
                    Loader.load(new Request(folder.path(), List.of(folder.path()), Map.of(), null, Map.of()));
            return loaded.definition()
                    .orElseThrow(() -> new AssertionError(List.of(texts) + "" + loaded.diagnostics()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
