package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TimeTravelTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void readsAndClonesTablesAsTheyWere() {
        sql.run(
                "CREATE TABLE t AS SELECT 1 AS n",
                "CREATE TABLE unwritten (n INT)",
                "CREATE STREAM changes ON TABLE t",
                "CREATE DYNAMIC TABLE dt SCHEDULER = DISABLE WAREHOUSE = local_wh AS SELECT n FROM t",
                "SET ts = CURRENT_TIMESTAMP()");
        account.advance(Duration.ofMillis(5));
        sql.run("UPDATE t SET n = 2", "INSERT INTO unwritten VALUES (1)", "ALTER DYNAMIC TABLE dt REFRESH");
        account.advance(Duration.ofMinutes(1));
        sql.run(
                "BEGIN",
                "INSERT INTO t VALUES (3)",
                "COMMIT",
                "CREATE TRANSIENT TABLE copy CLONE dt AT (TIMESTAMP => '2026-03-02 10:03:00 +01:00'::TIMESTAMP_TZ)");

        assertThat(sql.rows("SELECT x.n FROM t AT (TIMESTAMP => $ts) x")).containsExactly("1");
        assertThat(sql.rows("SELECT n FROM t AT (TIMESTAMP => '2026-03-02 09:03:00')"))
                .containsExactly("1");
        assertThat(sql.rows("SELECT n FROM t AT (OFFSET => -30)")).containsExactly("2");
        assertThat(sql.rows("SELECT n FROM t AT (OFFSET => 0) ORDER BY n")).containsExactly("2", "3");
        assertThat(sql.rows("SELECT n FROM t BEFORE (OFFSET => 0)")).containsExactly("2");
        assertThat(sql.rows("SELECT n FROM unwritten AT (TIMESTAMP => $ts)")).isEmpty();
        assertThat(sql.rows("SELECT n FROM copy")).containsExactly("1");
        sql.assertFails("SELECT n FROM t AT (OFFSET => -3600)", 707);
        sql.assertFails("SELECT n FROM t AT (OFFSET => 60)", "Future data");
    }

    @Test
    void keepsALargeCloneApartFromItsSource() {
        sql.run(
                "CREATE TABLE t AS SELECT 1 AS n FROM TABLE(GENERATOR(ROWCOUNT => 100001))",
                "CREATE TABLE a CLONE t",
                "CREATE TABLE b CLONE a",
                "CREATE TABLE c CLONE t",
                "DROP TABLE c",
                "INSERT INTO a VALUES (5)");
        account.advance(Duration.ofMinutes(1));
        sql.run("DELETE FROM t");

        assertThat(sql.rows("SELECT SUM(n) FROM a UNION ALL SELECT SUM(n) FROM b ORDER BY 1"))
                .containsExactly("100001", "100006");
        sql.assertFails("SELECT n FROM t AT (OFFSET => -30)", 2);
    }

    @Test
    void letsAReadOnlyRoleCopyInputsIntoItsOwnSchema() {
        sql.run(
                "CREATE TABLE t (n INT)",
                "CREATE STREAM changes ON TABLE t",
                "CREATE SEQUENCE ids",
                "INSERT INTO t VALUES (1)");
        SqlClient reader = account.connectAs(
                "reader",
                "CREATE SCHEMA ON DATABASE d",
                "SELECT ON TABLE t",
                "SELECT ON STREAM changes",
                "USAGE ON SEQUENCE ids");
        reader.run(
                "CREATE TRANSIENT SCHEMA scratch WITH MANAGED ACCESS DATA_RETENTION_TIME_IN_DAYS = 0 COMMENT = 'mine'",
                "CREATE TRANSIENT TABLE t CLONE s.t AT (TIMESTAMP => CURRENT_TIMESTAMP())",
                "CREATE SEQUENCE ids CLONE s.ids",
                "CREATE STREAM changes ON TABLE s.t AT (STREAM => 's.changes')",
                "CREATE TABLE pending AS SELECT n FROM changes",
                "SHOW FUTURE GRANTS IN DATABASE d");

        assertThat(reader.rows("SELECT (SELECT HASH_AGG(*) FROM t) = (SELECT HASH_AGG(n) FROM pending)"))
                .containsExactly("TRUE");
        assertThat(reader.rows("SELECT HASH_AGG(*) FROM t WHERE n < 0")).containsExactly("0");
        assertThat(sql.rows("SELECT n FROM changes")).containsExactly("1");
        reader.assertFails("DELETE FROM s.t", 3001);
    }
}
