package dev.dagctl.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the time to preview a change to the reporting pipeline with the time to refresh the tables that it affects. */
final class PreviewBench {
    private static final int TIMES = 3;

    /** A replacement in the query of one table. */
    private record Edit(String table, String old, String replacement) {
        String file() {
            return "sql/reporting/" + table + ".sql";
        }
    }

    private static final List<Edit> EDITS = List.of(
            new Edit("campaign_performance", "daily.likes_gained + daily.shares_gained", "daily.likes_gained"),
            new Edit(
                    "observation_history",
                    "reading.views IS NOT NULL",
                    "reading.views IS NOT NULL AND reading.likes IS NOT NULL"));

    private PreviewBench() {}

    static void run(int rows) throws Exception {
        try (BenchWorkspace workspace = new BenchWorkspace()) {
            copyProject(workspace);
            workspace.write(
                    "sample.sql",
                    read("sql/sample.sql").replaceFirst("SET observations = \\d+", "SET observations = " + rows));
            workspace.dagctl("sql", "--local", "sample.sql");
            workspace.dagctl("deploy", "--local", "--yes");
            workspace.dagctl("run-root", "hourly", "--local");
            workspace.dagctl("run-root", "core", "--local");
            System.out.printf(
                    "Previews on %,d observations.%n%n| Changed table | Affected tables | Seconds to refresh | Seconds to preview"
                            + " | Times |%n|---|--:|--:|--:|--:|%n",
                    rows);
            for (Edit edit : EDITS) {
                measure(workspace, edit);
            }
        }
    }

    private static void measure(BenchWorkspace workspace, Edit edit) throws Exception {
        workspace.write(edit.file(), read(edit.file()).replace(edit.old(), edit.replacement()));
        double preview = BenchWorkspace.median(
                TIMES,
                () -> workspace.dagctl("preview", "--local", "--format", "json").seconds());
        JsonNode result =
                Json.parse(workspace.output().substring(workspace.output().indexOf('{')));
        if (!result.path("differs").asBoolean() || !result.path("skipped").isEmpty()) {
            throw new IllegalStateException("the preview did not compare the change: " + result);
        }
        workspace.write(edit.file(), read(edit.file()));

        List<String> tables = result.path("tables").findValuesAsText("qualified_name");
        workspace.write(
                "refresh.sql",
                tables.stream()
                        .map("ALTER DYNAMIC TABLE %s REFRESH;\n"::formatted)
                        .collect(Collectors.joining()));
        double refresh = BenchWorkspace.median(
                TIMES, () -> workspace.dagctl("sql", "--local", "refresh.sql").seconds());
        System.out.printf(
                "| %s | %s | %.1f | %.1f | %.2f |%n", edit.table(), tables.size(), refresh, preview, preview / refresh);
    }

    private static void copyProject(BenchWorkspace workspace) throws IOException {
        workspace.write("graphs/reporting.yaml", read("graphs/reporting.yaml"));
        for (String folder : List.of("sql/reporting/", "sql/checks/")) {
            try (Stream<Path> files = Files.list(BenchWorkspace.CHECKOUT.resolve(folder))) {
                for (Path file : files.toList()) {
                    workspace.write(folder + file.getFileName(), Files.readString(file));
                }
            }
        }
    }

    private static String read(String file) throws IOException {
        return Files.readString(BenchWorkspace.CHECKOUT.resolve(file));
    }
}
