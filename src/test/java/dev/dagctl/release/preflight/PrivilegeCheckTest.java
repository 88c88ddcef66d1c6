package dev.dagctl.release.preflight;

import static dev.dagctl.definition.TestDefinitions.CHAIN;
import static dev.dagctl.definition.TestDefinitions.desiredState;
import static dev.dagctl.release.ReleaseFixture.CHANGED;
import static dev.dagctl.release.ReleaseFixture.OTHER_GRAPH;
import static dev.dagctl.release.TestDeployer.IN_PLACE;
import static dev.dagctl.release.TestDeployer.summarize;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.Step;
import dev.dagctl.release.Deployer;
import dev.dagctl.release.ReleaseFixture;
import dev.dagctl.release.TestDeployer;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The findings for a role that lacks privileges. */
class PrivilegeCheckTest {
    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private TestDeployer deployer(String role) {
        TestDeployer deployer = account.deployerAs(role);
        account.sql(
                "GRANT EXECUTE TASK ON ACCOUNT TO ROLE " + role,
                "GRANT CREATE TASK, CREATE TABLE ON SCHEMA DB.S TO ROLE " + role);
        return deployer;
    }

    private static List<String> hints(List<String> findings) {
        return findings.stream()
                .map(finding -> finding.replaceFirst(": .* \\| ", ": "))
                .toList();
    }

    @Test
    void eachMissingPrivilegeComesWithItsGrant() {
        TestDeployer deployer = account.deployerAs("D");
        account.sql("REVOKE USAGE ON WAREHOUSE WH FROM ROLE D", "GRANT MONITOR ON WAREHOUSE WH TO ROLE D");

        List<String> findings = deployer.preflight(CHAIN.replace("schedule:", "error_integration: mail\n    schedule:")
                .replace("b: {", "b: {serverless: true, "));

        assertThat(hints(findings))
                .containsExactly(
                        "error: GRANT CREATE TABLE ON SCHEMA DB.S TO ROLE D;",
                        "error: GRANT CREATE TASK ON SCHEMA DB.S TO ROLE D;",
                        "error: GRANT EXECUTE TASK ON ACCOUNT TO ROLE D;",
                        "error: GRANT EXECUTE MANAGED TASK ON ACCOUNT TO ROLE D;",
                        "error: GRANT USAGE ON WAREHOUSE WH TO ROLE D;",
                        "error: GRANT USAGE ON INTEGRATION MAIL TO ROLE D;");
        assertThat(findings.get(2)).contains("needs EXECUTE TASK on the account to run tasks");
    }

    @Test
    void aReleaseNeedsOnlyWhatItUsesButTheDoctorAsksForAll() {
        TestDeployer deployer = deployer("D");
        deployer.deploy(CHAIN);
        account.sql(
                "REVOKE EXECUTE TASK ON ACCOUNT FROM ROLE D",
                "REVOKE CREATE TASK ON SCHEMA DB.S FROM ROLE D",
                "GRANT CREATE VIEW ON SCHEMA DB.S TO ROLE D");

        assertThat(deployer.preflight(CHAIN + "views: {v: {query: SELECT 1 AS n}}"))
                .isEmpty();
        assertThat(hints(summarize(
                        Deployer.checkAll(deployer.transport(), desiredState(CHAIN), PlanSettings.DEFAULT, List.of())
                                .findings())))
                .containsExactly(
                        "error: GRANT CREATE TASK ON SCHEMA DB.S TO ROLE D;",
                        "error: GRANT EXECUTE TASK ON ACCOUNT TO ROLE D;");
        account.sql("ALTER TASK DB.S.R SUSPEND");
        assertThat(hints(deployer.preflight(CHAIN.replace("schedule:", "enabled: true\n    schedule:"))))
                .contains("error: GRANT EXECUTE TASK ON ACCOUNT TO ROLE D;");
    }

    @Test
    void whatCannotBeReadIsOnlyAWarning() {
        assertThat(account.deployerAs("D").failingWith(3001, "SHOW GRANTS TO").preflight(CHAIN))
                .isNotEmpty()
                .allMatch(finding -> finding.startsWith("warning"));
    }

    @Test
    void theSessionNeedsAWarehouseOfItsOwn() {
        assertThat(account.deployer()
                        .settingColumn("CURRENT_WAREHOUSE", "WAREHOUSE_NAME", "")
                        .preflight(CHAIN))
                .singleElement()
                .asString()
                .startsWith("error: the session has no warehouse");
    }

    @Test
    void futureOwnershipIsCheckedForCreatedTypesAndSchemaGrantsOverrideDatabaseGrants() {
        TestDeployer deployer = deployer("D");
        account.sql(
                "GRANT OWNERSHIP ON FUTURE VIEWS IN SCHEMA DB.S TO ROLE ANALYST",
                "GRANT OWNERSHIP ON FUTURE TABLES IN DATABASE DB TO ROLE ANALYST",
                "GRANT OWNERSHIP ON FUTURE TASKS IN DATABASE DB TO ROLE ANALYST");
        assertThat(deployer.preflight(CHAIN))
                .hasSize(2)
                .anyMatch(finding ->
                        finding.startsWith("error: a future grant gives each new task in DB.S to role ANALYST"));

        account.sql(
                "GRANT MONITOR ON FUTURE TASKS IN SCHEMA DB.S TO ROLE ANALYST",
                "GRANT OWNERSHIP ON FUTURE TABLES IN SCHEMA DB.S TO ROLE D");

        assertThat(deployer.preflight(CHAIN)).isEmpty();
    }

    @Test
    void underManagedAccessOnlyTheSchemasOwnerCanGrant() {
        String granting = CHAIN.replace("b: {", "b: {grants: {monitor: [public]}, ");
        assertThat(deployer("D").preflight(granting)).isEmpty();
        account.sql("CREATE OR REPLACE SCHEMA DB.S WITH MANAGED ACCESS");
        TestDeployer deployer = deployer("D");

        assertThat(deployer.preflight(granting))
                .singleElement()
                .asString()
                .startsWith(
                        "error: schema DB.S has managed access, so role D cannot give or restore the grants on task DB.S.B |");
        assertThat(deployer.preflight(CHAIN)).isEmpty();
        assertThat(deployer.settingColumn("SHOW SCHEMAS", "owner", "D").preflight(granting))
                .isEmpty();
    }

    @Test
    void aGranteeThatIsNotListedIsAWarning() {
        assertThat(account.deployer()
                        .preflight(CHAIN.replace("b: {", "b: {grants: {monitor: [analyst, typo, db.readers]}, ")))
                .singleElement()
                .asString()
                .startsWith("warning: grants name the role TYPO");
    }

    @Test
    void anotherRolesTaskCannotBeChangedUnlessThatRoleIsInTheSession() {
        account.deploy(CHAIN);
        TestDeployer deployer = deployer("D");
        account.sql("GRANT MONITOR ON ALL TASKS IN SCHEMA DB.S TO ROLE D");

        assertThat(hints(deployer.preflight(CHANGED, IN_PLACE)))
                .containsExactly(
                        "error: deploy as its owner, or GRANT OWNERSHIP ON TASK DB.S.A TO ROLE D COPY CURRENT GRANTS;",
                        "error: deploy as its owner, or GRANT OWNERSHIP ON TASK DB.S.R TO ROLE D COPY CURRENT GRANTS;");
        assertThat(deployer.settingColumn("IS_ROLE_IN_SESSION", "ACTIVE", "true")
                        .preflight(CHANGED, IN_PLACE))
                .isEmpty();
    }

    @Test
    void aGraphKeepsOneOwner() {
        deployer("D").deploy(CHAIN + OTHER_GRAPH);
        TestDeployer admin = account.deployer();

        assertThat(admin.preflight(CHANGED + OTHER_GRAPH))
                .singleElement()
                .asString()
                .startsWith("warning: graph g is owned by role D, and will be owned by and run as role ACCOUNTADMIN");
        assertThat(admin.preflight(CHAIN + "      c: {after: b, sql: SELECT 1}\n" + OTHER_GRAPH, IN_PLACE))
                .singleElement()
                .asString()
                .startsWith("error: graph g is owned by role D, and its new tasks");
        assertThat(admin.preflight(CHANGED + OTHER_GRAPH, IN_PLACE)).isEmpty();
    }

    @Test
    void aReadOnlyRoleTreatsAnObjectAsNewOnlyIfTheJournalConfirmsIt() {
        account.deploy(CHAIN);
        TestDeployer reader = account.deployerAs("READER");

        CheckedPlan blind = reader.plan(CHAIN + OTHER_GRAPH);
        assertThat(blind.plan().unverified()).hasSize(5);
        assertThat(summarize(blind.findings()))
                .anyMatch(finding -> finding.startsWith("warning: this role sees no journal in DB.S"));

        account.sql("GRANT REFERENCES ON TABLE DB.S.DAGCTL_JOURNAL_SHOP TO ROLE READER");
        CheckedPlan partly = reader.plan(CHAIN + OTHER_GRAPH);
        assertThat(partly.plan().objects(Step.Action.CREATE)).hasSize(2);
        assertThat(summarize(partly.findings()))
                .hasSize(3)
                .allMatch(finding -> finding.contains("this role cannot see it"));
    }

    @Test
    void aPlanThatSeesEveryObjectReadsNoPrivileges() {
        account.deploy(CHAIN);
        TestDeployer deployer = account.deployer();

        deployer.plan(CHAIN);

        assertThat(deployer.transport().requests()).hasSize(2);
    }

    @Test
    void eachSchemaIsCheckedOnlyForItsOwnObjects() {
        TestDeployer deployer = deployer("D");
        account.sql("CREATE SCHEMA DB.Z WITH MANAGED ACCESS", "GRANT USAGE, CREATE TABLE ON SCHEMA DB.Z TO ROLE D");
        DesiredState both = TestDefinitions.files(
                CliHarness.HEADER + CHAIN.replace("b: {", "b: {grants: {monitor: [public]}, "),
                "database: DB\nschema: Z\n");

        assertThat(Deployer.checkAll(deployer.transport(), both, PlanSettings.DEFAULT, List.of())
                        .findings())
                .isEmpty();
    }

    @Test
    void databaseRolesAreFollowedOnlyInTheProjectsDatabases() {
        TestDeployer deployer = deployer("D")
                .rewritingResults(
                        "GRANTS TO ROLE PUBLIC",
                        real -> TestDeployer.table(
                                "privilege,granted_on,name",
                                "USAGE,DATABASE_ROLE,SNOWFLAKE.CORTEX_USER",
                                "USAGE,DATABASE_ROLE,OTHER.READER"));

        assertThat(RolePrivileges.read(deployer.transport(), List.of(SchemaName.parse("DB.S")))
                        .complete())
                .isTrue();
        assertThat(RolePrivileges.read(deployer.transport(), List.of(SchemaName.parse("OTHER.S")))
                        .includes("NOBODY"))
                .isFalse();

        assertThat(deployer.sent("DATABASE ROLE")).containsExactly("SHOW GRANTS TO DATABASE ROLE OTHER.READER");
    }
}
