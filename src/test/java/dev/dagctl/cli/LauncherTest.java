package dev.dagctl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests the launcher script with a fake java that only records how it is called. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
    private static final String JAVA = """
            #!/bin/sh
            echo called >> "$JAVA_HOME/calls"
            case "$*" in
              *-Xshare:dump*)
                [ -z "$CANNOT_DUMP" ] || { echo "no dump" >&2; exit 1; }
                for option; do
                  case $option in -XX:SharedArchiveFile=*) echo classes > "${option#*=}" ;; esac
                done ;;
              *ClassArchiveTrainingRun)
                for option; do
                  case $option in -XX:DumpLoadedClassList=*) echo java/lang/Object > "${option#*=}" ;; esac
                done ;;
              *) printf '%s\\n' "$LC_ALL" "$@"; exit 3 ;;
            esac
            """;

    private final Map<String, String> environment = new HashMap<>();
    private Path top;
    private Path home;

    @BeforeEach
    void install(@TempDir Path directory) throws IOException {
        top = directory.toRealPath();
        home = top.resolve("my tools/dagctl");
        executable(home.resolve("bin/dagctl"), Files.readString(Path.of("src/main/bin/dagctl")));
        executable(top.resolve("my java/bin/java"), JAVA);
        Files.writeString(home.resolve("dagctl.jar"), "");
        Files.createSymbolicLink(top.resolve("first"), Path.of("my tools/dagctl/bin/dagctl"));
        Files.createSymbolicLink(top.resolve("second"), top.resolve("first"));
        environment.put("PATH", System.getenv("PATH"));
        environment.put("JAVA_HOME", top.resolve("my java").toString());
    }

    @Test
    void findsItsJarThroughLinksAndMakesTheCacheOnceForEachJar() throws Exception {
        environment.put("DAGCTL_JAVA_OPTS", "-Xmx1g -Dall=*");
        List<String> first = launch(3, "sql", "-q", "SELECT * FROM $t", "");

        assertThat(first)
                .startsWith("C.UTF-8")
                .contains("-Xmx1g", "-Dall=*")
                .anyMatch(option -> option.startsWith("-XX:SharedArchiveFile=" + home))
                .endsWith("-jar", home.resolve("dagctl.jar").toString(), "sql", "-q", "SELECT * FROM $t", "");
        assertThat(takeCalls()).isEqualTo(3);
        launch(3);
        assertThat(takeCalls()).isOne();

        Files.setLastModifiedTime(home.resolve("dagctl.jar"), FileTime.from(Instant.parse("2035-01-01T00:00:00Z")));
        launch(3);
        launch(3);
        assertThat(takeCalls()).isEqualTo(4);
        assertThat(home.resolve("cache").toFile().list()).hasSize(1);
    }

    @Test
    void runsSilentlyWithoutACacheIfNoneCanBeCreated() throws Exception {
        Files.writeString(home.resolve("cache"), "in the way");
        List<String> plain = launch(3);
        assertThat(plain).noneMatch(line -> line.contains("cache"));
        assertThat(takeCalls()).isOne();

        Files.delete(home.resolve("cache"));
        environment.put("CANNOT_DUMP", "true");
        assertThat(launch(3)).isEqualTo(plain);
        assertThat(launch(3)).isEqualTo(plain);
        assertThat(takeCalls()).as("it tries once").isEqualTo(4);
    }

    @Test
    void failsWithAnExplanationIfThereIsNoJava() throws Exception {
        environment.put("JAVA_HOME", top.toString());
        assertThat(launch(1)).startsWith("error: dagctl needs Java 17 or later, and finds none");
    }

    private List<String> launch(int exitCode, String... arguments) throws Exception {
        ProcessBuilder launcher =
                new ProcessBuilder(Stream.concat(Stream.of(top.resolve("second").toString()), Stream.of(arguments))
                        .toList());
        launcher.environment().clear();
        launcher.environment().putAll(environment);
        Process process = launcher.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exitCode);
        return output.lines().toList();
    }

    private int takeCalls() throws IOException {
        int calls = Files.readAllLines(top.resolve("my java/calls")).size();
        Files.delete(top.resolve("my java/calls"));
        return calls;
    }

    private static void executable(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    }
}
