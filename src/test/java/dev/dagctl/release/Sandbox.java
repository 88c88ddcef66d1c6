package dev.dagctl.release;

import dev.dagctl.acceptance.Rehearsal;
import dev.dagctl.acceptance.TestTimer;
import dev.dagctl.account.Result;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Actor;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Row;
import dev.dagctl.model.Strategy;
import dev.dagctl.plan.Allowance;
import dev.dagctl.plan.Directives;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.standin.Interceptor;
import dev.dagctl.standin.StandIn;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** One stand-in whose schema DB.S is emptied between trials, and plain SQL to see what is in it. */
final class Sandbox implements AutoCloseable {
    private static final List<String> TASK_COLUMNS = List.of(
            "name",
            "state",
            "warehouse",
            "schedule",
            "definition",
            "config",
            "overlap_policy",
            "task_relations",
            "comment");

    private final TestTimer timer = new TestTimer();
    private final StandIn standIn = StandIn.inMemory(timer);
    private final Transport admin = new DirectTransport(standIn);

    private Failure lastFailure;

    Sandbox() {
        sql(
                "CREATE DATABASE DB",
                "CREATE WAREHOUSE WH",
                "CREATE ROLE ANALYST",
                "CREATE TABLE DB.PUBLIC.ONE AS SELECT 1 AS N");
    }

    void reset() {
        sql("CREATE OR REPLACE SCHEMA DB.S");
        // Earlier trials drop out of the query history, which keeps reading it quick.
        timer.advance(Duration.ofDays(8));
    }

    /** As a process of its own would, with everything allowed. Returns whether it succeeded. */
    boolean deploy(Blueprint blueprint, Strategy strategy, Interceptor interceptor) {
        return deploy(blueprint, pruning(strategy), interceptor);
    }

    private boolean deploy(Blueprint blueprint, Directives directives, Interceptor interceptor) {
        try (Transport transport = new DirectTransport(standIn)) {
            standIn.intercept(statement -> statement.queryTag().equals(transport.tag())
                    ? interceptor.before(Rehearsal.unwrapped(statement))
                    : Interceptor.Verdict.PROCEED);
            Actor actor = Operator.of(transport, Map.of("GITHUB_SHA", "0"), Path.of(""));
            List<Allowance> everything = Stream.of(Hazard.values())
                    .map(hazard -> new Allowance(hazard, ""))
                    .toList();
            new Deployer(
                            new Context(transport, actor, timer, new Interrupt(), text -> {}),
                            new Deployer.Limits(everything, Duration.ZERO, Duration.ZERO),
                            proposal -> {})
                    .deploy("deploy", blueprint, directives);
            return true;
        } catch (Failure failure) {
            lastFailure = failure;
            return false;
        } finally {
            standIn.intercept(Interceptor.NONE);
        }
    }

    void deploy(Blueprint blueprint, Strategy strategy) {
        if (!deploy(blueprint, strategy, Interceptor.NONE)) {
            throw lastFailure;
        }
    }

    void deployWithoutPruning(Blueprint blueprint) {
        if (!deploy(blueprint, Directives.PLAIN, Interceptor.NONE)) {
            throw lastFailure;
        }
    }

    String lastFailure() {
        return String.valueOf(lastFailure);
    }

    Proposal plan(Blueprint blueprint, Strategy strategy) {
        return new Survey(admin).review(blueprint, pruning(strategy));
    }

    /** With the account's answers passed through a function first. */
    Proposal plan(Blueprint blueprint, BiFunction<String, Result, Result> answers) {
        try (Transport transport = new DirectTransport(standIn, answers)) {
            return new Survey(transport).review(blueprint, Directives.PLAIN);
        }
    }

    /** The same with the checks of a deploy. */
    Proposal examine(Blueprint blueprint, Directives directives, BiFunction<String, Result, Result> answers) {
        try (Transport transport = new DirectTransport(standIn, answers)) {
            return Deployer.examine(transport, blueprint, directives, List.of(Allowance.parse("rebuild")));
        }
    }

    private static Directives pruning(Strategy strategy) {
        return new Directives(
                Optional.of(strategy),
                false,
                Set.of(Directives.Removal.UNDECLARED_GRAPHS, Directives.Removal.UNDECLARED_DATA),
                List.of());
    }

    boolean hasOpenRelease() {
        return rows("SHOW TABLES LIKE 'DAGCTL_JOURNAL%' IN SCHEMA DB.S").stream()
                .anyMatch(journal -> !journal.text("comment").contains("no release is open"));
    }

    void letTheLeaseExpire() {
        timer.advance(Duration.ofMinutes(2));
    }

    void sql(String... statements) {
        Stream.of(statements).forEach(this::rows);
    }

    List<Row> rows(String query) {
        return admin.execute(Sql.written(new UserSql(query))).rows();
    }

    /** Every object by its name, with all that defines it. A refresh task includes its table. */
    SortedMap<String, String> state() {
        SortedMap<String, String> state = new TreeMap<>();
        for (Row table : rows("SHOW DYNAMIC TABLES IN SCHEMA DB.S")) {
            state.put(
                    table.text("name"),
                    table.text("text").replaceFirst("(?s).*?\\sAS\\s+(?=SELECT)", "") + table.text("comment"));
        }
        for (Row task : rows("SHOW TASKS IN SCHEMA DB.S")) {
            String name = task.text("name");
            Stream<String> parameters = rows("SHOW PARAMETERS IN TASK DB.S." + name).stream()
                    .filter(row -> row.text("level").equals("TASK"))
                    .map(row -> row.text("key") + "=" + row.text("value"));
            state.put(
                    name,
                    Stream.concat(TASK_COLUMNS.stream().map(task::text), parameters)
                                    .toList()
                            + state.getOrDefault(name.replace("REFRESH_", ""), ""));
        }
        return state;
    }

    List<String> grants() {
        return rows("SHOW GRANTS TO ROLE ANALYST").stream()
                .map(row -> row.text("privilege") + " " + row.text("name"))
                .sorted()
                .toList();
    }

    /** The state of each graph whose root is started. */
    Set<Map<String, String>> startedGraphs() {
        List<Row> roots = rows("SHOW TASKS IN SCHEMA DB.S ROOT ONLY").stream()
                .filter(root -> root.text("state").equals("started"))
                .toList();
        if (roots.isEmpty()) {
            return Set.of();
        }
        SortedMap<String, String> state = state();
        List<Row> tasks = rows("SHOW TASKS IN SCHEMA DB.S");
        Set<Map<String, String>> graphs = new HashSet<>();
        for (Row root : roots) {
            Map<String, String> graph = new TreeMap<>(Map.of(root.text("name"), state.get(root.text("name"))));
            for (int depth = 0; depth < tasks.size(); depth++) {
                tasks.stream()
                        .filter(task -> graph.keySet().stream()
                                .anyMatch(member -> task.text("task_relations").contains("DB.S." + member + '"')))
                        .forEach(task -> graph.put(task.text("name"), state.get(task.text("name"))));
            }
            graphs.add(graph);
        }
        return graphs;
    }

    @Override
    public void close() {
        admin.close();
        standIn.close();
    }
}
