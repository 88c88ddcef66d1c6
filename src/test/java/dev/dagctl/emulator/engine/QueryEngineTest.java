package dev.dagctl.emulator.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests transactions, locks, cancellation and storage directly on the engine, without a server. */
@Timeout(60)
class QueryEngineTest {
    private final QueryEngine engine = QueryEngine.inMemory(InstantSource.system());
    private final EngineSession one = engine.openSession();
    private final EngineSession other = engine.openSession();
    private final TestCatalog catalog = new TestCatalog();
    private final StoredTable table = catalog.create("T", "(n INT)");
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void close() {
        engine.close();
        threads.shutdownNow();
    }

    @Test
    void aTransactionIsPrivateUntilItCommitsAndSurvivesAFailedStatement() {
        run(one, "INSERT INTO t VALUES (1)");
        one.begin();
        run(one, "INSERT INTO t VALUES (2)");
        run(other, "INSERT INTO t VALUES (3)");
        assertThatThrownBy(() -> run(one, "UPDATE t SET n = 1 / (n - 2)")).hasMessage("Division by zero");
        run(one, "DELETE FROM t WHERE n = 1");

        assertThat(numbers(one)).isEqualTo("2; 3");
        assertThat(numbers(other)).isEqualTo("1; 3");
        one.commit();
        assertThat(numbers(other)).isEqualTo("2; 3");
    }

    @Test
    void rollingBackOneOfTwoConcurrentInsertsKeepsTheOther() {
        one.begin();
        other.begin();
        run(one, "INSERT INTO t VALUES (1)");
        run(other, "INSERT INTO t VALUES (2)");
        other.commit();
        assertThat(numbers(one)).isEqualTo("1; 2");

        one.rollback();

        assertThat(numbers(one)).isEqualTo("2");
    }

    @Test
    void writersOfOneRowWaitForEachOther() throws Exception {
        run(one, "INSERT INTO t VALUES (0)");
        List<Future<?>> writers = new ArrayList<>();
        for (int writer = 0; writer < 12; writer++) {
            boolean explicit = writer % 2 == 0;
            writers.add(threads.submit(() -> {
                EngineSession session = engine.openSession();
                if (explicit) {
                    session.begin();
                }
                run(session, "UPDATE t SET n = n + 1");
                session.commit();
            }));
        }
        for (Future<?> writer : writers) {
            writer.get();
        }

        assertThat(numbers(one)).isEqualTo("12");
    }

    @Test
    void aDeadlockAbortsOneOfTheTwoTransactions() throws Exception {
        catalog.create("U", "(n INT)");
        one.begin();
        other.begin();
        run(one, "DELETE FROM t");
        run(other, "DELETE FROM u");

        Future<Integer> first = threads.submit(() -> codeOfLastStatement(one, "DELETE FROM u"));
        int second = codeOfLastStatement(other, "DELETE FROM t");

        assertThat(List.of(first.get(), second)).containsExactlyInAnyOrder(0, 625);
    }

    @Test
    void cancelEndsAQueryAndAWaitForALock() {
        other.begin();
        run(other, "DELETE FROM t");
        for (String sql :
                List.of("SELECT MAX(HASH(SEQ8())) FROM TABLE(GENERATOR(ROWCOUNT => 1e15))", "DELETE FROM t")) {
            Future<String> statement = threads.submit(() -> run(one, sql));
            while (!statement.isDone()) {
                one.cancel();
                Thread.onSpinWait();
            }
            assertThatThrownBy(statement::get)
                    .isInstanceOf(ExecutionException.class)
                    .hasRootCauseMessage("SQL execution canceled");
        }
    }

    @Test
    void resolvesViewsBindVariablesAndSystemFunctionsThroughTheContext() {
        catalog.relations.put("V", new ResolvedRelation.View("SELECT 1, 2", List.of("A", "B"), catalog));
        catalog.relations.put("ENDLESS", new ResolvedRelation.View("SELECT * FROM endless", List.of(), catalog));

        assertThat(run(one, "SELECT ? + b, ?, :n, SYSTEM$ECHO(1 + 2) FROM v")).isEqualTo("12, it's, 2, 3");
        assertThat(run(one, "SELECT \"it\" FROM TABLE(d.s.echo(it => CURRENT_DATE + 1)) WHERE \"it\" > '2024-01-01'"))
                .isEqualTo("2024-03-01");
        assertThatThrownBy(() -> run(one, "SELECT SYSTEM$ECHO(n) FROM t")).hasMessageContaining("needs to be constant");
        assertThatThrownBy(() -> run(one, "SELECT * FROM endless")).hasMessageContaining("nested more than");
    }

    @Test
    void aFailedRefreshKeepsTheOldRows() {
        assertThat(one.replaceRows(table, "SELECT * FROM VALUES (1), (2)", catalog))
                .isEqualTo(new EngineSession.RowCounts(0, 2));

        assertThatThrownBy(() -> one.replaceRows(table, "SELECT 1 / (n - 2) FROM t", catalog))
                .hasMessage("Division by zero");

        assertThat(numbers(one)).isEqualTo("1; 2");
    }

    @Test
    void copiesOfATableSurviveDroppingTheOriginal() {
        StoredTable made = catalog.add("MADE", one.createAs(List.of(), "SELECT 1 AS a, 'x' AS b", catalog));
        catalog.add("COPY", one.copy(made));
        StoredTable wider = StoredTable.empty(
                FragmentParser.columnDefinitions(new SqlCursor("(b STRING, c INT DEFAULT 7, d DATE)")));
        one.copyRowsInto(Map.of(made, wider), catalog, () -> catalog.add("WIDER", wider));
        engine.drop(made);

        assertThat(run(one, "SELECT * FROM copy, wider")).isEqualTo("1, x, x, 7, null");
        assertThatThrownBy(() -> run(one, "SELECT * FROM made")).hasMessageContaining("dropped");
    }

    @Test
    void describeRunsNothingButReportsErrors() {
        assertThat(one.describe("SELECT 1 / 0 AS q FROM t", catalog).columns())
                .containsExactly(OutputColumn.of("Q", ColumnType.number(7, 6)));
        assertThat(one.describe("INSERT INTO t VALUES (1)", catalog).type()).isEqualTo(StatementType.INSERT);
        assertThat(engine.rowCount(table)).isZero();
        assertThatThrownBy(() -> one.describe("SELECT n, COUNT(*) FROM t", catalog))
                .hasMessageContaining("[T.N]");
    }

    @Test
    void createsItsFolderOnTheFirstWriteAndKeepsOnlyCommittedRows(@TempDir Path temporary) {
        Path folder = temporary.resolve("it's é #1");
        StoredTable orphan;
        try (QueryEngine first = QueryEngine.inFolder(folder, InstantSource.system())) {
            EngineSession session = first.openSession();
            first.drop(catalog.create("LOCK", "(x INT)"));
            assertThat(run(session, "SELECT 1")).isEqualTo("1");
            assertThat(folder).doesNotExist();
            run(session, "INSERT INTO t VALUES (1)");
            orphan = session.copy(table);
            session.begin();
            run(session, "INSERT INTO t VALUES (2)");
        }
        try (QueryEngine second = QueryEngine.inFolder(folder, InstantSource.system())) {
            second.retainOnly(Set.of(table.storageName()));

            assertThat(numbers(second.openSession())).isEqualTo("1");
            assertThat(second.rowCount(orphan)).isZero();
        }
    }

    @Test
    void duckDbCannotReadFiles(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rows.csv"), "a\n1\n");
        try (DuckDatabase database = new DuckDatabase(null, InstantSource.system())) {
            assertThatThrownBy(() -> database.run(List.of("FROM read_csv('" + file + "')")))
                    .hasMessageContaining("disabled");
            assertThatThrownBy(() -> database.run(List.of("SET enable_external_access = true")))
                    .hasMessageContaining("locked");
        }
    }

    @Test
    void arithmeticAgreesWithBigDecimal() {
        long seed = 20_240_301;
        Random random = new Random(seed);
        for (int round = 0; round < 60; round++) {
            BigDecimal left = BigDecimal.valueOf(random.nextLong() >> random.nextInt(14, 60), random.nextInt(5));
            BigDecimal right = BigDecimal.valueOf((random.nextLong() >> random.nextInt(14, 60)) | 1, random.nextInt(5));
            String sql = "SELECT a + b, a * b, a / b FROM (SELECT '%s'::NUMBER(16,%d) a, '%s'::NUMBER(38,%d) b)"
                    .formatted(left, left.scale(), right, right.scale());

            assertThat(one.execute(sql, catalog).rows().get(0))
                    .as("seed %d: %s", seed, sql)
                    .containsExactly(
                            left.add(right),
                            left.multiply(right),
                            left.divide(right, left.scale() + 6, RoundingMode.HALF_UP));
        }
    }

    @Test
    void anyTextRoundTripsAsAValueAndAsAColumnName() {
        long seed = 20_240_302;
        Random random = new Random(seed);
        List<String> pieces = List.of(
                "'", "\\", "\"", "#0", "$1", "$$", "--", "/*", ";", "?", "%s", "\0", "\n", "\u00A0", "é", "😀", ")");
        for (int round = 0; round < 60; round++) {
            String text = random.ints(6, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining());
            String literal = "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";

            SqlResult result =
                    one.execute("SELECT NVL(" + literal + ", '') AS " + QualifiedName.quoteIfNeeded(text), catalog);

            assertThat(result.rows().get(0)).as("seed %d", seed).containsExactly(text);
            assertThat(result.columns().get(0).name()).as("seed %d", seed).isEqualTo(text);
        }
    }

    private int codeOfLastStatement(EngineSession session, String sql) {
        try (session) {
            run(session, sql);
            return 0;
        } catch (SqlError error) {
            return error.code();
        }
    }

    private String numbers(EngineSession session) {
        return run(session, "SELECT n FROM t ORDER BY n");
    }

    private String run(EngineSession session, String sql) {
        return TestCatalog.text(session.execute(sql, catalog));
    }
}
