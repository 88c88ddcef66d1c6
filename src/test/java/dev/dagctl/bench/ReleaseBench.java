package dev.dagctl.bench;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.emulator.DirectSession;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.emulator.fault.RequestInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Measures five commands on one generated project. The plain path is the baseline: no batches, no parallel requests and
 * no parameter cache.
 */
record ReleaseBench(GraphShape shape, int size, int schemas, boolean plain, Duration perRequest, Duration perStatement)
        implements Callable<List<String>> {
    static final String HEADER = """
            | Tasks | Work | Path | Requests | Statements | Seconds | Seconds off | Requests off | Peak MB |
            |---|---|---|--:|--:|--:|--:|--:|--:|""";

    private static final int MAX_GRAPH = 1000;
    private static final int SMALL_GRAPH = 100;
    private static final int GRAPHS_IN_A_SCHEMA = 10;

    /** Writes the project. More tasks than one graph may hold are split into graphs of 100, ten to a schema. */
    static void define(BenchWorkspace workspace, String folder, GraphShape shape, int size, IntUnaryOperator version)
            throws IOException {
        define(workspace, folder, shape, size, schemas(size), version);
    }

    private static void define(
            BenchWorkspace workspace, String folder, GraphShape shape, int size, int schemas, IntUnaryOperator version)
            throws IOException {
        int graphs = size <= MAX_GRAPH ? 1 : GRAPHS_IN_A_SCHEMA;
        int tasks = size <= MAX_GRAPH ? size / schemas : SMALL_GRAPH;
        for (int schema = 0; schema < schemas; schema++) {
            int first = schema * graphs * tasks;
            workspace.write(
                    "%s/s%s.yaml".formatted(folder, schema),
                    shape.yaml(schema, graphs, tasks, task -> version.applyAsInt(first + task)));
        }
    }

    static int schemas(int size) {
        return Math.max(1, size / MAX_GRAPH);
    }

    @Override
    public List<String> call() throws IOException, InterruptedException {
        try (BenchWorkspace workspace = new BenchWorkspace();
                Emulator account = Emulator.inMemory(InstantSource.system());
                DirectSession admin = account.openSession(Map.of())) {
            workspace.environment().putAll(CliHarness.connectByDefault(workspace.directory(), account.endpoint()));
            List.of("CREATE DATABASE DB", "CREATE WAREHOUSE WH").forEach(admin::execute);
            IntStream.range(0, schemas).forEach(schema -> admin.execute("CREATE SCHEMA DB.S" + schema));

            List<String> rows = new ArrayList<>();
            for (Work work : List.of(
                    new Work("first deploy", task -> 1, "deploy --yes"),
                    new Work("no-op plan", task -> 1, "plan --detailed-exitcode"),
                    new Work(
                            "one task, in-place", task -> task == size / 2 ? 2 : 1, "deploy --yes --strategy in-place"),
                    new Work("full replace", task -> 3, "deploy --yes"))) {
                define(workspace, "graphs", shape, size, schemas, work.version());
                if (plain) {
                    invalidateParameterCache(admin);
                }
                rows.add(measure(workspace, account, work.name(), work.command()));
            }
            // The conversion is not measured, so it runs with no latency.
            account.interceptRequests(request -> RequestInterceptor.RequestAction.PROCEED);
            account.intercept(StatementInterceptor.NONE);
            defineAtomic(workspace, task -> 3);
            workspace.dagctl("deploy", "--yes");
            defineAtomic(workspace, task -> task == size / 2 ? 4 : 3);
            if (plain) {
                // Any new version invalidates the parameter cache.
                admin.execute("SHOW TASK GRAPHS IN DATABASE DB")
                        .rows()
                        .forEach(graph -> admin.execute(
                                "ALTER TASK GRAPH DB.%s.%s COMMIT".formatted(graph.get(4), graph.get(1))));
            }
            rows.add(measure(workspace, account, "one task, atomic", "deploy --yes"));
            return rows;
        }
    }

    private String measure(BenchWorkspace workspace, Emulator account, String work, String command)
            throws IOException, InterruptedException {
        SimulatedLatency latency = new SimulatedLatency(account, perRequest, perStatement, !plain);
        BenchWorkspace.Cost cost = workspace.dagctl((command + (plain ? " --one-by-one" : "")).split(" ", -1));
        return "| %s, %s | %s | %s | %s |"
                .formatted(
                        schemas == 1 ? size : "%s in %s schemas".formatted(size, schemas),
                        shape,
                        work,
                        plain ? "plain" : "dagctl",
                        latency.cells(cost));
    }

    private void defineAtomic(BenchWorkspace workspace, IntUnaryOperator version) throws IOException {
        define(workspace, "graphs", shape, size, schemas, version);
        for (int schema = 0; schema < schemas; schema++) {
            Path file = workspace.directory().resolve("graphs/s%s.yaml".formatted(schema));
            Files.writeString(
                    file, Files.readString(file).replace("    nodes:\n", "    strategy: atomic\n    nodes:\n"));
        }
    }

    private record Work(String name, IntUnaryOperator version, String command) {}

    /** Invalidates the parameter cache: once a root has been suspended, each task's parameters must be read again. */
    private void invalidateParameterCache(DirectSession admin) {
        for (int schema = 0; schema < schemas; schema++) {
            for (List<Object> root : admin.execute("SHOW TASKS IN SCHEMA DB.S%s ROOT ONLY".formatted(schema))
                    .rows()) {
                admin.execute("ALTER TASK DB.S%s.%s SUSPEND".formatted(schema, root.get(1)));
                admin.execute("ALTER TASK DB.S%s.%s RESUME".formatted(schema, root.get(1)));
            }
        }
    }
}
