package dev.dagctl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.definition.ProjectFolder;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs commands on the class path of the slim archive, which has no DuckDB. */
class SlimArchiveTest {
    private static final String PROJECT = """
            database: DB
            schema: S
            warehouse: WH
            sources:
              DB.RAW.EVENTS: {columns: {id: NUMBER}}
            graphs:
              daily:
                schedule: 10m
                nodes:
                  totals: {dynamic_table: SELECT %s AS n FROM DB.RAW.EVENTS}
            """;

    /** It is never closed, because a library may register classes from it with the whole JVM, as the driver does. */
    private static URLClassLoader slim;

    @TempDir
    private Path directory;

    /** Runs inside the slim class loader, so only the JDK's types pass in and out. */
    public static final class Runner implements BiFunction<Path, String, String> {
        @Override
        public String apply(Path folder, String command) {
            var outcome = new ProjectFolder(folder).run(command.split(" ", -1));
            return "exit %s%n%s%s".formatted(outcome.exitCode(), outcome.out(), outcome.err());
        }
    }

    @BeforeAll
    static void leaveOutDuckDb() throws IOException {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.contains("duckdb_jdbc")) {
                kept.add(Path.of(entry).toUri().toURL());
            }
        }
        slim = new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @ParameterizedTest
    @CsvSource({
        "test, dagctl test",
        "deploy --local --yes, --local",
        "doctor --local, --local",
        "sql --local -q SELECT, --local",
        "local serve, dagctl local serve",
        "local load DB.S.T rows.csv, dagctl local load",
        "local put rows.csv @DB.S.STAGE, dagctl local put",
        "local reset, dagctl local reset"
    })
    void aCommandThatNeedsTheEmulatorNamesTheFullArchive(String command, String neededBy) throws Exception {
        write("graphs", "1");

        assertThat(run(command))
                .startsWith("exit 1")
                .contains(neededBy + " needs the local emulator", "the full archive, dagctl-VERSION.zip")
                .doesNotContain("unexpected", "Exception", "NoClassDef");
        assertThat(directory.resolve(".dagctl")).doesNotExist();
    }

    @Test
    void planAgainstABaseGoesOnWithoutCompiling() throws Exception {
        write("before", "1");
        write("graphs", "'one'");

        assertThat(run("plan --base before"))
                .startsWith("exit 0")
                .contains("SELECT 'one' AS n", "no SQL was compiled", "the full archive")
                .doesNotContain("compiled on the local emulator");
        assertThat(run("plan --base before --format json")).contains("emulator-not-installed");
        assertThat(run("plan --base graphs")).startsWith("exit 0").doesNotContain("slim");
    }

    private void write(String folder, String value) throws IOException {
        Files.writeString(
                Files.createDirectories(directory.resolve(folder)).resolve("daily.yaml"), PROJECT.formatted(value));
    }

    @SuppressWarnings("unchecked")
    private String run(String command) throws ReflectiveOperationException {
        Object runner = slim.loadClass(Runner.class.getName()).getConstructor().newInstance();
        return ((BiFunction<Path, String, String>) runner).apply(directory, command);
    }
}
