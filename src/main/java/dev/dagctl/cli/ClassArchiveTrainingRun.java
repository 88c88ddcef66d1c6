package dev.dagctl.cli;

import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.TemporaryFolder;
import dev.dagctl.common.system.Timer;
import dev.dagctl.emulator.LocalAccountHandle;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs common commands on the starter project in a temporary folder, so that the launcher can record which classes to
 * put in the JVM's class data sharing archive.
 */
public final class ClassArchiveTrainingRun {
    private static final List<String> COMMANDS = List.of(
            "init", "validate", "validate more.yaml", "graph", "render", "plan --base graphs --format json", "--help");

    /** Common features that the starter project does not use. */
    private static final String MORE = """
        database: DB
        schema: S
        warehouse: WH
        graphs:
          more:
            schedule: 10m
            timeout: 5m
            nodes:
              one: {dynamic_table: "WITH t AS (SELECT 1 AS n) SELECT * FROM t JOIN u USING (n) -- both", key: n}
              two: {after: [one], gate: {one: {min_rows: 1}}, parameters: {query_tag: two}}
              end: {finalizer: true, sql: BEGIN CALL tidy(); END}
        checks:
          one: {max_duration: 1m, max_skew: 1m, coverage: {n: {of: u, at_least: 99%}}, no_rows: [SELECT 1]}
        """;

    private static final String TASKS = """
        database: DB
        schema: S
        warehouse: WH
        graphs:
          tasks:
            schedule: 0 3 1 1 * UTC
            nodes:
              first: {sql: SELECT 1}
              second: {after: [first], sql: SELECT 2, parameters: {query_tag: second}}
        """;

    private ClassArchiveTrainingRun() {}

    public static void main(String[] arguments) throws IOException {
        Main.configureLibraries();
        try (TemporaryFolder scratch = TemporaryFolder.create()) {
            Files.writeString(scratch.path().resolve("more.yaml"), MORE);
            Path account = scratch.path().resolve("account");
            PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
            ProcessContext context = new ProcessContext(
                    InputStream.nullInputStream(),
                    nowhere,
                    nowhere,
                    Map.of("SNOWFLAKE_HOME", account.toString(), "SNOWFLAKE_DEFAULT_CONNECTION_NAME", "local"),
                    scratch.path(),
                    false,
                    Timer.SYSTEM,
                    new InterruptSignal());
            COMMANDS.forEach(command -> Dagctl.run(context, command.split(" ", -1)));
            connect(context, account);
        }
        Main.main(new String[] {"--version"});
    }

    /** Loads the driver's classes by logging in to an emulator on loopback. Nothing here needs DuckDB. */
    private static void connect(ProcessContext context, Path folder) throws IOException {
        Files.writeString(context.directory().resolve("tasks.yaml"), TASKS);
        try (LocalAccountHandle unused = LocalAccountHandle.serve(folder, 0, notice -> {})) {
            Dagctl.run(context, "sql", "-q", "CREATE DATABASE DB; CREATE SCHEMA DB.S; CREATE WAREHOUSE WH");
            Dagctl.run(context, "plan", "tasks.yaml");
        } catch (IOException cannotListen) {
            // The archive is still useful without these classes.
        }
    }
}
