package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Creating, altering and manually refreshing dynamic tables. */
class DynamicTableTest {
    private static final String OPTIONS = " SCHEDULER = DISABLE WAREHOUSE = local_wh ";

    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @BeforeEach
    void createSource() {
        sql.run("CREATE TABLE src (a INT, b INT)", "INSERT INTO src VALUES (10, 2)");
    }

    @Test
    void aTaskRefreshesATableAndAFailedRefreshKeepsItsRows() {
        sql.run(
                "CREATE DYNAMIC TABLE t" + OPTIONS + "AS SELECT (a / b)::INT AS q FROM src",
                "CREATE TASK r WAREHOUSE = local_wh AS ALTER DYNAMIC TABLE t REFRESH",
                "INSERT INTO src VALUES (9, 3)");
        assertThat(sql.rows("SELECT q FROM t")).containsExactly("5");
        account.executeTask("r");
        sql.run("INSERT INTO src VALUES (1, 0)", "USE SCHEMA public");

        sql.assertFails(
                "ALTER DYNAMIC TABLE s.t REFRESH", "Failed to refresh dynamic table with refresh_trigger MANUAL");

        assertThat(account.taskRuns()).containsExactly("R SUCCEEDED");
        assertThat(sql.rows("SELECT q FROM s.t ORDER BY q")).containsExactly("3", "5");
        assertThat(sql.rows("SELECT refresh_trigger, state, state_code, statistics:numInsertedRows::INT "
                        + "FROM TABLE(information_schema.dynamic_table_refresh_history(NAME => 'd.s.t'))"))
                .containsExactly(
                        "MANUAL FAILED 100051 NULL", "MANUAL SUCCEEDED SUCCESS 2", "CREATION SUCCEEDED SUCCESS 1");
    }

    @Test
    void createOrAlterKeepsRowsAndAddsColumnsOnlyAtTheEnd() {
        String head = "CREATE OR ALTER DYNAMIC TABLE t" + OPTIONS;
        sql.run(head + "COMMENT = 'c' AS SELECT a, b FROM src", head + "AS -- why\nSELECT a, b, a + b AS c FROM src;");

        assertThat(sql.row("SELECT * FROM t")).isEqualTo("10 2 NULL");
        assertThat(sql.row("SHOW DYNAMIC TABLES", "comment", "scheduler", "target_lag", "text"))
                .startsWith(" DISABLE  CREATE DYNAMIC TABLE \"D\".\"S\".\"T\" ")
                .endsWith(" AS -- why\nSELECT a, b, a + b AS c FROM src");
        sql.assertFails(head + "AS SELECT b, a FROM src", 2830);
        sql.assertFails(head + "AS SELECT a, b AS renamed, a + b AS c FROM src", 2830);
        sql.assertFails(head + "AS SELECT a AS x, b AS y, a + b AS z FROM src", 2830);
        sql.assertFails(head + "AS SELECT a::VARCHAR AS a FROM src", 2108);
        sql.assertFails(head + "AS SELECT a::NUMBER(5) AS a FROM src", 40050);
        sql.assertFails(head + "INITIALIZE = ON_SCHEDULE AS SELECT a FROM src", "INITIALIZE");
        sql.run("ALTER DYNAMIC TABLE t REFRESH");
        assertThat(sql.row("SELECT * FROM t")).isEqualTo("10 2 12");
    }

    @Test
    void aReplaceThatFailsLeavesTheOldTable() {
        sql.run("CREATE DYNAMIC TABLE t" + OPTIONS + "AS SELECT a FROM src");

        sql.assertFails(
                "CREATE OR REPLACE DYNAMIC TABLE t" + OPTIONS + "AS SELECT a / (b - 2) AS x FROM src", "INITIAL");

        assertThat(sql.row("SELECT a FROM t")).isEqualTo("10");
    }

    @Test
    void aTableInitializedOnScheduleCannotBeReadUntilRefreshed() {
        sql.run(
                "CREATE DYNAMIC TABLE t" + OPTIONS + "INITIALIZE = ON_SCHEDULE AS SELECT a FROM src",
                "CREATE VIEW v AS SELECT * FROM t");
        sql.assertFails("SELECT * FROM v LIMIT 0", 2741);
        sql.assertFails("CREATE DYNAMIC TABLE u" + OPTIONS + "AS SELECT a FROM t", 2741);

        sql.run("ALTER DYNAMIC TABLE t REFRESH");

        assertThat(sql.row("SELECT * FROM v")).isEqualTo("10");
    }

    @Test
    void onlyATableWithALagRefreshesWhatItReads() {
        sql.run(
                "CREATE DYNAMIC TABLE up TARGET_LAG = DOWNSTREAM WAREHOUSE = local_wh AS SELECT a FROM src",
                "CREATE DYNAMIC TABLE alone" + OPTIONS + "AS SELECT a FROM up",
                "CREATE DYNAMIC TABLE lagged TARGET_LAG = '5 minutes' WAREHOUSE = local_wh AS SELECT a FROM up",
                "UPDATE src SET a = 11",
                "ALTER DYNAMIC TABLE alone REFRESH",
                "ALTER DYNAMIC TABLE lagged REFRESH");

        assertThat(sql.row("SELECT alone.a, lagged.a FROM alone, lagged")).isEqualTo("10 11");
    }

    @Test
    void rejectsInvalidDefinitionsAndChanges() {
        sql.run("CREATE DYNAMIC TABLE t" + OPTIONS + "AS SELECT a FROM src", "CREATE VIEW v AS SELECT * FROM t");
        String head = "CREATE DYNAMIC TABLE u";

        sql.assertFails("INSERT INTO t VALUES (1)", "must be a table");
        sql.assertFails("DROP TABLE t", 2);
        sql.assertFails("DROP VIEW t", 2203);
        sql.assertFails(head + OPTIONS + "AS SELECT 1 AS a", "at least one base table");
        sql.assertFails(head + OPTIONS + "AS SELECT * FROM v", "cannot read a view");
        sql.assertFails(head + OPTIONS + "REFRESH_MODE = INCREMENTAL AS SELECT a FROM src LIMIT 1", 2711);
        sql.assertFails(head + OPTIONS + "TARGET_LAG = '1 hour' AS SELECT a FROM src", "cannot have both");
        sql.assertFails(head + " TARGET_LAG = '30 seconds' WAREHOUSE = local_wh AS SELECT a FROM src", "TARGET_LAG");
        sql.assertFails("ALTER DYNAMIC TABLE t SET SCHEDULER = ENABLE", "TARGET_LAG");
        sql.run("BEGIN");
        sql.assertFails("ALTER DYNAMIC TABLE t REFRESH", 2743);
    }

    @Test
    void createOrAlterDropsAnyColumnButAClusteringKey() {
        String head = "CREATE OR ALTER DYNAMIC TABLE t" + OPTIONS + "CLUSTER BY (a) ";
        sql.run(head + "AS SELECT a, b, a + b AS c FROM src");
        String refreshed = sql.row("SHOW DYNAMIC TABLES", "data_timestamp");
        account.advance(Duration.ofMinutes(1));

        sql.run(head + "AS SELECT a, a + b AS c, b AS d FROM src");

        assertThat(sql.row("SELECT * FROM t")).isEqualTo("10 12 NULL");
        assertThat(sql.row("SHOW DYNAMIC TABLES", "data_timestamp")).isEqualTo(refreshed);
        sql.assertFails(head + "AS SELECT a + b AS c FROM src", "clustering key");
    }

    @Test
    void onlyAChangeOfModeToOrFromFullMakesAStreamStale() {
        String statement = "CREATE OR ALTER DYNAMIC TABLE t" + OPTIONS + "REFRESH_MODE = %s AS SELECT a FROM src";
        sql.run(statement.formatted("AUTO"), "CREATE STREAM st ON DYNAMIC TABLE t");

        for (String mode : List.of("ADAPTIVE", "INCREMENTAL", "AUTO", "ADAPTIVE")) {
            sql.run(statement.formatted(mode));
            assertThat(sql.row("SHOW STREAMS", "stale")).as(mode).isEqualTo("false");
        }
        sql.run(statement.formatted("FULL"), statement.formatted("INCREMENTAL"));

        sql.assertFails("SELECT * FROM st", 91901);
    }

    @Test
    void createOrAlterExpandsSelectStarAgain() {
        String view = "CREATE OR ALTER VIEW v AS SELECT * FROM src";
        String table = "CREATE OR ALTER DYNAMIC TABLE t" + OPTIONS + "INITIALIZE = ON_SCHEDULE AS SELECT * FROM src";
        sql.run(view, table, "ALTER TABLE src ADD COLUMN c VARCHAR(5)");
        sql.assertFails("SELECT a FROM v", 2057);

        sql.run(view, table);

        assertThat(sql.row("SELECT * FROM v")).isEqualTo("10 2 NULL");
        assertThat(sql.rows("DESCRIBE DYNAMIC TABLE t", "name", "type", "policy name"))
                .endsWith("C VARCHAR(5) NULL");
        sql.run("ALTER TABLE src DROP COLUMN b");
        sql.assertFails("SELECT a FROM v", 2057);
    }
}
