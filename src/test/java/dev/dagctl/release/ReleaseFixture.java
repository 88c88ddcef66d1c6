package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.acceptance.SentStatements;
import dev.dagctl.acceptance.TestTimer;
import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.model.result.Row;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.release.journal.JournalReader;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A JUnit extension that provides a fresh emulator with the schema DB.S, and helpers to inspect it with SQL. */
public final class ReleaseFixture implements BeforeEachCallback, AfterEachCallback {
    public static final String CHANGED = TestDefinitions.CHAIN.replace("'a'", "'new'");
    public static final String OTHER_GRAPH =
            "  h: {schedule: 5m, nodes: {x: {sql: SELECT 'x'}, y: {after: x, sql: SELECT 'y'}}}\n";
    public static final String TABLE = "dynamic_tables: {t: {target_lag: 1h, query: 'SELECT n FROM db.public.one'}}\n";
    public static final List<String> OLD =
            List.of("A started SELECT 'a'", "B started SELECT 'b'", "R started SELECT 'r'");
    public static final List<String> NEW =
            List.of("A started SELECT 'new'", "B started SELECT 'b'", "R started SELECT 'r'");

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
    private final Map<String, StatementInterceptor> interceptors = new ConcurrentHashMap<>();
    private Emulator emulator;
    private Transport admin;

    @Override
    public void beforeEach(ExtensionContext context) {
        start();
    }

    /** For tests that only read, and so can share one. */
    void start() {
        emulator = Emulator.inMemory(timer);
        emulator.intercept(statement -> interceptors
                .getOrDefault(statement.queryTag(), StatementInterceptor.NONE)
                .before(CliHarness.unwrapBatchStatement(statement)));
        // A separate user keeps the test's own statements out of the query history that releases read.
        emulator.openSession(Map.of()).executeAll("CREATE USER OBSERVER; GRANT ROLE ACCOUNTADMIN TO USER OBSERVER", 2);
        admin = new DirectTransport(emulator, Map.of("user", "OBSERVER", "role", "ACCOUNTADMIN"));
        sql(
                "CREATE DATABASE DB",
                "CREATE SCHEMA DB.S",
                "CREATE WAREHOUSE WH",
                "USE WAREHOUSE WH",
                "CREATE ROLE ANALYST");
        sql("CREATE TABLE DB.PUBLIC.ONE AS SELECT 1 AS N");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        stop();
    }

    void stop() {
        emulator.close();
    }

    void reset() {
        sql("CREATE OR REPLACE SCHEMA DB.S");
        // Earlier trials drop out of the query history, which keeps reading it fast.
        timer.advance(Duration.ofDays(8));
    }

    public TestDeployer deployer() {
        return deployer(StatementInterceptor.NONE);
    }

    /** Returns a deployer whose statements, and no others, pass through the interceptor. */
    public TestDeployer deployer(StatementInterceptor interceptor) {
        DirectTransport transport = new DirectTransport(emulator, Map.of());
        interceptors.put(transport.tag(), interceptor);
        return new TestDeployer(transport, timer);
    }

    /** Returns a deployer with this role. The role is created if necessary, and may use DB.S and WH. */
    public TestDeployer deployerAs(String role) {
        Stream.of(
                        "CREATE ROLE IF NOT EXISTS %s",
                        "GRANT ROLE %s TO ROLE SYSADMIN",
                        "GRANT USAGE ON DATABASE DB TO ROLE %s",
                        "GRANT USAGE ON SCHEMA DB.S TO ROLE %s",
                        "GRANT USAGE ON WAREHOUSE WH TO ROLE %s")
                .forEach(statement -> sql(statement.formatted(role)));
        return new TestDeployer(new DirectTransport(emulator, Map.of("role", role, "warehouse", "WH")), timer);
    }

    public void deploy(String sections) {
        deployer().deploy(sections);
    }

    /** Leaves a release open, and its lock expired. */
    public void dieDeploying(String sections, PlanSettings settings, String statement) {
        assertThatThrownBy(() -> deployer(SentStatements.crashingAt(statement)).deploy(sections, settings))
                .isInstanceOf(DagctlException.class);
        expireLease();
    }

    /** Stages a file, and waits for the pipes that load it. */
    void put(String target, String text) {
        emulator.put(target, text);
    }

    public TestTimer timer() {
        return timer;
    }

    /** Each task as its name, state and body. */
    public List<String> tasks() {
        return rows("SHOW TASKS IN SCHEMA DB.S").stream()
                .map(task -> String.join(" ", task.text("name"), task.text("state"), task.text("definition")))
                .toList();
    }

    /** Each release as its number, command and outcome. */
    public List<String> releases() {
        return JournalReader.read(admin, TestDefinitions.desiredState("")).entries().stream()
                .map(entry -> entry.number() + " " + entry.command() + " " + entry.outcome())
                .toList();
    }

    public boolean hasOpenRelease() {
        return rows("SHOW TABLES LIKE 'DAGCTL_JOURNAL%' IN SCHEMA DB.S").stream()
                .anyMatch(journal -> !journal.text("comment").contains("no release is open"));
    }

    void expireLease() {
        timer.advance(Duration.ofMinutes(2));
    }

    public void sql(String... statements) {
        Stream.of(statements).forEach(this::rows);
    }

    public List<Row> rows(String query) {
        return admin.execute(Sql.fromUser(new UserSql(query))).rows();
    }

    /** Returns the full definition of every object, by name. A refresh task includes its table. */
    public SortedMap<String, String> state() {
        SortedMap<String, String> state = new TreeMap<>();
        for (Row table : rows("SHOW DYNAMIC TABLES IN SCHEMA DB.S")) {
            state.put(
                    table.text("name"),
                    table.text("text").replaceFirst("(?s).*?\\sAS\\s+(?=SELECT)", "") + table.text("comment"));
        }
        Set<String> members = new HashSet<>();
        for (Row graph : rows("SHOW TASK GRAPHS IN SCHEMA DB.S")) {
            Map<String, String> committed = committed(graph);
            members.addAll(committed.keySet());
            String ddl = rows("SELECT GET_DDL('TASK GRAPH', 'DB.S.%s') AS DDL".formatted(graph.text("name")))
                    .get(0)
                    .text("ddl");
            state.put(
                    "graph " + graph.text("name"),
                    String.join(
                            " ",
                            graph.text("state"),
                            graph.text("has_pending_changes"),
                            ddl.replaceFirst("(?is).*task graph", ""),
                            committed.toString()));
        }
        for (Row task : rows("SHOW TASKS IN SCHEMA DB.S")) {
            String name = task.text("name");
            Stream<String> parameters = rows("SHOW PARAMETERS IN TASK DB.S." + name).stream()
                    .filter(row -> row.text("level").equals("TASK"))
                    .map(row -> row.text("key") + "=" + row.text("value"));
            state.put(
                    name,
                    Stream.concat(
                                            TASK_COLUMNS.stream()
                                                    .filter(column ->
                                                            !column.equals("state") || !members.contains(name))
                                                    .map(task::text),
                                            parameters)
                                    .toList()
                            + state.getOrDefault(name.replace("REFRESH_", ""), ""));
        }
        return state;
    }

    /** The committed version of a TASK GRAPH object, by task. A refresh task includes its table as it is now. */
    private Map<String, String> committed(Row graph) {
        Map<String, String> tables = new HashMap<>();
        rows("SHOW DYNAMIC TABLES IN SCHEMA DB.S")
                .forEach(table -> tables.put(
                        "REFRESH_" + table.text("name"),
                        table.text("text").replaceFirst("(?s).*?\\sAS\\s+(?=SELECT)", "")));
        Map<String, String> tasks = new TreeMap<>();
        for (Row task : rows("SHOW COMMITTED TASKS IN GRAPH DB.S." + graph.text("name"))) {
            tasks.put(
                    task.text("name"),
                    Stream.of("warehouse", "definition", "task_relations", "task_parameters", "comment")
                                    .map(task::text)
                                    .toList()
                            + tables.getOrDefault(task.text("name"), ""));
        }
        return tasks;
    }

    /** Starts the runs that are due, and waits for them. */
    void runSchedules() {
        emulator.tick();
        emulator.awaitIdle();
    }

    public List<String> grants() {
        return rows("SHOW GRANTS TO ROLE ANALYST").stream()
                .map(row -> row.text("privilege") + " " + row.text("name"))
                .sorted()
                .toList();
    }

    /** The state of each graph whose root is started, and the committed version of each started TASK GRAPH object. */
    Set<Map<String, String>> startedGraphs() {
        Set<Map<String, String>> graphs = new HashSet<>();
        rows("SHOW TASK GRAPHS IN SCHEMA DB.S").stream()
                .filter(graph -> graph.text("state").equals("STARTED"))
                .forEach(graph -> graphs.add(committed(graph)));
        List<Row> roots = rows("SHOW TASKS IN SCHEMA DB.S ROOT ONLY").stream()
                .filter(root -> root.text("state").equals("started")
                        && !root.text("task_relations").contains("Graph"))
                .toList();
        if (roots.isEmpty()) {
            return graphs;
        }
        SortedMap<String, String> state = state();
        List<Row> tasks = rows("SHOW TASKS IN SCHEMA DB.S");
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

    public OutageRetry retry() {
        return new OutageRetry(timer, notice -> {});
    }
}
