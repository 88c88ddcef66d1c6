package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.definition.Declared;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Strategy;
import dev.dagctl.plan.Change;
import dev.dagctl.sql.Sql;
import dev.dagctl.standin.Interceptor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Releases that need several batches, and what keeps a plan from reading every task. */
class LargeReleaseTest {
    private Sandbox account;

    @BeforeEach
    void start() {
        account = new Sandbox();
        account.reset();
    }

    @AfterEach
    void stop() {
        account.close();
    }

    /** Chains of these lengths, each task with a parameter. */
    private Blueprint chains(int version, int... lengths) {
        StringBuilder yaml = new StringBuilder("graphs:\n");
        for (int graph = 0; graph < lengths.length; graph++) {
            yaml.append("  g%s:\n    schedule: 1h\n    nodes:\n".formatted(graph));
            for (int node = 0; node < lengths[graph]; node++) {
                String after = node == 0 ? "" : ", after: g%s_%s".formatted(graph, node - 1);
                yaml.append("      g%s_%s: {sql: CALL step(%s), parameters: {query_tag: t%2$s}%s}\n"
                        .formatted(graph, node, version, after));
            }
        }
        return Declared.blueprint(yaml.toString());
    }

    private List<String> sentByPlan(Blueprint blueprint, Consumer<Proposal> check) {
        List<String> sent = new CopyOnWriteArrayList<>();
        check.accept(account.plan(blueprint, (statement, result) -> {
            sent.add(statement);
            return result;
        }));
        return sent;
    }

    private List<String> tasks() {
        return account.rows("SHOW TASKS IN SCHEMA DB.S").stream()
                .map(task -> task.text("state") + " " + task.text("definition"))
                .toList();
    }

    @Test
    void aFailureInTheMiddleOfABatchIsNamedAndEveryGraphGoesBack() {
        account.deploy(chains(1, 130, 125), Strategy.REPLACE);
        Interceptor refusal = statement -> statement.text().startsWith("CREATE TASK DB.S.G0_70\n")
                        && statement.text().contains("step(2)")
                ? Interceptor.Verdict.REFUSE
                : Interceptor.Verdict.PROCEED;

        assertThat(account.deploy(chains(2, 130, 125), Strategy.REPLACE, refusal))
                .isFalse();

        assertThat(account.lastFailure()).contains("could not create task DB.S.G0_70", "rolled back");
        assertThat(tasks()).hasSize(255).containsOnly("started CALL step(1)");
    }

    @Test
    void aPlanReadsNoParametersUntilTheRootHasBeenSuspended() {
        Blueprint blueprint = chains(1, 3, 2);
        account.deploy(blueprint, Strategy.REPLACE);
        assertThat(sentByPlan(blueprint, plan -> assertThat(plan.isPending()).isFalse()))
                .noneMatch(sql -> sql.startsWith("SHOW PARAMETERS"));

        account.sql(
                "ALTER TASK DB.S.G0_0 SUSPEND",
                "ALTER TASK DB.S.G0_2 SET QUERY_TAG = 'by hand'",
                "ALTER TASK DB.S.G0_0 RESUME");

        assertThat(sentByPlan(
                        blueprint,
                        plan -> assertThat(plan.plan().changes())
                                .singleElement()
                                .matches(Change::byHand)))
                .filteredOn(sql -> sql.startsWith("SHOW PARAMETERS"))
                .hasSize(3);
    }

    @Test
    void aGraphThatWasPausedAtItsReleaseOrIsNotInTheFilesGetsNoSeal() {
        Blueprint both = chains(1, 2, 2);
        account.deploy(both, Strategy.REPLACE);
        account.sql(
                "ALTER TASK DB.S.G0_0 SUSPEND",
                "ALTER TASK DB.S.G1_0 SUSPEND",
                "ALTER TASK DB.S.G1_1 SET TIMEZONE = 'UTC'",
                "ALTER TASK DB.S.G1_0 RESUME");
        account.deployWithoutPruning(chains(2, 2));
        account.sql("ALTER TASK DB.S.G0_1 SET TIMEZONE = 'UTC'", "ALTER TASK DB.S.G0_0 RESUME");

        assertThat(account.plan(chains(2, 2).plus(both.only(task -> task.graph().equals("g1"))), Strategy.IN_PLACE)
                        .plan()
                        .changes())
                .map(change -> change.id().name().toString())
                .containsExactly("DB.S.G0_1", "DB.S.G1_1");
    }

    @Test
    void batchesAreCappedInBytes() {
        Sql large = Sql.literal("é".repeat(100_000));

        assertThat(Batches.of(List.of(large, large, large, Sql.literal("x".repeat(900_000)), large), sql -> sql))
                .map(List::size)
                .containsExactly(2, 1, 1, 1);
    }
}
