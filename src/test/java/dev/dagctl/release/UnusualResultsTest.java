package dev.dagctl.release;

import static dev.dagctl.release.TestDeployer.summarize;
import static dev.dagctl.release.TestDeployer.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.account.QueryResult;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results that a real account may return, but the local emulator never does. */
class UnusualResultsTest {
    private static final String GRAPH = """
            graphs:
              g:
                schedule: 5m
                nodes:
                  r: {sql: SELECT 1}
                  t: {after: r, dynamic_table: SELECT n FROM db.public.one}
            """;
    private static final String NEW_QUERY = GRAPH.replace("SELECT n", "SELECT n * 2 AS n");

    private static final ReleaseFixture account = new ReleaseFixture();

    @BeforeAll
    static void deploy() {
        account.start();
        account.deploy(GRAPH);
    }

    @AfterAll
    static void stop() {
        account.stop();
    }

    @Test
    void columnsMayBeNewInAnotherOrderAndInAnotherCase() {
        CheckedPlan checkedPlan = account.deployer()
                .rewritingResults("", UnusualResultsTest::shuffled)
                .plan(GRAPH);

        assertThat(checkedPlan.plan().steps()).isEmpty();
        assertThat(checkedPlan.findings()).isEmpty();
    }

    private static QueryResult shuffled(QueryResult result) {
        List<ResultColumn> columns = new ArrayList<>();
        result.columns()
                .forEach(column ->
                        columns.add(0, new ResultColumn(column.name().toUpperCase(Locale.ROOT), column.type(), 0, 0)));
        columns.add(0, new ResultColumn("brand_new", "VARCHAR", 0, 0));
        List<List<Object>> rows = new ArrayList<>();
        for (List<Object> row : result.cells()) {
            List<Object> cells = new ArrayList<>(row);
            cells.add("whatever");
            Collections.reverse(cells);
            rows.add(cells);
        }
        return new QueryResult(columns, rows);
    }

    @Test
    void anUnknownRefreshModeIsNoChange() {
        assertThat(account.deployer()
                        .settingColumn("SHOW DYNAMIC", "refresh_mode", "TELEPATHIC")
                        .plan(GRAPH)
                        .plan()
                        .steps())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"SHOW TASKS, state, hibernating", "SHOW TASKS, definition, ''", "SHOW DYNAMIC, text, ''"})
    void whatCannotBeReadIsUnverifiedAndNeverChanged(String listing, String column, String value) {
        TestDeployer deployer = account.deployer().settingColumn(listing, column, value);

        assertThat(deployer.plan(GRAPH).plan().steps()).isEmpty();
        assertThat(summarize(deployer.plan(GRAPH).findings()))
                .isNotEmpty()
                .allMatch(finding -> finding.matches("warning: .* unverified: this role cannot read .* MONITOR on it"));
        assertThat(deployer.preflight(GRAPH))
                .isNotEmpty()
                .allMatch(finding -> finding.matches("error: .* deploy as the role that owns it"));
    }

    @Test
    void aTaskSuspendedByAChangeOfOwnerIsReportedAndResumed() {
        CheckedPlan checkedPlan = account.deployer()
                .settingColumn("SHOW TASKS", "state", "suspended")
                .settingColumn("SHOW TASKS", "last_suspended_reason", "GRANT_OWNERSHIP")
                .plan(GRAPH);

        assertThat(checkedPlan.findings())
                .map(Finding::message)
                .contains("task DB.S.R was suspended when its ownership moved to role ACCOUNTADMIN");
        assertThat(checkedPlan.plan().objects(Step.Action.RESUME)).hasSize(2);
    }

    @Test
    void aMemberOfATaskGraphObjectIsRefused() {
        CheckedPlan checkedPlan = account.deployer()
                .settingColumn("SHOW TASKS", "task_relations", "{\"TaskGraph\": \"DB.S.TG\"}")
                .plan(GRAPH.replace("SELECT 1", "SELECT 2"));

        assertThat(checkedPlan.findings())
                .anyMatch(finding -> finding.isError() && finding.message().contains("DB.S.TG"));
    }

    @Test
    void anUnchangedMemberOfAHiddenTaskGraphObjectIsUnverifiedAndStopsOnlyADeploy() {
        TestDeployer deployer =
                account.deployer().settingColumn("SHOW TASKS", "task_relations", "{\"TaskGraph\": \"DB.S.TG\"}");

        assertThat(deployer.plan(GRAPH).findings()).isNotEmpty().noneMatch(Finding::isError);
        assertThat(deployer.preflight(GRAPH)).anyMatch(line -> line.matches("(?i)error: task DB.S.R is unverified.*"));
    }

    @ParameterizedTest
    @CsvSource({"immutable_where, IMMUTABLE WHERE (n < 5)", "frozen_where, FROZEN WHERE (n < 5)", "frozen_where, n < 5"
    })
    void aFrozenRegionIsKeptHoweverItIsShown(String column, String value) {
        assertThat(account.deployer()
                        .settingColumn("SHOW DYNAMIC", column, value)
                        .plan(NEW_QUERY)
                        .plan()
                        .steps())
                .anyMatch(step -> step.sql().toString().contains("FROZEN WHERE (n < 5)\n"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ALL | USE SECONDARY ROLES ALL",
                "[\"ANALYST\", \"on call\"] | USE SECONDARY ROLES ANALYST, \"on call\"",
                "ANALYST,ON_CALL | USE SECONDARY ROLES ANALYST, ON_CALL",
                "NONE | AS",
                "[] | AS"
            })
    void secondaryRolesAreKeptHoweverTheyAreShown(String shown, String nextLine) {
        TestDeployer deployer = account.deployer()
                .settingColumn("SHOW DYNAMIC", "execute_as_user", "LOADER")
                .settingColumn("SHOW DYNAMIC", "secondary_role_names", shown);

        assertThat(deployer.plan(NEW_QUERY).plan().steps(Step.Phase.OBJECTS).stream()
                        .map(step -> step.sql().toString())
                        .filter(sql -> sql.contains("DYNAMIC TABLE"))
                        .findFirst()
                        .orElseThrow()
                        .lines()
                        .map(String::strip))
                .containsSequence("EXECUTE AS USER LOADER", nextLine);
    }

    @Test
    void aRebuildIsRefusedForARetypedColumnsTagEvenIfPoliciesCannotBeListed() {
        TestDeployer deployer = account.deployer()
                .failingWith(3001, "POLICY_REFERENCES")
                .rewritingResults("ALL_COLUMNS", 1, table("NAME,COLUMN_NAME", "PERSONAL,N"));

        assertThat(deployer.preflight(GRAPH.replace("SELECT n", "SELECT n > 0 AS n")))
                .map(finding -> finding.replaceFirst(", as DB.*", ""))
                .containsExactly(
                        "error: recreating dynamic table DB.S.T would lose its column tags: PERSONAL | remove them first, and set them again after the rebuild",
                        "warning: could not check whether changing dynamic table DB.S.T would lose policies: refused",
                        "note: dynamic table DB.S.T is backed up first");
    }

    @ParameterizedTest
    @CsvSource({"60s, 1 minute", "90m, '1 hour, 30 minutes'", "downstream, DOWNSTREAM"})
    void aReformattedLagIsNoChange(String declared, String shown) {
        assertThat(ValueFormats.LAG.fromShow(shown)).isEqualTo(ValueFormats.LAG.fromYaml(declared));
    }

    @Test
    void aShareIsGrantedToWithoutItsAccount() {
        CheckedPlan checkedPlan = account.deployer()
                .rewritingResults(
                        "SHOW GRANTS ON DYNAMIC",
                        1,
                        table("privilege,granted_to,grantee_name", "SELECT,SHARE,AB123.SALES"))
                .plan(NEW_QUERY);

        assertThat(checkedPlan.account().specs().flatMap(observed -> observed.grants().stream()))
                .map(Grant::toString)
                .containsExactly("SELECT to share SALES");
    }

    @Test
    void aFullPageIsFollowedByTheNextAndOneThatNeverEndsIsAnError() {
        List<String> columns = Kinds.DYNAMIC_TABLE.listing().requiredColumns();
        QueryResult unmanaged = table(
                String.join(",", columns),
                IntStream.range(10_000, 20_000)
                        .mapToObj(number -> "A" + number + ",DB,S" + ",".repeat(columns.size() - 3))
                        .toArray(String[]::new));

        assertThat(account.deployer()
                        .rewritingResults("SHOW DYNAMIC", 1, unmanaged)
                        .plan(GRAPH)
                        .plan()
                        .steps())
                .isEmpty();
        assertThatThrownBy(() -> account.deployer()
                        .rewritingResults("SHOW DYNAMIC", real -> unmanaged)
                        .plan(GRAPH))
                .hasMessageContaining("does not list DYNAMIC TABLES in DB.S beyond");
    }

    @ParameterizedTest
    @CsvSource({
        "SHOW TASKS, schedule",
        "SHOW TASKS, owner",
        "SHOW TASKS, task_relations",
        "SHOW TASKS, name",
        "SHOW DYNAMIC TABLES, target_lag",
        "SHOW DYNAMIC TABLES, comment",
        "SHOW TABLES, comment",
        "SHOW PARAMETERS, level",
        "SHOW GRANTS, grantee_name"
    })
    void aRequiredColumnThatIsMissingIsNamed(String statement, String column) {
        assertThatThrownBy(() ->
                        account.deployer().withoutColumn(statement, column).plan(NEW_QUERY))
                .hasMessage("the result of %s is missing the column %s", statement, column);
    }

    @ParameterizedTest
    @CsvSource({"SHOW TASKS, overlap_policy", "SHOW TASKS, execute_as_user", "SHOW DYNAMIC, initialization_warehouse"})
    void aColumnThatOnlyNewerAccountsHaveMayBeMissing(String statement, String column) {
        assertThat(account.deployer()
                        .withoutColumn(statement, column)
                        .plan(GRAPH)
                        .plan()
                        .steps())
                .isEmpty();
    }

    @Test
    void anEmptyOwnerIsReadFromTheGrantsOrReportedAsUnchecked() {
        String edited = GRAPH.replace("SELECT 1", "SELECT 2");
        TestDeployer deployer = account.deployer().settingColumn("SHOW TASKS", "owner", "");
        assertThat(deployer.preflight(edited, TestDeployer.IN_PLACE)).isEmpty();

        assertThat(deployer.settingColumn("SHOW GRANTS ON TASK", "grantee_name", "UNMANAGED")
                        .preflight(edited, TestDeployer.IN_PLACE))
                .anyMatch(finding -> finding.startsWith("error: task DB.S.R is owned by role UNMANAGED"));
        assertThat(deployer.rewritingResults("SHOW GRANTS ON TASK", real -> table("privilege"))
                        .preflight(edited, TestDeployer.IN_PLACE))
                .anyMatch(finding -> finding.matches("warning: unchecked: .* task DB.S.R, whose owner .*"));
    }

    @ParameterizedTest
    @CsvSource({
        "initialization_warehouse, NONE",
        "cluster_by, NONE",
        "immutable_where, NONE",
        "execute_as_user, INVALID"
    })
    void aPlaceholderIsNotSentBack(String column, String placeholder) {
        TestDeployer deployer = account.deployer().settingColumn("SHOW DYNAMIC", column, placeholder);

        assertThat(deployer.plan(GRAPH).plan().steps()).isEmpty();
        assertThat(deployer.plan(NEW_QUERY).plan().steps())
                .isNotEmpty()
                .noneMatch(step -> step.sql().toString().contains(placeholder));
    }

    @Test
    void aTableWhoseUserWasDroppedGetsNoCreateOrAlterWithoutAUser() {
        TestDeployer deployer = account.deployer().settingColumn("SHOW DYNAMIC", "execute_as_user", "INVALID");

        assertThat(deployer.preflight(NEW_QUERY))
                .anyMatch(finding -> finding.matches("error: .* without its EXECUTE AS USER.*"));
        assertThat(summarize(deployer.plan(GRAPH).findings()))
                .anyMatch(finding -> finding.contains("a user who no longer exists"));
    }
}
