package dev.dagctl.acceptance;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests that no test of {@code dagctl test} sees what an earlier one did. More with {@code -Drounds=20 -Dseed=2}. */
@Timeout(300)
@VariantsInProcess
class TestIsolationTest {
    private static final String PROJECT = """
            sequences: {key: {order: true}}
            stages: {landing: {}}
            pipes:
              load: {auto_ingest: true, copy: COPY INTO item (name) FROM (SELECT $1 FROM @landing/piped/)}
            tables:
              item: {columns: {id: NUMBER DEFAULT key.NEXTVAL, serial: NUMBER AUTOINCREMENT START 1 INCREMENT 1 ORDER, name: VARCHAR}}
              booked: {columns: {name: VARCHAR}}
            streams:
              new_items: {source: item}
            graphs:
              g:
                nodes:
                  copy: {sql: COPY INTO item (name) FROM (SELECT $1 FROM @landing/copied/)}
                  book: {after: copy, sql: INSERT INTO booked SELECT name FROM new_items}
                  make: {after: book, sql: CREATE TABLE made AS SELECT name FROM booked}
                  total: {after: book, dynamic_table: SELECT COUNT(*) AS n FROM booked}
            """;

    /** Passes only on a fresh deploy, and itself uses up rows, offsets, sequences, load history and task history. */
    private static final String REQUIRES_FRESH_DEPLOY = """
                  - sql: |
                      LIST @landing;
                      CREATE TEMPORARY TABLE state AS SELECT
                        (SELECT COUNT(*) FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))) AS files,
                        (SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())) AS runs,
                        (SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES WHERE table_name = 'EXTRA') AS extras,
                        YEAR(CURRENT_DATE()) < 3000 AS clock_runs,
                        TO_VARCHAR('2026-01-01'::TIMESTAMP_LTZ, 'TZH') AS zone,
                        CURRENT_ROLE() AS role
                    run: []
                    expect:
                      state: [{files: 0, runs: 0, extras: 0, clock_runs: true, zone: -08, role: ACCOUNTADMIN}]
                      total: [{n: 0}]
                  - given: {"@landing/piped/a.csv": "piped\\n", "@landing/copied/a.csv": "copied\\n"}
                    run: g
                    expect:
                      item: [{id: 1, serial: 1, name: piped}, {id: 2, serial: 2, name: copied}]
                      made: [{name: piped}, {name: copied}]
                      total: [{n: 2}]
            """;

    private static final List<String> CHANGES = List.of(
            "now: 3026-01-01T00:00:00Z",
            "given: {total: [{n: 9}], item: [{name: unread}]}",
            "sql: [ALTER SESSION SET TIMEZONE = 'UTC', USE ROLE public]",
            "sql: [ALTER ACCOUNT SET TIMEZONE = 'Asia/Tokyo', CREATE TABLE extra CLONE item]",
            "sql: [BEGIN TRANSACTION, INSERT INTO booked VALUES ('uncommitted')]",
            "sql: [ALTER TABLE item DROP COLUMN serial, ALTER TABLE booked RENAME TO extra, ALTER TASK book SUSPEND]",
            "sql: EXECUTE TASK copy",
            "sql: DROP DATABASE db");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void everyTestStartsFromAFreshDeploy() {
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        List<String> changes = new ArrayList<>();
        Collections.nCopies(Integer.getInteger("rounds", 1), CHANGES).forEach(changes::addAll);
        Collections.shuffle(changes, random);
        changes.add("run: []");
        StringBuilder tests = new StringBuilder("tests:\n");
        for (int index = 0; index < changes.size(); index++) {
            tests.append("  seed_%s_test_%s:\n    steps:\n%s      - %s\n"
                    .formatted(seed, index, REQUIRES_FRESH_DEPLOY, changes.get(index)));
        }
        dagctl.write("graphs/project.yaml", CliHarness.HEADER + PROJECT + tests);
        dagctl.run("test", "--strict").assertSucceeded().assertOutputContains(changes.size() + " tests passed");
    }
}
