package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the cases in {@code src/test/resources/dialect} through the driver. Each line is {@code SQL ==> rows}, {@code
 * SQL ==> columns ...} or {@code SQL ==> !code part of the message}. A bare expression is wrapped in a SELECT. The
 * expected results follow Snowflake's documentation.
 */
class DialectTest {
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS[ XX]", Locale.ROOT);
    private static final Emulator STAND_IN = Emulator.inMemory(() -> Instant.parse("2024-03-01T02:30:00.123456Z"));
    private static final SqlClient SQL = SqlClient.connect(STAND_IN.endpoint());

    @AfterAll
    static void close() {
        SQL.close();
        STAND_IN.close();
    }

    @TestFactory
    Stream<DynamicTest> returnsTheDocumentedResults() throws IOException {
        SQL.run(
                "ALTER SESSION SET TIMEZONE = 'America/Los_Angeles'",
                "CREATE DATABASE db",
                "CREATE SCHEMA s",
                "SET size = 3",
                "SET source = 'db.s.pet'",
                "CREATE TABLE pet (id INT, name VARCHAR(5), owner INT, weight NUMBER(5,2))",
                "CREATE TABLE person (owner INT PRIMARY KEY, name STRING, \"name\" STRING)",
                "CREATE TABLE unwritten (id INT, note STRING)",
                "CREATE TABLE log (id INT NOT NULL, note VARCHAR(3) DEFAULT 'new', data VARIANT, seen TIMESTAMP_TZ)",
                "CREATE TABLE ticket (id INT AUTOINCREMENT PRIMARY KEY, tens NUMBER IDENTITY(0, 10), note STRING)",
                "INSERT INTO pet VALUES (1, 'Rex', 1, 20.5), (2, 'Tom', 1, 4), (3, 'Bo', NULL, NULL)",
                "INSERT INTO person VALUES (1, 'first', 'lower'), (2, 'second', NULL)");
        List<DynamicTest> tests = new ArrayList<>();
        for (String table : List.of(
                "formats", "functions", "numbers", "text", "dates", "variants", "queries", "changes", "errors")) {
            try (InputStream file = DialectTest.class.getResourceAsStream("/dialect/" + table + ".txt")) {
                new String(file.readAllBytes(), StandardCharsets.UTF_8)
                        .lines()
                        .filter(line -> !line.isBlank() && !line.startsWith("--"))
                        .forEach(line -> tests.add(DynamicTest.dynamicTest(line, () -> check(line))));
            }
        }
        return tests.stream();
    }

    private static void check(String line) {
        String[] halves = line.split(" ==> ?", -1);
        String sql = halves[0].matches("(SELECT|WITH|INSERT |UPDATE|DELETE|MERGE|TRUNCATE|\\(SELECT).*")
                ? halves[0]
                : "SELECT " + halves[0];
        String expected = halves[1];
        String answer;
        try (Statement statement = SQL.connection().createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            answer = expected.startsWith("columns ") ? columns(result.getMetaData()) : rows(result);
        } catch (SQLException error) {
            answer = String.format(
                    Locale.ROOT,
                    "!%06d %s",
                    error.getErrorCode(),
                    error.getMessage().replace('\n', ' '));
        }
        if (expected.startsWith("!")) {
            assertThat(answer)
                    .as(sql)
                    .startsWith(expected.substring(0, 7))
                    .contains(expected.substring(7).strip())
                    .doesNotContainPattern("t_[0-9a-f]{32}|\\bn\\d+\\b");
        } else {
            assertThat(answer.strip()).as(sql).isEqualTo(expected.strip());
        }
    }

    private static String columns(ResultSetMetaData columns) throws SQLException {
        StringJoiner text = new StringJoiner(", ", "columns ", "");
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            text.add(columns.getColumnName(column) + " "
                    + switch (columns.getColumnTypeName(column)) {
                        case "NUMBER" ->
                            "NUMBER(" + columns.getPrecision(column) + "," + columns.getScale(column) + ")";
                        case "VARCHAR" -> "VARCHAR(" + columns.getPrecision(column) + ")";
                        default -> columns.getColumnTypeName(column);
                    });
        }
        return text.toString();
    }

    private static String rows(ResultSet result) throws SQLException {
        StringJoiner rows = new StringJoiner("; ");
        while (result.next()) {
            StringJoiner row = new StringJoiner(", ");
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(String.valueOf(cell(result, column)));
            }
            rows.add(row.toString());
        }
        return rows.toString();
    }

    /** Returns a cell with times in ISO 8601, which shows their type, and JSON on one line. */
    private static Object cell(ResultSet result, int column) throws SQLException {
        String text = result.getString(column);
        return text == null
                ? null
                : switch (result.getMetaData().getColumnTypeName(column)) {
                    case "BOOLEAN", "DOUBLE" -> result.getObject(column);
                    case "TIME" -> LocalTime.parse(text);
                    case "TIMESTAMPNTZ" -> LocalDateTime.parse(text, TIMESTAMP);
                    case "TIMESTAMPLTZ" -> OffsetDateTime.parse(text, TIMESTAMP).toInstant();
                    case "TIMESTAMPTZ" -> OffsetDateTime.parse(text, TIMESTAMP);
                    default -> text.replaceAll("\n *", "");
                };
    }
}
