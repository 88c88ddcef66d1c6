package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.system.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Tests that the example pipelines' own tests pass, and that they catch mistakes in the SQL. -Dmutation.seed draws other
 * mutants, and -Dmutation.count=1000 tries them all.
 */
@VariantsInProcess
class ExampleMutationTest {
    private static final List<String> PIPELINES = List.of("orders", "reporting");
    private static final Pattern SQL_FILE = Pattern.compile("\\.\\./(sql/[\\w/]+\\.sql)");
    private static final Pattern INLINE_SQL = Pattern.compile(
            "(?m)^( +)(?:copy|body|sql|query|dynamic_table): (?:\\|\\n)?((?!\\.\\./).*\\n(?:\\1 .*\\n)*)");

    private record Mutant(String pipeline, SqlMutation mutation) {}

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void theExamplesPassTheirTests() {
        dagctl.run("test", "--strict", Path.of("graphs").toAbsolutePath().toString())
                .assertSucceeded()
                .assertOutputContains("16 tests passed.");
    }

    @Test
    @Tag("slow")
    void theirTestsCatchNineInTenMutants() throws IOException {
        copyExamples();
        // Otherwise a test that always fails would seem to catch every mutant.
        dagctl.run("test").assertSucceeded();
        List<Mutant> candidates = new ArrayList<>();
        PIPELINES.forEach(
                pipeline -> mutationsOf(pipeline).forEach(mutation -> candidates.add(new Mutant(pipeline, mutation))));
        long seed = Long.getLong("mutation.seed", 1);
        int wanted = Integer.getInteger("mutation.count", 20);
        Collections.shuffle(candidates, new Random(seed));

        int drawn = 0;
        List<String> survivors = new ArrayList<>();
        for (int index = 0; index < candidates.size() && drawn < wanted; index++) {
            SqlMutation mutation = candidates.get(index).mutation();
            String original = TextFile.read(Path.of(mutation.file()));
            dagctl.write(mutation.file(), mutation.applyTo(original));
            CommandResult result = test(candidates.get(index));
            dagctl.write(mutation.file(), original);
            boolean compiles = result.out().contains("Compiled")
                    && result.exitCode() != 1
                    && !result.out().toLowerCase(Locale.ROOT).contains("unchecked");
            if (compiles) {
                drawn++;
                if (result.exitCode() == 0) {
                    survivors.add(mutation.describe(original));
                }
            }
            String outcome = result.exitCode() == 0 ? "survived" : "caught";
            System.out.println((compiles ? outcome : "not drawn") + ": " + mutation.describe(original));
        }

        assertThat(drawn).isGreaterThanOrEqualTo(Math.min(wanted, candidates.size() / 2));
        assertThat(survivors).as("survivors of %s, seed %s", drawn, seed).hasSizeLessThanOrEqualTo(drawn / 10);
    }

    /** To save time, the first test that expects the mutated table runs alone, and the rest only if it passes. */
    private CommandResult test(Mutant mutant) {
        String definition = "graphs/" + mutant.pipeline() + ".yaml";
        String tests = "graphs/" + mutant.pipeline() + "_tests.yaml";
        String table = mutant.mutation().file().replaceAll(".*/|\\..*", "");
        return Stream.of(TextFile.read(Path.of(tests)).split("\n  (?=\\w)", -1))
                .filter(test -> test.matches("(?s).*expect:.* " + table + ":.*"))
                .findFirst()
                .map(test -> dagctl.run("test", definition, tests, "--only", test.substring(0, test.indexOf(':'))))
                .filter(result -> result.exitCode() != 0)
                .orElseGet(() -> dagctl.run("test", definition, tests));
    }

    private static List<SqlMutation> mutationsOf(String pipeline) {
        String definition = "graphs/" + pipeline + ".yaml";
        String yaml = TextFile.read(Path.of(definition));
        List<SqlMutation> mutations = new ArrayList<>();
        Matcher inline = INLINE_SQL.matcher(yaml);
        while (inline.find()) {
            mutations.addAll(SqlMutation.allIn(definition, yaml, inline.start(2), inline.end(2)));
        }
        SQL_FILE.matcher(yaml).results().map(found -> found.group(1)).forEach(file -> {
            String sql = TextFile.read(Path.of(file));
            mutations.addAll(SqlMutation.allIn(file, sql, 0, sql.length()));
        });
        return mutations;
    }

    private void copyExamples() throws IOException {
        for (String folder : List.of("graphs", "sql")) {
            try (Stream<Path> files = Files.walk(Path.of(folder))) {
                files.filter(Files::isRegularFile).forEach(file -> dagctl.write(file.toString(), TextFile.read(file)));
            }
        }
    }
}
