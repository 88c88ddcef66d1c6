package dev.dagctl.bench;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.emulator.DirectSession;
import dev.dagctl.emulator.Emulator;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Measures the work that dagctl does by itself, with no latency. Each row has a goal, relative to a baseline. */
final class OfflineBench {
    private static final int SHORT_RUNS = 21;
    private static final int LONG_RUNS = 3;

    private OfflineBench() {}

    static void run() throws Exception {
        System.out.println("| Work | Seconds | Baseline | Seconds | Times | Goal |\n|---|--:|---|--:|--:|--:|");
        try (BenchWorkspace workspace = new BenchWorkspace()) {
            validate(workspace);
            planWithNoChanges(workspace);
            planAgainstBase(workspace);
        }
        archives();
    }

    private static void validate(BenchWorkspace workspace) throws Exception {
        String reporting =
                BenchWorkspace.CHECKOUT.resolve("graphs/reporting.yaml").toString();
        Path java = Path.of(System.getProperty("java.home"), "bin");
        workspace.write("Empty.java", "class Empty { public static void main(String[] arguments) {} }");
        workspace.run(java.resolve("javac").toString(), "Empty.java");
        row(
                "`validate` of the reporting pipeline",
                seconds(SHORT_RUNS, () -> workspace.dagctl("validate", reporting)),
                "an empty Java program",
                seconds(SHORT_RUNS, () -> workspace.run(java.resolve("java").toString(), "Empty")),
                "10");
    }

    private static void planWithNoChanges(BenchWorkspace workspace) throws Exception {
        try (Emulator account = Emulator.inMemory(InstantSource.system());
                DirectSession admin = account.openSession(Map.of())) {
            workspace.environment().putAll(CliHarness.connectByDefault(workspace.directory(), account.endpoint()));
            List.of("CREATE DATABASE DB", "CREATE SCHEMA DB.S0", "CREATE WAREHOUSE WH")
                    .forEach(admin::execute);
            ReleaseBench.define(workspace, "graphs", GraphShape.RANDOM, 10, task -> 1);
            workspace.dagctl("deploy", "--yes");
            row(
                    "`plan` with no changes, 10 tasks, local server",
                    seconds(SHORT_RUNS, () -> workspace.dagctl("plan", "--detailed-exitcode")),
                    "`validate`",
                    seconds(SHORT_RUNS, () -> workspace.dagctl("validate")),
                    "3");
        }
    }

    private static void planAgainstBase(BenchWorkspace workspace) throws Exception {
        workspace.environment().put("DAGCTL_JAVA_OPTS", "-Xmx512m");
        ReleaseBench.define(workspace, "old", GraphShape.RANDOM, 10_000, task -> 1);
        ReleaseBench.define(workspace, "new", GraphShape.RANDOM, 10_000, task -> 2);
        row(
                "`plan --base`, 10,000 tasks all changed, 512 MB heap",
                seconds(LONG_RUNS, () -> workspace.dagctl("plan", "new", "--base", "old")),
                "`validate`",
                seconds(LONG_RUNS, () -> workspace.dagctl("validate", "new")),
                "2.5");
    }

    private static void archives() throws IOException {
        System.out.println("\nThe archives that mvn package last built; the goal for the slim one is 55 MB:");
        try (DirectoryStream<Path> archives =
                Files.newDirectoryStream(BenchWorkspace.CHECKOUT.resolve("target"), "dagctl-*.zip")) {
            for (Path archive : archives) {
                System.out.printf("- %s: %.0f MB%n", archive.getFileName(), Files.size(archive) / 1e6);
            }
        }
    }

    private static double seconds(int runs, Callable<BenchWorkspace.Cost> command) throws Exception {
        return BenchWorkspace.median(runs, () -> command.call().seconds());
    }

    private static void row(String work, double seconds, String baseline, double baselineSeconds, String goal) {
        System.out.printf(
                "| %s | %.2f | %s | %.2f | %.1f | %s |%n",
                work, seconds, baseline, baselineSeconds, seconds / baselineSeconds, goal);
    }
}
