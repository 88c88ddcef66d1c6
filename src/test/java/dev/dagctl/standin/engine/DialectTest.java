package dev.dagctl.standin.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.SqlError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the tables in {@code src/test/resources/dialect}. A line is {@code SQL ==> rows} or {@code SQL ==> !code words
 * of the message}; a bare expression is selected. The answers follow Snowflake's documentation.
 */
class DialectTest {
    private static final Engine ENGINE = Engine.inMemory();

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    @TestFactory
    Stream<DynamicTest> answersAsSnowflakeDoes() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (String table : List.of("numbers", "text", "dates", "variants", "queries", "changes", "errors")) {
            EngineSession session = ENGINE.openSession();
            TestCatalog catalog = sampleCatalog(session);
            try (InputStream file = DialectTest.class.getResourceAsStream("/dialect/" + table + ".txt")) {
                new String(file.readAllBytes(), StandardCharsets.UTF_8)
                        .lines()
                        .filter(line -> !line.isBlank() && !line.startsWith("--"))
                        .forEach(line -> tests.add(DynamicTest.dynamicTest(line, () -> check(line, session, catalog))));
            }
        }
        return tests.stream();
    }

    private static TestCatalog sampleCatalog(EngineSession session) {
        TestCatalog catalog = new TestCatalog();
        catalog.create("PET", "(id INT, name VARCHAR(5), owner INT, weight NUMBER(5,2))");
        catalog.create("PERSON", "(owner INT PRIMARY KEY, name STRING, \"name\" STRING)");
        catalog.create("LOG", "(id INT NOT NULL, note VARCHAR(3) DEFAULT 'new', data VARIANT, seen TIMESTAMP_TZ)");
        catalog.relations.put(
                "HEAVY", new Relation.View("SELECT name FROM pet WHERE weight > 5", List.of("PET"), catalog));
        catalog.relations.put("ENDLESS", new Relation.View("SELECT * FROM endless", List.of(), catalog));
        session.execute("INSERT INTO pet VALUES (1, 'Rex', 1, 20.5), (2, 'Tom', 1, 4), (3, 'Bo', NULL, NULL)", catalog);
        session.execute("INSERT INTO person VALUES (1, 'first', 'lower'), (2, 'second', NULL)", catalog);
        return catalog;
    }

    private static void check(String line, EngineSession session, TestCatalog catalog) {
        String[] halves = line.split(" ==> ?", -1);
        String sql = halves[0].matches("(SELECT|WITH|INSERT |UPDATE|DELETE|MERGE|TRUNCATE|\\(SELECT).*")
                ? halves[0]
                : "SELECT " + halves[0];
        String answer;
        try {
            Result result = session.execute(sql, catalog);
            answer = halves[1].startsWith("columns ")
                    ? result.columns().stream()
                            .map(column -> column.name() + " " + column.type().sql())
                            .collect(Collectors.joining(", ", "columns ", ""))
                    : TestCatalog.text(result);
        } catch (SqlError error) {
            answer = "!" + error.paddedCode() + " " + error.getMessage().replace('\n', ' ');
        }
        if (halves[1].startsWith("!")) {
            assertThat(answer)
                    .as(sql)
                    .startsWith(halves[1].substring(0, 7))
                    .contains(halves[1].substring(7).strip())
                    .doesNotContainPattern("t_[0-9a-f]{32}|\\bn\\d+\\b");
        } else {
            assertThat(answer).as(sql).isEqualTo(halves[1]);
        }
    }
}
