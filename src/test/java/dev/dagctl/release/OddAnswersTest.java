package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.account.Result;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Column;
import dev.dagctl.model.Strategy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real account may answer and the stand-in never does. */
class OddAnswersTest {
    private static final String GRAPH = """
            graphs:
              g:
                schedule: 5m
                nodes:
                  r: {sql: SELECT 1}
                  t: {after: r, dynamic_table: SELECT n FROM db.public.one}
            """;

    private static Sandbox account;
    private static Blueprint deployed;

    @BeforeAll
    static void deploy(@TempDir Path folder) {
        account = new Sandbox(folder);
        account.reset();
        deployed = account.load(GRAPH);
        account.deploy(deployed, Strategy.REPLACE);
    }

    @AfterAll
    static void stop() {
        account.close();
    }

    @Test
    void columnsMayBeNewInAnotherOrderAndInAnotherCase() {
        Proposal proposal = account.plan(deployed, (statement, result) -> {
            List<Column> columns = new ArrayList<>();
            result.columns()
                    .forEach(column ->
                            columns.add(0, new Column(column.name().toUpperCase(Locale.ROOT), column.type(), 0, 0)));
            columns.add(0, new Column("brand_new", "VARCHAR", 0, 0));
            return new Result(
                    columns,
                    result.cells().stream()
                            .map(row -> {
                                List<Object> cells = new ArrayList<>(row);
                                cells.add("whatever");
                                Collections.reverse(cells);
                                return cells;
                            })
                            .toList());
        });

        assertThat(proposal.plan().steps()).isEmpty();
        assertThat(proposal.findings()).isEmpty();
    }

    @Test
    void anUnknownRefreshModeIsNoChange() {
        assertThat(account.plan(deployed, showing("SHOW DYNAMIC", "refresh_mode", "TELEPATHIC"))
                        .plan()
                        .steps())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"SHOW TASKS, state, hibernating", "SHOW TASKS, definition, ''", "SHOW DYNAMIC, text, ''"})
    void whatCannotBeReadIsUnverifiedAndNeverChanged(String listing, String column, String value) {
        Proposal proposal = account.plan(deployed, showing(listing, column, value));

        assertThat(proposal.plan().steps()).isEmpty();
        assertThat(proposal.plan().unverified()).isNotEmpty();
    }

    @Test
    void aMemberOfATaskGraphObjectIsRefused() {
        Proposal proposal = account.plan(
                account.load(GRAPH.replace("SELECT 1", "SELECT 2")),
                showing("SHOW TASKS", "task_relations", "{\"TaskGraph\": \"DB.S.TG\"}"));

        assertThat(proposal.findings())
                .anyMatch(finding -> finding.isError() && finding.message().contains("DB.S.TG"));
    }

    @Test
    void aFullPageIsFollowedByTheNextAndOneThatNeverEndsIsAnError() {
        assertThat(account.plan(
                                deployed,
                                (statement, result) ->
                                        statement.startsWith("SHOW DYNAMIC") && !statement.contains(" FROM ")
                                                ? fullPage()
                                                : result)
                        .plan()
                        .steps())
                .isEmpty();

        assertThatThrownBy(() -> account.plan(
                        deployed, (statement, result) -> statement.startsWith("SHOW DYNAMIC") ? fullPage() : result))
                .hasMessageContaining("does not list DYNAMIC TABLES in DB.S beyond");
    }

    /** Strangers that sort before our table, as many as a page holds. */
    private static Result fullPage() {
        List<Column> columns = Stream.of("name", "database_name", "schema_name")
                .map(name -> new Column(name, "VARCHAR", 0, 0))
                .toList();
        return new Result(
                columns,
                IntStream.range(0, 10_000)
                        .mapToObj(index -> List.<Object>of("A%05d".formatted(index), "DB", "S"))
                        .toList());
    }

    private static BiFunction<String, Result, Result> showing(String listing, String column, String value) {
        return (statement, result) -> {
            if (!statement.startsWith(listing)) {
                return result;
            }
            int index = result.columns().stream().map(Column::name).toList().indexOf(column);
            return new Result(
                    result.columns(),
                    result.cells().stream()
                            .map(row -> {
                                List<Object> cells = new ArrayList<>(row);
                                cells.set(index, value);
                                return cells;
                            })
                            .toList());
        };
    }
}
