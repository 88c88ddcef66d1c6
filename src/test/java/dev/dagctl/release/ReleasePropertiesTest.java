package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.result.Row;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Property tests of a release's guarantees, over generated pairs of definitions. For a longer run: {@code mvn test
 * -Dtest=ReleasePropertiesTest -Dpairs=20 -Dseed=100 -Dnodes=7 -DeveryFault=true}.
 */
@Execution(ExecutionMode.CONCURRENT)
class ReleasePropertiesTest {
    private static final int PAIRS = Integer.getInteger("pairs", 1);
    private static final int FIRST_SEED = Integer.getInteger("seed", 1);

    private static final int NODES = Integer.getInteger("nodes", 4);

    /** Whether each statement gets every kind of fault. Otherwise the kinds rotate from one statement to the next. */
    private static final boolean EVERY_FAULT = Boolean.getBoolean("everyFault");

    /** One statement in this many gets a fault. The seed decides which. */
    private static final int ONE_IN = EVERY_FAULT ? 1 : Integer.getInteger("faultOneIn", 19);

    /** The strategies of the two definitions. */
    private enum Strategies {
        REPLACE(0),
        IN_PLACE(1),
        ATOMIC(200),
        /** In each definition one graph is atomic, and it is the other one in the next. */
        CONVERSION(400);

        private final int seedOffset;

        Strategies(int seedOffset) {
            this.seedOffset = seedOffset;
        }

        String declare(String graphs, boolean firstIsAtomic) {
            String atomic = switch (this) {
                case REPLACE, IN_PLACE -> "none";
                case ATOMIC -> "one|two";
                case CONVERSION -> firstIsAtomic ? "one" : "two";
            };
            return graphs.replaceAll("(?m)^  (%s):\n".formatted(atomic), "$0    strategy: atomic\n");
        }

        PlanSettings settings() {
            return TestDeployer.pruning(this == IN_PLACE ? DeployStrategy.IN_PLACE : DeployStrategy.REPLACE);
        }
    }

    private enum Fault {
        SQL_ERROR,
        LOST_REPLY,
        /** The process is killed before the statement. A kill just after it is the same as one before the next. */
        CRASH
    }

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private DagctlException lastFailure;

    /** Deploys through the interceptor, and returns whether the deploy succeeded. */
    private boolean deploy(DesiredState desired, Strategies strategy, StatementInterceptor interceptor) {
        try {
            account.deployer(interceptor).deploy(desired, strategy.settings());
            return true;
        } catch (DagctlException failure) {
            lastFailure = failure;
            return false;
        }
    }

    private void deploy(DesiredState desired, Strategies strategy) {
        account.deployer().deploy(desired, strategy.settings());
    }

    private CheckedPlan plan(DesiredState desired, Strategies strategy) {
        return account.deployer().plan(desired, strategy.settings());
    }

    @ParameterizedTest
    @EnumSource(Strategies.class)
    void deployingOverAnyDefinitionGivesTheSameStateAsAFreshDeploy(Strategies strategy) {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + Math.max(2, 8 * PAIRS / ONE_IN); seed++) {
            Random random = new Random(seed);
            String before = strategy.declare(RandomPipeline.graphs(random, 7), seed % 2 == 0);
            String after = strategy.declare(RandomPipeline.graphs(random, 7), seed % 2 != 0);
            String scenario = "seed %s%n%s%n%s".formatted(seed, before, after);
            DesiredState desired = TestDefinitions.desiredState(after);
            account.reset();
            deploy(desired, strategy);
            Map<String, String> fresh = account.state();
            account.reset();
            deploy(TestDefinitions.desiredState(before), strategy);

            assertThat(deploy(desired, strategy, StatementInterceptor.NONE))
                    .as(() -> scenario + lastFailure)
                    .isTrue();

            assertThat(account.state()).as(scenario).isEqualTo(fresh);
            assertThat(plan(desired, strategy).isPending()).as(scenario).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(Strategies.class)
    void aFaultAtAnyStatementNeverStartsMixedVersionsAndTheNextDeployRecovers(Strategies strategy) {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + PAIRS; seed++) {
            new Trial(2L * seed + strategy.seedOffset, strategy, false).injectFaultsInTurn();
        }
    }

    @ParameterizedTest
    @EnumSource(Strategies.class)
    void recoversFromAFaultAtAnyStatementOfARollback(Strategies strategy) {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + PAIRS; seed++) {
            new Trial(1000L + 2L * seed + strategy.seedOffset, strategy, true).injectFaultsInTurn();
        }
    }

    private final class Trial {
        private final Random random;
        private final Strategies strategy;
        private final boolean duringRollback;
        private final String scenario;
        private final DesiredState before;
        private final DesiredState after;
        private final List<String> manualChanges = new ArrayList<>();
        private final Set<Map<String, String>> consistentGraphs = new HashSet<>();
        private final List<Map<String, String>> mixedGraphs = new CopyOnWriteArrayList<>();
        private final Map<String, String> oldState;
        private final Map<String, String> newState;
        private final List<String> oldGrants;
        private final List<String> newGrants;
        private final String lastStep;
        private boolean isInInitialState;

        Trial(long seed, Strategies strategy, boolean duringRollback) {
            this.random = new Random(seed * 7919);
            String oldGraphs = strategy.declare(RandomPipeline.graphs(random, NODES), seed / 2 % 2 == 0);
            String newGraphs = strategy.declare(RandomPipeline.graphs(random, NODES), seed / 2 % 2 != 0);
            this.strategy = strategy;
            this.duringRollback = duringRollback;
            this.scenario = "seed %s%n%s%n%s".formatted(seed, oldGraphs, newGraphs);
            this.before = TestDefinitions.desiredState(oldGraphs);
            this.after = TestDefinitions.desiredState(newGraphs);
            setUp();
            chooseManualChanges();
            setUp();
            oldState = account.state();
            oldGrants = account.grants();
            consistentGraphs.addAll(account.startedGraphs());
            List<Step> steps = plan(after, strategy).plan().steps();
            lastStep = steps.get(steps.size() - 1).sql().toString();
            deploy(after, strategy);
            newState = account.state();
            newGrants = account.grants();
            consistentGraphs.addAll(account.startedGraphs());
        }

        /** Chooses the manual changes: a grant on one random task, and a pause of another. */
        private void chooseManualChanges() {
            List<Row> tasks = account.rows("SHOW TASKS IN SCHEMA DB.S");
            if (strategy == Strategies.ATOMIC || strategy == Strategies.CONVERSION) {
                // A root shares its grants with its TASK GRAPH object, and a single node cannot be paused.
                Row granted = tasks.get(random.nextInt(tasks.size()));
                manualChanges.add("GRANT OPERATE ON TASK DB.S.%s TO ROLE ANALYST".formatted(granted.text("name")));
                Optional.ofNullable(Json.parse(granted.text("task_relations")).get("TaskGraph"))
                        .ifPresent(graph -> manualChanges.add(
                                "GRANT OPERATE ON TASK GRAPH %s TO ROLE ANALYST".formatted(graph.asText())));
                account.rows("SHOW TASK GRAPHS IN SCHEMA DB.S").stream()
                        .filter(graph -> random.nextInt(3) == 0)
                        .forEach(graph ->
                                manualChanges.add("ALTER TASK GRAPH DB.S.%s SUSPEND".formatted(graph.text("name"))));
                return;
            }
            List<String> startedRoots = account.rows("SHOW TASKS IN SCHEMA DB.S ROOT ONLY").stream()
                    .filter(root -> root.text("state").equals("started"))
                    .map(root -> root.text("name"))
                    .toList();
            String paused = tasks.get(random.nextInt(tasks.size())).text("name");
            manualChanges.add("GRANT OPERATE ON TASK DB.S.%s TO ROLE ANALYST"
                    .formatted(tasks.get(random.nextInt(tasks.size())).text("name")));
            startedRoots.forEach(root -> manualChanges.add("ALTER TASK DB.S.%s SUSPEND".formatted(root)));
            manualChanges.add("ALTER TASK DB.S.%s SUSPEND".formatted(paused));
            startedRoots.stream()
                    .filter(root -> !root.equals(paused))
                    .forEach(root -> manualChanges.add("ALTER TASK DB.S.%s RESUME".formatted(root)));
        }

        private void setUp() {
            account.reset();
            deploy(before, strategy);
            manualChanges.forEach(account::sql);
        }

        void injectFaultsInTurn() {
            int injected = 0;
            List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
            Collections.shuffle(faults, random);
            for (int round = 0; round < (EVERY_FAULT ? faults.size() : 1); round++) {
                int position = random.nextInt(ONE_IN);
                while (deployWithFault(faults.get((position / ONE_IN + round) % faults.size()), position)) {
                    injected++;
                    position += ONE_IN;
                }
            }
            assertThat(injected * ONE_IN).as(scenario).isGreaterThan(15);
        }

        /**
         * Deploys with a fault at this position and checks the outcome. Returns false if there is no such statement.
         */
        private boolean deployWithFault(Fault fault, int position) {
            if (!isInInitialState) {
                setUp();
            }
            isInInitialState = false;
            FaultInjector injector = new FaultInjector(fault, position);
            boolean succeeded = deploy(after, strategy, checkingForMixedGraphs(injector));
            if (injector.faultedStatement == null) {

                return false;
            }
            String description = "%s at statement %s: %s%n%s%n%s"
                    .formatted(fault, position, injector.faultedStatement, lastFailure, scenario);
            recordMixedGraphs();
            if (fault != Fault.CRASH) {
                assertThat(account.state()).as(description).isEqualTo(succeeded ? newState : oldState);
            }
            account.expireLease();
            assertThat(mixedGraphs).as(description).isEmpty();
            // If nothing changed, skip the recovery deploy: the deploy for the next position serves as one.
            isInInitialState =
                    !succeeded && !account.hasOpenRelease() && account.state().equals(oldState);
            if (isInInitialState) {
                assertThat(account.grants()).as(description).isEqualTo(oldGrants);
                return true;
            }
            assertThat(deploy(after, strategy, checkingForMixedGraphs(StatementInterceptor.NONE)))
                    .as(() -> description + lastFailure)
                    .isTrue();

            assertThat(mixedGraphs).as(description).isEmpty();
            assertThat(account.state()).as(description).isEqualTo(newState);
            assertThat(account.grants()).as(description).isEqualTo(newGrants);
            assertThat(plan(after, strategy).isPending()).as(description).isFalse();
            return true;
        }

        /**
         * Wraps the interceptor to check for mixed versions after each statement that could change or start a graph.
         */
        private StatementInterceptor checkingForMixedGraphs(StatementInterceptor inner) {
            AtomicBoolean changed = new AtomicBoolean();
            return statement -> {
                if (changed.getAndSet(isStep(statement))) {
                    recordMixedGraphs();
                }
                return inner.before(statement);
            };
        }

        private void recordMixedGraphs() {
            account.startedGraphs().stream()
                    .filter(graph -> !consistentGraphs.contains(graph))
                    .forEach(mixedGraphs::add);
        }

        /**
         * Injects one fault at a position, counted from the first statement. To test a rollback, it first fails the
         * last step, and counts from the start of the rollback that follows.
         */
        private final class FaultInjector implements StatementInterceptor {
            private final Fault fault;
            private int countdown;
            private boolean stepFailed;
            private boolean rollingBack;
            private String faultedStatement;

            FaultInjector(Fault fault, int position) {
                this.fault = fault;
                this.countdown = position;
            }

            @Override
            public synchronized StatementAction before(Statement statement) {
                if (faultedStatement != null && fault == Fault.CRASH) {
                    return StatementAction.LOSE_REQUEST;
                }
                rollingBack |= stepFailed && statement.text().contains("QUERY_HISTORY");
                // A step that fails in a batch is resent alone, and the release fails only if it fails again.
                if (fault == Fault.SQL_ERROR
                        && !rollingBack
                        && statement.text().equals(faultedStatement)
                        && isStep(statement)) {
                    return StatementAction.REFUSE;
                }
                if (duringRollback && !rollingBack && statement.text().equals(lastStep)) {
                    stepFailed = true;
                    return StatementAction.REFUSE;
                }
                if ((duringRollback && !rollingBack) || countdown-- != 0) {
                    return StatementAction.PROCEED;
                }
                faultedStatement = statement.text();
                stepFailed |= fault == Fault.SQL_ERROR;
                return switch (fault) {
                    case SQL_ERROR -> StatementAction.REFUSE;
                    case LOST_REPLY -> StatementAction.LOSE_REPLY;
                    case CRASH -> StatementAction.LOSE_REQUEST;
                };
            }
        }
    }

    private static boolean isStep(StatementInterceptor.Statement statement) {
        return Stream.of("SHOW", "SELECT", "DESCRIBE", "EXPLAIN").noneMatch(statement.text()::startsWith)
                && !statement.text().contains("DAGCTL_");
    }
}
