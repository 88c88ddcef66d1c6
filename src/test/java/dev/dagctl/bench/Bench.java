package dev.dagctl.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark that scripts/bench runs. It prints Markdown tables, and asserts nothing. */
@Command(name = "scripts/bench", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Bench implements Callable<Integer> {
    enum Suite {
        RELEASES,
        OFFLINE,
        TESTS,
        DATA,
        PREVIEW
    }

    @Parameters(paramLabel = "SUITE", description = "Any of releases, offline, tests, data and preview.")
    private List<Suite> suites = List.of(Suite.values());

    @Option(names = "--sizes", split = ",", description = "Numbers of tasks, in the order of measuring.")
    private List<Integer> sizes = List.of(10_000, 1000, 100, 10);

    @Option(names = "--shapes", split = ",", description = "Above 1,000 tasks only the last is used.")
    private List<GraphShape> shapes = List.of(GraphShape.values());

    @Option(names = "--plain-up-to", description = "The largest size for which the plain path is measured too.")
    private int plainUpTo = 10_000;

    @Option(names = "--request-ms", description = "The delay of each HTTP request.")
    private int requestMillis = 300;

    @Option(names = "--statement-ms", description = "The cost of each statement.")
    private int statementMillis = 30;

    @Option(names = "--jobs", description = "How many projects to measure at once. They mostly wait.")
    private int jobs = 4;

    @Option(names = "--rows", description = "Observations, for the data and preview suites.")
    private int rows = 16_000_000;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        for (Suite suite : suites) {
            switch (suite) {
                case RELEASES -> releases();
                case OFFLINE -> OfflineBench.run();
                case TESTS -> TestsBench.run();
                case DATA -> new DataBench().run(rows);
                case PREVIEW -> PreviewBench.run(rows);
            }
            System.out.println();
        }
        return 0;
    }

    private void releases() throws Exception {
        System.out.printf(
                "Simulated latency: %s ms a request, %s ms a statement.%n%n%s%n",
                requestMillis, statementMillis, ReleaseBench.HEADER);
        ExecutorService threads = Executors.newFixedThreadPool(jobs);
        List<Future<List<String>>> results = new ArrayList<>();
        for (int size : sizes) {
            for (GraphShape shape : size > 1000 ? shapes.subList(shapes.size() - 1, shapes.size()) : shapes) {
                for (boolean plain : size > plainUpTo ? List.of(false) : List.of(false, true)) {
                    results.add(threads.submit(new ReleaseBench(
                            shape,
                            size,
                            ReleaseBench.schemas(size),
                            plain,
                            Duration.ofMillis(requestMillis),
                            Duration.ofMillis(statementMillis))));
                }
            }
        }
        // The everyday project with many schemas: a graph of ten tasks in each of ten.
        for (boolean plain : List.of(false, true)) {
            results.add(threads.submit(new ReleaseBench(
                    shapes.get(shapes.size() - 1),
                    100,
                    10,
                    plain,
                    Duration.ofMillis(requestMillis),
                    Duration.ofMillis(statementMillis))));
        }
        for (Future<List<String>> result : results) {
            result.get().forEach(System.out::println);
        }
    }
}
