package dev.dagctl.acceptance;

import static dev.dagctl.acceptance.DeployTest.CHAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests the checks that run before the first write, and the messages for a role that lacks privileges. */
@VariantsInProcess
class PreflightTest {
    private static final String PIPELINE = CHAIN + """
            t: {schedule: 1h, nodes: {base: {dynamic_table: SELECT id FROM orders}, tidy: {after: base, serverless: true, sql: CALL tidy()}}}
            """;
    private static final Pattern GRANT = Pattern.compile("GRANT [^;]+;");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @BeforeEach
    void createSourceAndRoles() {
        dagctl.sql("CREATE TABLE ORDERS AS SELECT 1 AS ID", "ALTER TABLE ORDERS SET CHANGE_TRACKING = TRUE");
        for (String role : List.of("DEPLOYER", "READER")) {
            dagctl.sql(
                    "CREATE ROLE " + role,
                    "GRANT ROLE %s TO ROLE SYSADMIN".formatted(role),
                    "GRANT ROLE %s TO USER %s"
                            .formatted(role, dagctl.emulator().endpoint().user()),
                    "GRANT USAGE ON DATABASE DB TO ROLE " + role,
                    "GRANT USAGE ON SCHEMA DB.S TO ROLE " + role);
        }
    }

    @Test
    @OverTheDriver
    void allMissingObjectsAreReportedTogether() {
        dagctl.write(
                "graphs/other.yaml",
                "database: DB\nschema: GONE\nwarehouse: WH\ngraphs: {o: {nodes: {o: {sql: SELECT 1}}}}");
        dagctl.write("graphs/third.yaml", "database: NOWHERE\nschema: S\n");

        dagctl.deploy("t: {warehouse: nope, on_stream: typo, nodes: {base: {dynamic_table: SELECT id FROM lost}}}")
                .assertExit(1)
                .assertOutputContains(
                        "schema DB.GONE does not exist",
                        "database NOWHERE",
                        "warehouse NOPE does not exist",
                        "warning: task DB.S.REFRESH_BASE waits for DB.S.TYPO, which does not exist",
                        "reads DB.S.LOST");

        assertThat(dagctl.takeWrites()).isEmpty();
    }

    @Test
    void theSuggestedGrantsAreEnoughToDeployAndRunEvenWhenInherited() {
        dagctl.useRole("DEPLOYER");
        CommandResult refused = dagctl.deploy(PIPELINE)
                .assertExit(1)
                .assertOutputContains(
                        "GRANT EXECUTE TASK ON ACCOUNT TO ROLE DEPLOYER;",
                        "GRANT EXECUTE MANAGED TASK ON ACCOUNT TO ROLE DEPLOYER;",
                        "GRANT CREATE TASK ON SCHEMA DB.S TO ROLE DEPLOYER;",
                        "GRANT CREATE DYNAMIC TABLE ON SCHEMA DB.S TO ROLE DEPLOYER;");
        assertThat(grantsIn(dagctl.run("doctor").assertExit(1))).isEqualTo(grantsIn(refused));
        assertThat(dagctl.takeWrites()).isEmpty();

        dagctl.sql(
                "CREATE ROLE BASE_ROLE",
                "CREATE ROLE MIDDLE",
                "GRANT ROLE BASE_ROLE TO ROLE MIDDLE",
                "GRANT ROLE MIDDLE TO ROLE DEPLOYER");
        grantsIn(refused).forEach(grant -> dagctl.sql(grant.replace("DEPLOYER", "BASE_ROLE")));

        dagctl.run("doctor").assertSucceeded();
        assertThat(dagctl.deploy(PIPELINE).assertSucceeded().allOutput()).doesNotContain("warning");
        assertThat(dagctl.deploy(PIPELINE.replace("'a'", "'a2'").replace("FROM orders", "FROM orders WHERE id > 0"))
                        .assertSucceeded()
                        .allOutput())
                .doesNotContain("warning");
        dagctl.run("run-root", "g").assertSucceeded();
    }

    @Test
    void unreadablePrivilegesAreOnlyAWarning() {
        dagctl.intercept(SentStatements.failing("SHOW GRANTS TO"));

        dagctl.deploy(CHAIN).assertSucceeded().assertOutputContains("warning", "could not be read");
    }

    @Test
    void aQueryThatDoesNotCompileIsFoundBeforeAnythingIsSuspended() {
        dagctl.deploy(PIPELINE).assertSucceeded();
        dagctl.takeWrites();

        dagctl.deploy(PIPELINE.replace("SELECT id", "SELECT idd"))
                .assertExit(1)
                .assertOutputContains("does not compile", "IDD");

        assertThat(dagctl.takeWrites()).isEmpty();
    }

    @Test
    void aTaskOwnedByAnotherRoleStopsTheDeployBeforeAnySuspend() {
        deployAsDeployer();
        dagctl.sql(
                "ALTER TASK R SUSPEND",
                "ALTER TASK B SUSPEND",
                "GRANT OWNERSHIP ON TASK B TO ROLE READER COPY CURRENT GRANTS",
                "ALTER TASK R RESUME");
        dagctl.takeWrites();

        dagctl.deploy(PIPELINE).assertExit(1).assertOutputContains("task DB.S.B exists, but has another owner");
        dagctl.sql("GRANT MONITOR ON TASK B TO ROLE DEPLOYER");
        dagctl.deploy(PIPELINE)
                .assertExit(1)
                .assertOutputContains("owned by role READER", "GRANT OWNERSHIP ON TASK DB.S.B TO ROLE DEPLOYER");

        assertThat(dagctl.takeWrites()).noneMatch(sql -> sql.endsWith("SUSPEND"));
    }

    @Test
    void aReadOnlyRoleIsToldWhatItCannotSeeAndWakesNoWarehouse() {
        deployAsDeployer();
        dagctl.useRole("READER");
        String extended = PIPELINE + "new: {nodes: {fresh: {sql: SELECT 1}}}\n";

        JsonNode withoutAccess =
                dagctl.plan(PIPELINE, "--format", "json").assertSucceeded().json();
        assertThat(withoutAccess.path("steps")).isEmpty();
        assertThat(withoutAccess.path("unverified")).hasSize(6);

        dagctl.sql(
                "GRANT MONITOR ON ALL TASKS IN SCHEMA DB.S TO ROLE READER",
                "GRANT SELECT ON DYNAMIC TABLE BASE TO ROLE READER",
                "GRANT REFERENCES ON TABLE DAGCTL_JOURNAL_SHOP TO ROLE READER");
        JsonNode withPartialAccess =
                dagctl.plan(extended, "--format", "json").assertSucceeded().json();
        assertThat(withPartialAccess.path("unverified").toString()).isEqualTo("[\"DB.S.BASE\"]");
        assertThat(withPartialAccess.path("steps").findValuesAsText("object")).containsExactly("DB.S.FRESH");

        dagctl.sql("GRANT MONITOR ON DYNAMIC TABLE BASE TO ROLE READER");
        dagctl.writeGraphs(PIPELINE);
        dagctl.assertPlanIsEmpty();
    }

    private void deployAsDeployer() {
        dagctl.useRole("DEPLOYER");
        grantsIn(dagctl.deploy(PIPELINE)).forEach(dagctl::sql);
        dagctl.deploy(PIPELINE).assertSucceeded();
    }

    private static List<String> grantsIn(CommandResult outcome) {
        return GRANT.matcher(outcome.allOutput())
                .results()
                .map(grant -> grant.group())
                .toList();
    }

    @Test
    void aFutureOwnershipGrantToAnotherRoleStopsTheDeploy() {
        deployAsDeployer();
        dagctl.sql("GRANT OWNERSHIP ON FUTURE TASKS IN SCHEMA DB.S TO ROLE READER");
        dagctl.takeWrites();

        dagctl.deploy(PIPELINE.replace("'a'", "'a2'"))
                .assertExit(1)
                .assertOutputContains("a future grant gives each new task in DB.S to role READER");

        dagctl.sql(
                "REVOKE OWNERSHIP ON FUTURE TASKS IN SCHEMA DB.S FROM ROLE READER",
                "GRANT OWNERSHIP ON FUTURE TASKS IN DATABASE DB TO ROLE READER");
        dagctl.deployFiles()
                .assertExit(1)
                .assertOutputContains("a future grant gives each new task in DB.S to role READER");
        dagctl.sql("GRANT MONITOR ON FUTURE TASKS IN SCHEMA DB.S TO ROLE READER");
        dagctl.run("doctor").assertSucceeded();
        assertThat(dagctl.takeWrites()).isEmpty();
    }

    /** Even a release that only alters its own task creates a lock table, and resumes a root. */
    @Test
    void aChangeInPlaceIsRefusedIfItsLockOrItsResumeWouldFail() {
        deployAsDeployer();
        dagctl.sql(
                "GRANT OWNERSHIP ON FUTURE TABLES IN DATABASE DB TO ROLE READER",
                "REVOKE CREATE TABLE ON SCHEMA DB.S FROM ROLE DEPLOYER",
                "REVOKE EXECUTE TASK ON ACCOUNT FROM ROLE DEPLOYER");
        dagctl.takeWrites();

        dagctl.deploy(PIPELINE.replace("'a'", "'a2'"), "--strategy", "in-place")
                .assertExit(1)
                .assertOutputContains(
                        "a future grant gives each new table in DB.S to role READER",
                        "GRANT CREATE TABLE ON SCHEMA DB.S TO ROLE DEPLOYER;",
                        "GRANT EXECUTE TASK ON ACCOUNT TO ROLE DEPLOYER;");

        assertThat(dagctl.takeWrites()).isEmpty();
    }

    @Test
    void grantsThatCannotBeRestoredUnderManagedAccessStopAReplace() {
        dagctl.sql("CREATE OR REPLACE SCHEMA DB.S WITH MANAGED ACCESS", "GRANT USAGE ON SCHEMA DB.S TO ROLE DEPLOYER");
        dagctl.useRole("DEPLOYER");
        grantsIn(dagctl.deploy(CHAIN)).forEach(dagctl::sql);
        dagctl.deploy(CHAIN).assertSucceeded();
        dagctl.sql("GRANT MONITOR ON TASK DB.S.A TO ROLE READER");
        dagctl.takeWrites();

        dagctl.deploy(CHAIN.replace("'a'", "'a2'"))
                .assertExit(1)
                .assertOutputContains("has managed access", "task DB.S.A", "in-place");
        assertThat(dagctl.takeWrites()).isEmpty();
        dagctl.deployFiles("--strategy", "in-place").assertSucceeded();
    }
}
