package dev.dagctl.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures {@code dagctl test} on the reporting pipeline, with one test and with a hundred. */
final class TestsBench {
    /** Each takes two nodes. A # stands for the number of the test. */
    private static final String SMALL = """
              test_#:
                given:
                  raw.post_feed:
                    - { post_id: #, channel_id: 1, status: live, posted_at: 2026-01-05, loaded_at: 2026-01-05 }
                    - { post_id: 0, channel_id: 1, status: deleted, posted_at: 2026-01-05, loaded_at: 2026-01-05 }
                expect:
                  post: [{ post_id: #, channel_id: 1 }]
            """;

    /** Each runs all nine nodes of the graph. */
    private static final String WHOLE_GRAPH = """
              test_#:
                given:
                  raw.campaign_brief: [{ campaign_id: 1, name: Soup, hashtag: "\\x23soup", starts_on: 2026-01-01 }]
                  raw.post_feed: [{ post_id: 1, channel_id: 1, caption: "\\x23soup", posted_at: 2026-01-05 }]
                  raw.observation_feed: [{ post_id: 1, observed_at: 2026-01-06, views: #, shares: 0 }]
                run: core
                expect:
                  campaign_performance: [{ campaign_id: 1, posts: 1, views: # }]
            """;

    private TestsBench() {}

    static void run() throws Exception {
        System.out.println("| Each test runs | Seconds, 1 test | Seconds, 100 tests | Times |\n|---|--:|--:|--:|");
        try (BenchWorkspace workspace = new BenchWorkspace()) {
            copyPipeline(workspace);
            for (String test : List.of(SMALL, WHOLE_GRAPH)) {
                double one = seconds(workspace, test, 1);
                double hundred = seconds(workspace, test, 100);
                System.out.printf(
                        "| %s | %.2f | %.2f | %.1f |%n",
                        test.equals(SMALL) ? "two nodes" : "all nine nodes of `core`", one, hundred, hundred / one);
            }
        }
    }

    private static void copyPipeline(BenchWorkspace workspace) throws IOException {
        Path checkout = BenchWorkspace.CHECKOUT;
        try (Stream<Path> files = Files.walk(checkout.resolve("sql"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                workspace.write(checkout.relativize(file).toString(), Files.readString(file));
            }
        }
        workspace.write("graphs/reporting.yaml", Files.readString(checkout.resolve("graphs/reporting.yaml")));
    }

    private static double seconds(BenchWorkspace workspace, String test, int count) throws Exception {
        workspace.write(
                "graphs/tests.yaml",
                IntStream.rangeClosed(1, count)
                        .mapToObj(number -> test.replace("#", String.valueOf(number)))
                        .collect(Collectors.joining("", "tests:\n", "")));
        return BenchWorkspace.median(
                3,
                () -> workspace.dagctl("test", "--strict", "--only", "test_*").seconds());
    }
}
