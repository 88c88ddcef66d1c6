package dev.dagctl.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.option.EmulatorTransport;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalDeployerTest {
    private static final String HEADER = "database: DB\nschema: S\nwarehouse: WH\n";
    private static final String SOURCES = """
            sources:
              raw.orders:
                columns: { id: NUMBER, status: VARCHAR, amount: "NUMBER(12,2)" }
            """;

    @TempDir
    Path directory;

    private final Emulator emulator = Emulator.inMemory(InstantSource.fixed(Instant.parse("2026-03-01T09:00:00Z")));
    private final Transport transport = new EmulatorTransport(emulator);

    @AfterEach
    void close() {
        transport.close();
        emulator.close();
    }

    @Test
    void pointsAtEachMistakeInTheFileThatHasIt() throws IOException {
        write("view.sql", "-- amuont\nSELECT id AS amuont_2,\n       o.amuont\nFROM <% raw %>.orders o");
        write("merge.sql", """
                MERGE INTO line l USING raw.orders o ON l.id = o.id
                WHEN MATCHED THEN UPDATE SET total = o.amount
                WHEN NOT MATCHED THEN INSERT (id, totl) VALUES (o.id, o.amount)""");
        write("block.sql", """
                DECLARE n NUMBER;
                BEGIN
                  CREATE TEMP TABLE paid AS SELECT id, :n AS batch FROM raw.orders LIMIT :n;
                  SELECT COUNT(*) INTO :n
                  FROM paid WHERE batch = :n AND bach = 1;
                  INSERT INTO line SELECT id FROM built;
                END""");
        write("routine.sql", """
                BEGIN
                  DELETE FROM line WHERE id IN (SELECT id FROM raw.orders WHERE status = :wanted) AND status = '';
                END""");
        write("rule.sql", "SELECT *\nFROM line WHERE toatl < 0");
        write("syntax.sql", "SELECT id\nFROM line WHERE AND id = 1");

        LocalDeployment deployed = deploy(SOURCES + """
                vars: { raw: raw }
                tables:
                  line: { columns: { id: NUMBER, total: NUMBER } }
                stages:
                  landing: {}
                views:
                  priced: { query: view.sql }
                  reader: { query: SELECT nothing FROM priced }
                functions:
                  total_of: { args: { x: NUMBER }, returns: NUMBER, body: SELECT SUM(total) FROM line WHERE idd = x }
                procedures:
                  purge: { args: { wanted: VARCHAR }, returns: VARCHAR, body: routine.sql }
                checks:
                  line: { no_rows: rule.sql }
                graphs:
                  load:
                    nodes:
                      build: { sql: CREATE OR REPLACE TABLE built AS SELECT id FROM raw.orders }
                      merge: { after: build, sql: merge.sql }
                      block: { after: merge, sql: block.sql }
                      copy: { after: block, sql: "COPY INTO line (id, totall) FROM (SELECT $1, $2 FROM @landing)" }
                      admit: { after: copy, gate: { line: { coverage: { idx: { of: raw.orders, column: id } } } } }
                      syntax: { after: admit, sql: syntax.sql }
                      config: { after: admit, sql: "SELECT SYSTEM$GET_TASK_GRAPH_CONFIG('day'), statsu FROM raw.orders" }
                """);

        assertThat(deployed.diagnostics())
                .map(LocalDeployerTest::describe)
                .containsExactly(
                        "block.sql:5:34 unknown-column did you mean \"BATCH\"?",
                        "block.sql:6:3 sql-compile look for a missing comma, or a * whose table has changed",
                        "merge.sql:3:35 unknown-column did you mean \"TOTAL\"?",
                        "project.yaml:16:93 unknown-column did you mean \"ID\"?",
                        "project.yaml:27:55 unknown-column did you mean \"TOTAL\"?",
                        "project.yaml:28:57 unknown-column did you mean \"ID\"?",
                        "project.yaml:30:81 unknown-column did you mean \"STATUS\"?",
                        "routine.sql:2:87 unknown-column one of the tables has that column; check the name before the"
                                + " dot, and what each subquery selects",
                        "rule.sql:2:17 unknown-column did you mean \"TOTAL\"?",
                        "syntax.sql:2:17 sql-syntax look for a missing or stray word, comma or bracket, here or just before",
                        "view.sql:3:8 unknown-column did you mean \"AMOUNT\"?");
        assertThat(unchecked(deployed)).containsExactly("READER: it depends on DB.S.PRICED, which does not compile");
    }

    @Test
    void findsMistakesInVariablesAndCalls() throws IOException {
        write("block.sql", """
                DECLARE total NUMBER; stop EXCEPTION (-20001, 'stop');
                BEGIN
                  SELECT COUNT(*) INTO :totl FROM raw.orders;
                  toatl := 1;
                  IF (amount > 0) THEN RAISE stopp; END IF;
                  DELETE FROM raw.orders WHERE id = total;
                  DELETE FROM raw.orders WHERE id = :lowest OR id = :lowst;
                  UPDATE raw.orders SET id = lowest;
                  CALL purge(1, 2, 3);
                  SELECT half(id, 2) FROM raw.orders;
                  EXECUTE IMMEDIATE $$ BEGIN RETURN nothing; END $$;
                END""");

        assertThat(deploy(SOURCES + """
                        functions:
                          half: { args: { x: NUMBER }, returns: NUMBER, body: x / 2 }
                        procedures:
                          purge: { args: { lowest: NUMBER, top: NUMBER DEFAULT 1 }, returns: NUMBER, body: block.sql }
                        graphs:
                          g: { nodes: { right: { sql: "CALL purge(half(2))" } } }
                        """).diagnostics())
                .map(LocalDeployerTest::describe)
                .containsExactly(
                        "block.sql:3:25 undeclared-variable did you mean \"TOTAL\"?",
                        "block.sql:4:3 undeclared-variable did you mean \"TOTAL\"?",
                        "block.sql:5:7 undeclared-variable declare it under DECLARE, or with LET",
                        "block.sql:5:30 undeclared-variable did you mean \"STOP\"?",
                        "block.sql:6:37 unknown-column in a SQL statement, write a variable with a colon, as :TOTAL",
                        "block.sql:7:54 undeclared-variable did you mean \"LOWEST\"?",
                        "block.sql:8:30 unknown-column in a SQL statement, write a variable with a colon, as :LOWEST",
                        "block.sql:9:8 sql-compile the project declares procedure DB.S.PURGE(NUMBER, NUMBER)",
                        "block.sql:10:10 sql-compile the project declares function DB.S.HALF(NUMBER)",
                        "block.sql:11:37 undeclared-variable declare it under DECLARE, or with LET");
    }

    @Test
    void findsMisspeltTypesDatePartsAndCursorFields() throws IOException {
        write("a.sql", "SELECT id AS numbr,\nid::NUMBR FROM raw.orders");
        write("b.sql", "SELECT DATEADD(mnth, 1, CURRENT_DATE)");
        write("c.sql", "SELECT CURRENT_DATE + INTERVAL '1 dya'");
        write("d.sql", "SELECT id::POSTCODE, DATEADD(dayofweek, 1, CURRENT_DATE) FROM raw.orders");
        write("e.sql", "SELECT DATEADD(dayofweek, 1, CURRENT_DATE)");
        write("f.sql", """
                DECLARE n NUMBER; c CURSOR FOR SELECT id, amount AS total FROM raw.orders;
                BEGIN
                  LET found RESULTSET := (SELECT status FROM raw.orders);
                  LET either RESULTSET := (SELECT status FROM raw.orders);
                  either := (SELECT id FROM raw.orders);
                  FOR r IN c DO
                    FOR s IN found DO n := r.id + s.id; END FOR;
                    IF (r.totl > 0) THEN n := (SELECT MAX(r.amount) FROM raw.orders r); END IF;
                  END FOR;
                  FOR r IN either DO n := r.id; END FOR;
                  FOR r IN found DO RETURN r.status; END FOR;
                END""");
        write("last.sql", "DELETE FROM raw.orders\nWHERE idd = 1");

        LocalDeployment deployed = deploy(SOURCES + """
                graphs:
                  <% n %>:
                    for_each: { n: [a, b, c, d, e, f] }
                    nodes: { <% n %>: { sql: <% n %>.sql } }
                  notifying:
                    notify: { integration: mail, to: [ops@example.com] }
                    nodes: { first: { sql: SELECT 1 }, last: { finalizer: true, sql: last.sql } }
                """);

        assertThat(deployed.diagnostics())
                .map(LocalDeployerTest::describe)
                .containsExactly(
                        "a.sql:2:5 sql-compile did you mean \"NUMBER\"?",
                        "b.sql:1:16 sql-compile did you mean \"MONTH\"?",
                        "c.sql:1:32 sql-compile did you mean \"DAY\"?",
                        "f.sql:7:35 unknown-column the row's columns are: STATUS",
                        "f.sql:8:9 unknown-column did you mean \"TOTAL\"?",
                        "last.sql:2:7 unknown-column did you mean \"ID\"?");
        assertThat(unchecked(deployed)).hasSize(2);
    }

    @Test
    void pointsAtTheClauseThatIsWrong() throws IOException {
        write("a.sql", "SELECT id FROM raw.orders\nWHERE id > 1\nWHERE id < 4");
        write("b.sql", "SELECT MAX(id) FROM raw.orders\nWHERE SUM(amount) > 1");
        write("c.sql", "SELECT id FROM raw.orders\nWHERE ROW_NUMBER() OVER (ORDER BY id) = 1");
        write("d.sql", "MERGE INTO raw.orders USING (SELECT 1 n) ON id = n\nWHEN NOT MATCHED THEN INSERT VALUES (n)");
        write("e.sql", "SELECT ROW_NUMBER() OVER (ORDER BY id),\nROW_NUMBER() OVER (PARTITION BY id) FROM raw.orders");
        write("f.sql", "COPY INTO raw.orders\nFROM @landng/orders/");
        String cte = "WITH o AS (SELECT id, amount FROM raw.orders)\n";
        write("g.sql", cte + "SELECT id, SUM(amount),\namount FROM o GROUP BY id");
        write("h.sql", cte + "SELECT o.id AS n,\nid FROM o JOIN o p ON o.id = p.id");

        assertThat(deploy(SOURCES + """
                        stages: { landing: {} }
                        graphs:
                          <% n %>:
                            for_each: { n: [a, b, c, d, e, f, g, h] }
                            nodes: { <% n %>: { sql: <% n %>.sql } }
                        """).diagnostics())
                .map(finding -> describe(finding).replaceFirst("(\\S+ \\S+) .*", "$1"))
                .containsExactly(
                        "a.sql:3:1 sql-syntax",
                        "b.sql:2:7 sql-compile",
                        "c.sql:2:7 sql-compile",
                        "d.sql:2:23 sql-compile",
                        "e.sql:2:1 sql-compile",
                        "f.sql:2:6 unknown-stage",
                        "g.sql:3:1 sql-compile",
                        "h.sql:3:1 sql-compile");
    }

    @Test
    void warnsOfNamesThatLookMisspelt() throws IOException {
        LocalDeployment deployed = deploy(SOURCES + """
                functions:
                  net_amount: { args: { x: NUMBER }, returns: NUMBER, body: x / 2 }
                views:
                  a: { query: SELECT id FROM raw.ordres }
                  b: { query: SELECT net_amuont(amount) AS net FROM raw.orders }
                  c: { query: "SELECT coalese(id, 0) AS id FROM raw.orders" }
                  d: { query: SELECT id FROM orders }
                """);

        assertThat(deployed.hasErrors()).isFalse();
        assertThat(deployed.diagnostics())
                .map(LocalDeployerTest::describe)
                .containsExactly(
                        "project.yaml:10:34 unknown-table did you mean \"ORDERS\"?",
                        "project.yaml:11:22 unknown-function did you mean \"NET_AMOUNT\"?",
                        "project.yaml:12:23 unknown-function did you mean \"COALESCE\"?",
                        "project.yaml:13:30 unknown-table did you mean \"DB.RAW.ORDERS\"?");
        assertThat(deployed.unchecked()).hasSize(4);
    }

    @Test
    void leavesTasksThatRunOtherCodeUnchecked() throws IOException {
        LocalDeployment deployed = deploy("""
                graphs:
                  a: { nodes: { dbt: { sql: "EXECUTE DBT PROJECT models ARGS = 'run'" } } }
                  b: { nodes: { notebook: { sql: "BEGIN EXECUTE NOTEBOOK report(); END" } } }
                  c: { nodes: { quoted: { sql: "SELECT 'EXECUTE DBT PROJECT models'" } } }
                """);

        assertThat(unchecked(deployed))
                .map(reason -> reason.replaceFirst(":.*", ""))
                .containsExactly("DBT", "NOTEBOOK");
    }

    @Test
    void raisesNoAlarmWithoutSources() throws IOException {
        LocalDeployment deployed = deploy("""
                functions:
                  score: { args: { x: NUMBER }, returns: FLOAT, language: javascript, body: return X }
                views:
                  posts: { query: SELECT id FROM post }
                  scored: { query: SELECT score(1) AS score }
                graphs:
                  load:
                    nodes:
                      totals: { dynamic_table: SELECT COUNT(nothing) AS n FROM posts }
                """);

        assertThat(deployed.diagnostics()).isEmpty();
        assertThat(unchecked(deployed))
                .contains(
                        "POSTS: DB.S.POST is in neither the project nor its sources; run dagctl sources",
                        "TOTALS: it depends on DB.S.POSTS, which is unchecked",
                        "SCORE: it is written in JAVASCRIPT",
                        "SCORED: it depends on DB.S.SCORE, which is unchecked");
    }

    @Test
    void raisesNoAlarmForSqlThatItCannotJudge() throws IOException {
        List<String> bodies = List.of(
                "BEGIN SHOW TABLES; SELECT rows_loaded FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())); END",
                "BEGIN CREATE TEMP TABLE a (x INT); ALTER TABLE a ADD COLUMN y INT; SELECT y FROM a; END",
                "BEGIN CREATE TEMP TABLE b (x INT); CREATE OR REPLACE TEMP TABLE b (y INT); SELECT y FROM b; END",
                "BEGIN CREATE TABLE c (x INT, y INT); ALTER TABLE c SWAP WITH raw.swapped; SELECT y FROM raw.swapped; END",
                "BEGIN LET x := 1; LET y := 2; CREATE TEMP TABLE d AS SELECT :x, :y; END",
                "DECLARE t VARCHAR; BEGIN SELECT x FROM IDENTIFIER(:t); EXECUTE IMMEDIATE :t; END",
                "BEGIN USE SCHEMA raw; SELECT amount FROM orders; END",
                "BEGIN ASYNC (DELETE FROM raw.orders); AWAIT ALL; END",
                "BEGIN FOR i IN 1 TO 3 DO LET j := i * 2; DELETE FROM raw.orders WHERE id = :j + :i; END FOR; END",
                "DECLARE c CURSOR FOR SELECT id FROM raw.orders; BEGIN FOR r IN c DO RETURN r.id + 1; END FOR; END",
                "BEGIN RETURN SQLROWCOUNT; EXCEPTION WHEN STATEMENT_ERROR OR EXPRESSION_ERROR THEN RETURN :sqlerrm; END",
                "BEGIN LET d := DATEADD(day, -1, CURRENT_DATE); RETURN EXTRACT(year FROM d) + DATE_PART(month, d); END",
                "BEGIN LET v := [1]::ARRAY(INT); RETURN CASE WHEN NOT TRUE THEN NULL ELSE TRANSFORM(v, x -> x + 1) END; END",
                "BEGIN LET n := 1; IF ((SELECT MAX(id) FROM raw.orders WHERE id > n) > $limit) THEN RETURN n; END IF; END",
                "SELECT PARSE_JSON(status) :kind, PARSE_JSON(status):a:b, {'k' :id} FROM raw.orders",
                "BEGIN LET n := 1; RETURN n NOT BETWEEN -1 AND 1; END",
                "SELECT return:reason FROM (SELECT PARSE_JSON(status) AS return FROM raw.orders)",
                "SELECT id FROM raw.orders WHERE SEQ4() < 3",
                "SELECT TRUNC(CURRENT_DATE, month)",
                "SELECT index FROM raw.orders, LATERAL FLATTEN([1]) f (index)",
                "SELECT added_later FROM evolving",
                "SELECT query_id FROM snowflake.account_usage.query_history",
                "SELECT status FROM raw.orders GROUP BY ROLLUP(status), GROUPING SETS ((), (id))",
                "SELECT NTH_VALUE(id, 2) FROM FIRST OVER (ORDER BY id) FROM raw.orders",
                "SELECT s.nextval FROM TABLE(GETNEXTVAL(keys)) s",
                "COPY INTO raw.orders (id) FROM (SELECT $1:id FROM @elsewhere)");

        LocalDeployment deployed = deploy(SOURCES + """
                  raw.swapped: { columns: { x: NUMBER } }
                tables:
                  evolving: { columns: { id: NUMBER }, schema_evolution: true }
                graphs:
                """
                + IntStream.range(0, bodies.size())
                        .mapToObj(index -> "  g%1$s: { nodes: { n%1$s: { sql: \"%2$s\" } } }\n"
                                .formatted(index, bodies.get(index)))
                        .collect(Collectors.joining()));

        assertThat(deployed.diagnostics()).isEmpty();
    }

    @Test
    void leavesAProjectThatRunsOnlyWhenTold() throws IOException {
        LocalDeployment deployed = deploy(SOURCES + """
                stages:
                  lake: { url: "s3://acme/orders/", storage_integration: lake }
                tables:
                  person:
                    columns: { email: { type: VARCHAR, masking_policy: gov.email } }
                    grants: { select: analyst }
                views:
                  report: { query: SELECT n FROM counted }
                graphs:
                  load:
                    schedule: 1m
                    error_integration: alerts
                    nodes:
                      once: { sql: CREATE TABLE seed AS SELECT 7 AS n }
                      count: { after: once, sql: CREATE OR REPLACE TABLE counted AS SELECT n FROM seed }
                """);

        assertThat(deployed.diagnostics()).isEmpty();
        assertThat(deployed.unchecked()).isEmpty();
        assertThat(deployed.nodeTables().keySet()).map(Object::toString).containsExactly("DB.S.COUNTED", "DB.S.SEED");
        assertThat(column("SHOW TASKS LIKE 'ONCE' IN DB.S", "state")).containsExactly("suspended");
        assertThat(column("SELECT n FROM DB.S.REPORT", "n")).isEmpty();

        transport.execute(Sql.of("EXECUTE TASK DB.S.ONCE"));
        emulator.awaitIdle();

        assertThat(column("SELECT n FROM DB.S.REPORT", "n")).containsExactly("7");
    }

    @Test
    void deploysWhatABodyOrEmptySourcesCouldSpoil() throws IOException {
        LocalDeployment deployed = deploy(SOURCES + """
                tables:
                  kept: { columns: { id: NUMBER } }
                views:
                  on_made: { query: SELECT id FROM made }
                graphs:
                  load:
                    nodes:
                      make:
                        sql: |
                          BEGIN
                            CREATE TEMP TABLE kept (x INT);
                            CREATE OR REPLACE TEMP TABLE kept (x INT);
                            CREATE OR REPLACE TABLE made AS SELECT x AS id FROM kept;
                            SELECT id FROM on_made;
                          END
                      share: { after: make, dynamic_table: SELECT 1 / COUNT(*) AS share FROM raw.orders }
                """);

        assertThat(deployed.diagnostics()).isEmpty();
        assertThat(deployed.notDeployed()).isEmpty();
        assertThat(column("SELECT COUNT(id) AS n FROM DB.S.KEPT", "n")).containsExactly("0");
    }

    @Test
    void compilesAllOfTheExamples() {
        LocalDeployment deployed = deploy(Path.of("").toAbsolutePath(), "graphs");

        assertThat(deployed.diagnostics()).isEmpty();
        assertThat(deployed.unchecked()).isEmpty();
    }

    private List<String> column(String query, String name) {
        return transport.execute(Sql.of(query)).rows().stream()
                .map(row -> row.text(name))
                .toList();
    }

    private static List<String> unchecked(LocalDeployment deployed) {
        return deployed.unchecked().entrySet().stream()
                .map(entry -> entry.getKey().name().name() + ": " + entry.getValue())
                .toList();
    }

    private static String describe(Finding finding) {
        Finding.FileLocation place = finding.fileLocation();
        return "%s:%s:%s %s %s"
                .formatted(place.file(), place.line(), place.column(), finding.code(), finding.hint())
                .strip();
    }

    private void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }

    private LocalDeployment deploy(String yaml) throws IOException {
        write("project.yaml", HEADER + yaml);
        return deploy(directory, "project.yaml");
    }

    private LocalDeployment deploy(Path folder, String path) {
        DefinitionLoader.LoadResult loaded =
                DefinitionLoader.load(new LoadRequest(folder, List.of(Path.of(path)), Map.of(), null, Map.of()));
        assertThat(loaded.diagnostics()).noneMatch(Finding::isError);
        return LocalDeployer.deploy(transport, loaded.definition().orElseThrow());
    }
}
