package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.w3c.dom.Document;

/** Tests {@code dagctl test}: what its tests can express, and how it reports failures and malformed tests. */
@Timeout(120)
@VariantsInProcess
class TestCommandTest {
    private static final String SHOP = """
            sources:
              raw.orders:
                columns: {id: NUMBER NOT NULL, status: VARCHAR(8), amount: 'NUMBER(12,2)'}
            tables:
              order_line:
                columns: {id: NUMBER, status: VARCHAR, total: 'NUMBER(12,2)'}
              run_log:
                columns: {day: VARCHAR, at: TIMESTAMP_LTZ}
            streams:
              changes: {source: raw.orders}
            dynamic_tables:
              doubled: {target_lag: 1h, query: SELECT total * 2 AS total FROM revenue}
            graphs:
              orders:
                schedule: 0 2 * * * UTC
                config: {day: none}
                nodes:
                  admit:
                    gate: {raw.orders: {no_rows: [SELECT * FROM raw.orders WHERE amount < 0]}}
                  book:
                    after: admit
                    sql: |
                      MERGE INTO order_line l USING (SELECT * FROM changes WHERE METADATA$ACTION = 'INSERT') c ON l.id = c.id
                      WHEN MATCHED THEN UPDATE SET total = c.amount
                      WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.status, c.amount)
                  paid:
                    after: book
                    sql: CREATE OR REPLACE TABLE paid AS SELECT id, total FROM order_line WHERE status = 'paid'
                  revenue: {after: paid, dynamic_table: SELECT SUM(total) AS total FROM paid}
                  log:
                    finalizer: true
                    sql: INSERT INTO run_log SELECT SYSTEM$GET_TASK_GRAPH_CONFIG('day'), CURRENT_TIMESTAMP()
              marts:
                enabled: false
                nodes:
                  start: {sql: SELECT 1}
                  share: {after: start, dynamic_table: SELECT 100 / total AS percent FROM doubled}
            """;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    private CommandResult test(String project, String tests, String... options) {
        dagctl.write("graphs/project.yaml", CliHarness.HEADER + project);
        dagctl.write("graphs/tests.yaml", tests);
        List<String> arguments = new ArrayList<>(List.of("test"));
        arguments.addAll(List.of(options));
        return dagctl.run(arguments.toArray(String[]::new));
    }

    @Test
    void anEndlessRecursionFailsTheTestWhateverExpectsOrHandlesIt() {
        String endless = "WITH r (s) AS (SELECT REPEAT('x', 4000) FROM seed, TABLE(GENERATOR(ROWCOUNT => 2000))"
                + " UNION ALL SELECT s FROM r) SELECT COUNT(*) AS n FROM r";
        CommandResult result = test("""
                sources: {seed: {columns: {id: NUMBER}}}
                graphs:
                  handled: {nodes: {walk: {sql: "BEGIN %1$s; EXCEPTION WHEN OTHER THEN RETURN 0; END"}}}
                  refreshed: {nodes: {tree: {dynamic_table: "%1$s"}}}
                """.formatted(endless), """
                tests:
                  handled: {given: {seed: [{id: 1}]}, fails: {walk: recursive}}
                  refreshed: {given: {seed: [{id: 1}]}, fails: tree}
                """);

        result.assertExit(3).assertOutputContains("2 failed", "stopped a recursive query at its limit");
    }

    @Test
    @Tag("slow")
    void aCycleEndsAtTheLimitOnIterations() {
        test("""
                sources: {part: {columns: {id: NUMBER, parent: NUMBER}}}
                views: {tree: {query: SELECT MAX(id) AS id FROM part START WITH id = 1 CONNECT BY parent = PRIOR id}}
                """, "tests: {cycle: {given: {part: [{id: 1, parent: 1}]}, expect: {tree: [{id: 1}]}}}")
                .assertExit(3)
                .assertOutputContains("at its limit of 100000 iterations");
    }

    @Test
    void warnsOfAStagedFileThatNothingReads() {
        CommandResult result = test("""
                stages: {landing: {}}
                tables: {line: {columns: {id: NUMBER}}}
                graphs: {g: {nodes: {load: {sql: COPY INTO line FROM @landing/orders/}}}}
                """, """
                tests:
                  right: {given: {"@landing/orders/a.csv": "1\\n"}, run: g, expect: {line: [{id: 1}]}}
                  misspelt: {given: {"@landing/ordrs/": "1\\n"}, run: g, expect: {line: []}}
                """);

        assertThat(result.assertSucceeded().allOutput())
                .containsOnlyOnce("[unread-file]")
                .contains("tests.yaml:3", "did you mean \"orders/\"?");
    }

    @Test
    void runsGraphsStreamsAndMergesOverSeveralSteps() {
        dagctl.write("tests/orders.csv", "\uFEFFID;Status;Amount\r\n1;paid;10,50\r\n2;open;5\r\n");
        dagctl.write("tests/none.json", "[]");
        dagctl.write("tests/lines.json", "[{\"id\": 1, \"total\": 12}, {\"id\": 2, \"total\": 5.0}]");
        test(SHOP, """
                tests:
                  builds_across_graphs_and_passes_over_gates:
                    given: {raw.orders: [{id: 1, status: paid, amount: 10}, {id: 2, status: open, amount: -5}]}
                    expect: {share: [{percent: 5}], run_log: [{day: none}]}
                  a_late_correction_wins:
                    now: 2036-03-01T09:00:00Z
                    steps:
                      - {given: {raw.orders: ../tests/orders.csv}, run: orders, expect: {doubled: [{total: 21}]}}
                      - sql: UPDATE raw.orders SET amount = 12 WHERE id = 1
                        now: 2036-03-02T09:00:00Z
                        run: orders
                        config: {day: 2036-03-02}
                        expect:
                          order_line: ../tests/lines.json
                          changes: ../tests/none.json
                          run_log: [{day: none, at: 2036-03-01 01:00:00}, {day: 2036-03-02, at: 2036-03-02T10:00:00+01:00}]
                  a_gate_holds_orders_back:
                    given: {raw.orders: [{id: 1, amount: -1}]}
                    run: orders
                    fails: admit
                    expect: {order_line: [], changes: [{id: 1}]}
                  rows_stand_in_for_a_dynamic_table:
                    given: {revenue: [{total: 25}], raw.orders: [{id: 1, status: paid, amount: 10}]}
                    run: [orders, marts]
                    expect: {share: [{percent: 2}], paid: [{id: 1}]}
                  rows_stand_in_for_a_node_that_replaces_its_table:
                    given: {paid: [{total: 3}], raw.orders: [{id: 1, status: paid, amount: 10}]}
                    expect: {revenue: [{total: 3}]}
                  a_merge_starts_from_given_rows:
                    given:
                      order_line: [{id: 1, status: paid, total: 1}, {id: 2, status: paid, total: 2}]
                      raw.orders: [{id: 1, amount: 10}]
                    expect: {revenue: [{total: 12}]}
                  a_node_fails_without_run:
                    given: {doubled: [{total: 0}]}
                    fails: marts/share
                """).assertSucceeded().assertOutputContains("7 tests passed");
    }

    @Test
    void readsValuesByTheirColumnsTypes() {
        dagctl.write(
                "tests/events.csv",
                "id,payload,code,at\n3,\"{\"\"b\"\": [1.0], \"\"a\"\": null}\",007,14.03.2026 09:30\n");
        test("""
                sequences: {key: {start: 7, order: true}}
                tables:
                  event:
                    columns:
                      id: NUMBER DEFAULT key.NEXTVAL
                      code: VARCHAR DEFAULT 'none'
                      exact: NUMBER(38,20)
                      ratio: FLOAT
                      flag: BOOLEAN
                      day: DATE
                      time: TIME
                      at: TIMESTAMP_NTZ
                      zoned: TIMESTAMP_TZ
                      payload: VARIANT
                      tags: ARRAY
                      bytes: BINARY
                views:
                  seen: {query: 'SELECT id, code, exact::VARCHAR AS exact, ratio + 0.2 AS ratio, payload:a.b::INT AS b, TYPEOF(payload) AS kind FROM event'}
                """, """
                tests:
                  inline:
                    given:
                      event: &events
                        - {code: "it's \\\\ $$ 007", exact: 0.12345678901234567891, ratio: 0.1, flag: true, day: 2026-03-01,
                           time: "09:30", at: 2026-03-01 09:30:00.123456, zoned: 2026-03-01T09:30:00+02:00,
                           payload: {a: {b: 5}, c: [1.50, x]}, tags: [1], bytes: c0ffee}
                        - {code: null, payload: "null"}
                        - {code: 007, payload: "5", ratio: nan}
                    expect:
                      event: *events
                      seen:
                        - {id: 7, exact: "0.12345678901234567891", ratio: 0.3, b: 5, kind: OBJECT}
                        - {id: 8, kind: NULL_VALUE}
                        - {id: 9, kind: VARCHAR, ratio: nan}
                  file_and_defaults:
                    steps:
                      - given: {event: ../tests/events.csv}
                      - given: {event: [{}]}
                        expect:
                          event:
                            - {id: 3, code: 007, payload: {a: null, b: [1]}, at: 2026-03-14 09:30}
                            - {id: 7, code: none}
                """).assertSucceeded().assertOutputContains("2 tests passed");
    }

    @Test
    void showsEachDifferingCellAndItsLine() throws Exception {
        String tests = """
                tests:
                  wrong:
                    given:
                      order_line: [{id: 1, status: paid, total: 10}, {id: 2, status: "open ", total: 5}, {id: 3, total: 1},
                                   {id: 8, status: "<a>\\e", total: 8}, {id: 8, status: "<a>\\e", total: 8}]
                    run: []
                    expect:
                      order_line:
                        - {id: 3, total: 1}
                        - {id: 2, status: open, total: 5}
                        - {id: 1, status: paid, total: 10.004}
                        - {id: 4, status: "NULL", total: 4}
                  breaks: {given: {raw.orders: [{id: 1, amount: -1}]}, run: orders, expect: {order_line: []}}
                  survives: {run: orders, fails: book}
                """;
        test(SHOP, tests)
                .assertExit(3)
                .assertOutputContains(
                        """
                FAILED wrong
                  graphs/tests.yaml:8: order_line: 2 rows differ, 1 is missing, 2 are unexpected, 1 matches

                                ID  TOTAL   STATUS
                    expected    2   5       "open"       (line 10)
                    actual      2   5       "open "
                                            ^^^^^^^
                    expected    1   10.004  "paid"       (line 11)
                    actual      1   10      "paid"
                                    ^^^^^^
                    missing     4   4       "NULL"       (line 12)
                    unexpected  8   8       "<a>\\u001B"  (2 times)
                """,
                        "graphs/tests.yaml:13: the node orders/admit failed",
                        "graphs/tests.yaml:14: the node orders/book was expected to fail, and did not");

        Document junit = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(test(SHOP, tests, "--only", "wr*", "--format", "junit")
                        .assertExit(3)
                        .out()
                        .getBytes(StandardCharsets.UTF_8)));
        assertThat(junit.getElementsByTagName("failure").getLength()).isEqualTo(1);
        assertThat(junit.getElementsByTagName("failure").item(0).getTextContent())
                .contains("\"<a>");
        test(SHOP, tests, "--only", "wrong", "--format", "github")
                .assertExit(3)
                .assertOutputContains("::error file=graphs/tests.yaml,line=8,", "wrong: order_line: 2 rows differ");
        test(SHOP, tests, "--only", "wrnog").assertExit(1).assertOutputContains("did you mean \"wrong\"?");
    }

    @Test
    void passesNoTestForTheWrongReason() {
        JsonNode report = test(SHOP + """
                  dynamic:
                    nodes:
                      typo: {sql: "BEGIN LET q := 'SELECT nope FROM order_line'; EXECUTE IMMEDIATE :q; END"}
                """, """
                tests:
                  right_error: {given: {doubled: [{total: 0}]}, fails: {share: division BY zero}}
                  other_error: {given: {doubled: [{total: 0}]}, fails: [{share: out of range}]}
                  does_not_compile: {fails: typo}
                  own_view_rows: {given: {revenue: [{total: 1}]}, expect: {revenue: [{total: 1}]}}
                  own_table_rows: {given: {paid: [{id: 1}]}, run: orders, expect: {paid: [{id: 1}]}}
                  misspelt_config: {config: {dya: x, day: y}, expect: {run_log: [{day: y}]}}
                """, "--format", "json").json();

        assertThat(report.get("tests").findValuesAsText("status"))
                .containsExactly("passed", "failed", "failed", "invalid", "invalid", "passed");
        assertThat(report.get("tests").get(1).get("message").asText())
                .contains("but not with \"out of range\"", "Division by zero");
        assertThat(report.get("diagnostics").findValuesAsText("code"))
                .containsSubsequence("nothing-to-run", "nothing-to-run", "unused-config")
                .containsOnlyOnce("unused-config");
    }

    @Test
    void failsOnAMisspeltTableIfStrict() {
        String project = "sources: {orders: {columns: {id: INT}}}\nviews: {v: {query: SELECT id FROM ordres}}\n";

        test(project, "tests: {}", "--strict").assertExit(3).assertOutputContains("did you mean \"ORDERS\"?");
    }

    @Test
    void reportsMalformedTestsAtTheirLines() {
        assertThat(diagnostics(test(SHOP, """
                tests:
                  a: {given: {raw.orders: []}, run: orders}
                  b: {expect: {revenue: {total: 1}}}
                  c: {now: tomorrow, fails: book}
                  d: {expcet: {revenue: []}}
                  e: {expect: {revenue: null}}
                """, "--format", "json")))
                .extracting(line -> line.replaceFirst(":.*", ""))
                .containsExactly("2 empty-test", "3 wrong-type", "4 invalid-value", "5 unknown-key", "6 wrong-type");

        dagctl.write("tests/bad.csv", "id,amount\n1,10\n2,lots\n");
        assertThat(diagnostics(test(SHOP, """
                tests:
                  a: {expect: {revenu: []}}
                  b: {run: order, fails: bok}
                  c: {given: {raw.orders: [{id: 1, amuont: 1}]}, fails: book}
                  d: {given: {raw.orders: [{id: 1, amount: 1.005, status: far too long}]}, fails: book}
                  e: {given: {raw.orders: [{status: paid}]}, fails: book}
                  f: {expect: {revenue: [{total: ten}]}}
                  g: {given: {raw.orders: ../tests/bad.csv}, fails: book}
                  h: {given: {raw.orders: ../tests/bat.csv}, fails: book}
                  i: {expect: {raw.orders: []}}
                  j: {given: {changes: []}, fails: book}
                  k: {sql: DELETE FROM raw.orders WHERE idd = 1, fails: book}
                """, "--format", "json")))
                .containsExactly(
                        "2 unknown-table: did you mean \"revenue\"?",
                        "3 unknown-graph: did you mean \"orders\"?",
                        "3 unknown-node: did you mean \"book\"?",
                        "4 unknown-column: did you mean \"amount\"?",
                        "5 invalid-value: it would be rounded to 2 decimals",
                        "5 invalid-value: it is too long",
                        "6 invalid-value: give it one",
                        "7 invalid-value: write it like -1234.5, or null",
                        "8 invalid-data: save it as UTF-8 with the header first, and write values like 2026-03-01 and 1234.5",
                        "9 missing-file: did you mean \"bad.csv\"?",
                        "10 nothing-to-run: name the graph under \"run\", or list the table under its node's \"writes\"",
                        "11 conflict: give them to the table that it reads",
                        "12 invalid-sql: its names resolve in DB.S");
    }

    private static List<String> diagnostics(CommandResult result) {
        List<String> lines = new ArrayList<>();
        for (JsonNode found : result.assertExit(1).json().get("diagnostics")) {
            if (found.get("file").asText().endsWith("tests.yaml")) {
                lines.add("%s %s: %s"
                        .formatted(
                                found.get("line"),
                                found.get("code").asText(),
                                found.get("hint").asText()));
            }
        }
        return lines;
    }

    @Test
    void leavesCodeThatCannotRunUncheckedUnlessItHasASubstitute() {
        String project = """
                tables:
                  sale: {columns: {amount: NUMBER}}
                  model: {columns: {name: VARCHAR}}
                  outcome: {columns: {text: VARCHAR}}
                functions:
                  score: {args: {amount: FLOAT}, returns: FLOAT, language: javascript, body: 'return AMOUNT / 100;'}
                views:
                  model_name: {query: SELECT UPPER(name) AS name FROM model}
                  top_usage: {query: SELECT MAX(credits) AS credits FROM usage}
                graphs:
                  nightly:
                    nodes:
                      scored: {dynamic_table: SELECT score(amount) AS score FROM sale}
                      train: {after: scored, sql: EXECUTE NOTEBOOK train(), reads: scored, writes: model}
                  careful:
                    nodes:
                      guarded:
                        sql: |
                          BEGIN
                            INSERT INTO outcome SELECT score(1)::VARCHAR;
                          EXCEPTION WHEN OTHER THEN INSERT INTO outcome VALUES ('error');
                          END
                  billing:
                    nodes:
                      usage: {dynamic_table: SELECT credits FROM elsewhere.billing.usage}
                """;
        String tests = """
                tests:
                  function: {given: {sale: [{amount: 50}]}, expect: {scored: [{score: 0.5}]}}
                  notebook: {run: nightly, expect: {model: [{name: stub}]}}
                  handler: {expect: {outcome: [{text: "0.01"}]}}
                  missing_source: {expect: {top_usage: [{credits: 3}]}}
                  given_instead: {given: {model: [{name: mine}]}, expect: {model_name: [{name: MINE}]}}
                """;
        JsonNode without = test(project, tests + "  hoped_for: {fails: guarded}", "--format", "json")
                .assertSucceeded()
                .json();
        assertThat(without.get("tests").findValuesAsText("status"))
                .containsExactly("unchecked", "unchecked", "unchecked", "unchecked", "passed", "unchecked");
        assertThat(without.get("tests").get(0).get("ok").asBoolean()).isFalse();
        test(project, tests, "--only", "notebook", "--strict")
                .assertExit(3)
                .assertOutputContains("UNCHECKED", "substitutes");

        JsonNode with = test(project, tests + """
                substitutes:
                  score: amount / 100
                  nightly/train: INSERT INTO model VALUES ('stub')
                  usage: SELECT 3 AS credits
                """, "--format", "json", "--strict")
                .assertSucceeded()
                .json();
        assertThat(with.get("tests").findValues("substitutes"))
                .map(JsonNode::size)
                .containsExactly(1, 2, 1, 1, 0);
        assertThat(with.get("tests").get(1).get("substitutes").toString()).contains("nightly/train");
    }

    @Test
    void testsAndSubstitutesDoNotChangeThePlan() {
        dagctl.deploy("g: {nodes: {n: {sql: SELECT 1}}}").assertSucceeded();
        dagctl.write(
                "graphs/tests.yaml",
                "database: DB\nschema: OTHER\ntests: {t: {given: {x: gone.csv}, fails: n}}\nsubstitutes: {n: SELECT 2}\n");
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void theOnlyTestIsNamedOnceWhenItFails() {
        assertThat(test(SHOP, "tests: {survives: {run: orders, fails: book}}\n")
                        .assertExit(3)
                        .out())
                .containsOnlyOnce("survives");
    }
}
