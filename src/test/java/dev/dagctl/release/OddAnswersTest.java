package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.account.Refused;
import dev.dagctl.account.Result;
import dev.dagctl.definition.Declared;
import dev.dagctl.kinds.Forms;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Column;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Grant;
import dev.dagctl.model.Strategy;
import dev.dagctl.plan.Directives;
import dev.dagctl.plan.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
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
    static void deploy() {
        account = new Sandbox();
        account.reset();
        deployed = Declared.blueprint(GRAPH);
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
    void aTaskThatAChangeOfOwnerStoppedIsNamedAndStartedAgain() {
        Proposal proposal = account.plan(
                deployed,
                (statement, result) -> showing("SHOW TASKS", "state", "suspended")
                        .apply(
                                statement,
                                showing("SHOW TASKS", "last_suspended_reason", "GRANT_OWNERSHIP")
                                        .apply(statement, result)));

        assertThat(proposal.findings())
                .map(Finding::message)
                .contains("task DB.S.R was stopped when it was given to role ACCOUNTADMIN");
        assertThat(proposal.plan().objects(Step.Action.RESUME)).hasSize(2);
    }

    @Test
    void aMemberOfATaskGraphObjectIsRefused() {
        Proposal proposal = account.plan(
                Declared.blueprint(GRAPH.replace("SELECT 1", "SELECT 2")),
                showing("SHOW TASKS", "task_relations", "{\"TaskGraph\": \"DB.S.TG\"}"));

        assertThat(proposal.findings())
                .anyMatch(finding -> finding.isError() && finding.message().contains("DB.S.TG"));
    }

    @ParameterizedTest
    @CsvSource({"immutable_where, IMMUTABLE WHERE (n < 5)", "frozen_where, FROZEN WHERE (n < 5)", "frozen_where, n < 5"
    })
    void aFrozenRegionIsKeptHoweverItIsShown(String column, String value) {
        Proposal proposal = account.plan(
                Declared.blueprint(GRAPH.replace("SELECT n", "SELECT n * 2 AS n")),
                showing("SHOW DYNAMIC", column, value));

        assertThat(proposal.plan().steps())
                .anyMatch(step -> step.sql().toString().contains("FROZEN WHERE (n < 5)\n"));
    }

    @Test
    void aRebuildIsRefusedForAColumnsTagEvenIfPoliciesCannotBeListed() {
        Proposal proposal = account.examine(
                deployed, new Directives(Optional.empty(), false, Set.of(), List.of("t")), (statement, result) -> {
                    if (statement.contains("POLICY_REFERENCES")) {
                        throw new Refused(3001, "Insufficient privileges", null);
                    }
                    return statement.contains("ALL_COLUMNS")
                            ? new Result(result.columns(), List.of(List.of("PERSONAL")))
                            : result;
                });

        assertThat(proposal.findings())
                .extracting(Finding::message)
                .containsExactly(
                        "making dynamic table DB.S.T anew would lose its column tags: PERSONAL",
                        "could not check whether making dynamic table DB.S.T anew would lose policies: Insufficient privileges");
    }

    @ParameterizedTest
    @CsvSource({"60s, 1 minute", "90m, '1 hour, 30 minutes'", "downstream, DOWNSTREAM"})
    void aLagInOtherWordsIsTheSameLag(String declared, String shown) {
        assertThat(Forms.LAG.fromShow(shown)).isEqualTo(Forms.LAG.fromYaml(declared));
    }

    @Test
    void aShareIsGrantedToWithoutItsAccount() {
        Proposal proposal = account.plan(
                Declared.blueprint(GRAPH.replace("SELECT n", "SELECT n * 2 AS n")),
                (statement, result) -> statement.startsWith("SHOW GRANTS ON DYNAMIC")
                        ? new Result(
                                texts("privilege", "granted_to", "grantee_name"),
                                List.of(List.of("SELECT", "SHARE", "AB123.SALES")))
                        : result);

        assertThat(proposal.account().resources().flatMap(found -> found.grants().stream()))
                .map(Grant::toString)
                .containsExactly("SELECT to share SALES");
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
        return new Result(
                texts("name", "database_name", "schema_name"),
                IntStream.range(0, 10_000)
                        .mapToObj(index -> List.<Object>of("A%05d".formatted(index), "DB", "S"))
                        .toList());
    }

    private static List<Column> texts(String... names) {
        return Stream.of(names).map(name -> new Column(name, "VARCHAR", 0, 0)).toList();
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
