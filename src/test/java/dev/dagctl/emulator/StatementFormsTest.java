package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The less common forms of queries, DML and Scripting: each one works, or is refused as unsupported. */
class StatementFormsTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @BeforeEach
    void createTable() {
        sql.run(
                "CREATE TABLE part (id INT, parent INT, name STRING)",
                "INSERT INTO part VALUES (1, NULL, 'bike'), (2, 1, 'wheel'), (3, 2, 'spoke'), (4, 1, 'bell')");
    }

    @Test
    void runsQueries() {
        """
        SELECT LEVEL, CONNECT_BY_ROOT id, SYS_CONNECT_BY_PATH(name, '/') FROM part START WITH parent IS NULL CONNECT BY parent = PRIOR id ORDER BY id ==> 1 1 /bike; 2 1 /bike/wheel; 3 1 /bike/wheel/spoke; 2 1 /bike/bell
        SELECT * FROM part p CONNECT BY PRIOR p.parent = p.id AND LEVEL < 3 START WITH id = 3 ORDER BY id ==> 2 1 wheel; 3 2 spoke
        SELECT a.id, b.id FROM part a ASOF JOIN part b MATCH_CONDITION (a.id > b.id) ON a.parent = b.parent ORDER BY 1 ==> 1 NULL; 2 NULL; 3 NULL; 4 2
        SELECT 1 AS a, 'x' AS b UNION ALL BY NAME SELECT 'y' AS b, 2 AS c ORDER BY b ==> 1 x NULL; NULL y 2
        WITH p AS (SELECT id, name FROM part WHERE id < 3) SELECT "'wheel'", * FROM p PIVOT (SUM(id) FOR name IN (ANY ORDER BY name DESC)) ==> 2 2 1
        SELECT "1" FROM (SELECT id, parent FROM part) PIVOT (SUM(id) FOR parent IN (SELECT 1)) ==> 6
        SELECT COUNT(*) FROM (SELECT 1 FROM part GROUP BY ROLLUP (parent), GROUPING SETS ((), (name))) ==> 12
        SELECT COUNT(*) FROM (SELECT 1 FROM part GROUP BY CUBE ((id, name), parent)) ==> 12
        SELECT a.id + 2 AS later, b.name FROM part a INNER DIRECTED JOIN part b ON later = b.id ORDER BY 1 ==> 3 spoke; 4 bell
        SELECT COUNT(*), MIN(p.id) > 0 FROM part p SAMPLE (3 ROWS) ==> 3 TRUE
        SELECT TRUNC('2026-03-15'::DATE, month)::VARCHAR, TRUNCATE('2026-03-15'::DATE, yy)::VARCHAR ==> 2026-03-01 2026-01-01
        SELECT DISTINCT NTH_VALUE(id, 2) FROM FIRST OVER (ORDER BY id) FROM part ==> 2
        SELECT COUNT(*) FROM part TABLESAMPLE BERNOULLI (0) ==> 0
        SELECT * ILIKE '%A%e%' FROM part WHERE id = 2 ==> 1 wheel
        WITH w (n) AS (VALUES (5), (6)), SELECT SUM(n), LENGTH(X'AB01'), FROM w LIMIT '' ==> 11 2
        """.lines().map(line -> line.split(" ==> ", -1)).forEach(halves ->
                assertThat(String.join("; ", sql.rows(halves[0]))).as(halves[0]).isEqualTo(halves[1]));
    }

    @Test
    void mergesByNameAndDeletesARowThatMatchesTwice() {
        sql.run(
                "MERGE INTO part USING (SELECT 'horn' AS name, 1 AS parent, column1 AS id FROM VALUES (4), (5)) s ON part.id = s.id WHEN MATCHED THEN UPDATE ALL BY NAME WHEN NOT MATCHED THEN INSERT ALL BY NAME");

        assertThat(sql.row("MERGE INTO part USING part c ON part.id = c.parent WHEN MATCHED THEN DELETE"))
                .isEqualTo("2");
        assertThat(sql.rows("SELECT id, name FROM part ORDER BY id")).containsExactly("3 spoke", "4 horn", "5 horn");
        sql.assertFails("INSERT INTO part (name) VALUES (7), ('seven')", 100038);
        sql.run("ALTER SESSION SET ERROR_ON_NONDETERMINISTIC_UPDATE = TRUE ERROR_ON_NONDETERMINISTIC_MERGE = FALSE");
        sql.assertFails("UPDATE part SET name = other.name FROM part other", 100090);
        sql.assertFails("MERGE INTO part USING part other ON TRUE WHEN MATCHED THEN UPDATE SET name = other.name", 2);
    }

    @Test
    void changesOnlyWhatThePoliciesShow() {
        sql.run(
                "CREATE ROW ACCESS POLICY late AS (n INT) RETURNS BOOLEAN -> n > 1",
                "CREATE MASKING POLICY hide AS (s STRING) RETURNS STRING -> '*'",
                "ALTER TABLE part ADD ROW ACCESS POLICY late ON (id)",
                "ALTER TABLE part MODIFY COLUMN name SET MASKING POLICY hide",
                "DELETE FROM part WHERE id < 3 OR name = 'bell'",
                "UPDATE part SET name = name || '!' WHERE id = 3",
                "MERGE INTO part USING (SELECT 1 AS id) s ON part.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (1, 0, 'twin')",
                "ALTER TABLE part DROP ROW ACCESS POLICY late",
                "ALTER TABLE part MODIFY COLUMN name UNSET MASKING POLICY");

        assertThat(sql.rows("SELECT name FROM part ORDER BY id, name")).containsExactly("bike", "twin", "*!", "bell");
    }

    @Test
    void runsScripting() {
        sql.run("SET (low, high) = (2, 3)", "CREATE PROCEDURE ten() RETURNS INT AS BEGIN RETURN 10; END");

        assertThat(sql.row("""
            DECLARE
              c CURSOR FOR SELECT SUM(id) FROM part WHERE id BETWEEN ? AND ?;
              every CURSOR FOR SELECT id FROM part;
              first INT DEFAULT $low;
              n INT;
            BEGIN
              OPEN c USING (first, $high);
              FETCH c INTO n;
              FOR r IN every LOOP n := n + r.id; END LOOP;
              FOR r IN (SELECT 100 AS id) DO n := n + r.id; END FOR;
              LET more INT := (CALL ten());
              SYSTEM$LOG_INFO('counted');
              DELETE FROM part WHERE FALSE;
              RETURN IFF(SQLNOTFOUND, n + more, 0);
            END""")).isEqualTo("125");
        assertThat(
                        sql.row(
                                "BEGIN SHOW TABLES; LET id STRING := SQLID; SELECT 1; RETURN (SELECT \"name\" FROM TABLE(RESULT_SCAN(:id))); END"))
                .isEqualTo("PART");
        assertThat(sql.row("BEGIN SELECT 7; RETURN (SELECT $1 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID(-1)))); END"))
                .isEqualTo("7");
        sql.assertFails("BEGIN\n  NULL;\n  SELECT 1 1;\nEND", "line 3 at position 11");
        sql.assertFails("SELECT\n  ABS()", "error line 2 at position 2");
    }

    @Test
    void refusesValidFormsThatItLacksWithoutASyntaxError() {
        """
        WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS $$ BEGIN RETURN 1; END $$ CALL p()
        CREATE DYNAMIC TABLE dt LAG = '1 day' WAREHOUSE = local_wh AS SELECT id FROM part
        CREATE TASK t SCHEDULE = $tick AS SELECT 1
        CREATE STREAM files ON DIRECTORY(@inbox)
        CREATE TABLE t (a INT) WITH AGGREGATION POLICY p
        SELECT "row_number"() OVER (ORDER BY id) FROM part
        CALL model!forecast(1)
        GRANT DATABASE ROLE reader TO ROLE public
        DESCRIBE WAREHOUSE "big one"
        CREATE VIEW v (id PROJECTION POLICY p) AS SELECT 1
        SELECT model!predict(id) FROM part
        SELECT 1 FROM part a JOIN part b JOIN part c ON b.id = c.id ON a.id = b.id
        SELECT * FROM snowflake.account_usage.query_history
        SELECT DISTINCT(SUM(id)) OVER (PARTITION BY parent) FROM part
        SELECT s.nextval FROM part, TABLE(GETNEXTVAL(keys)) s
        SELECT index FROM part, LATERAL FLATTEN([1]) f (index)
        SELECT value FROM TABLE(SPLIT_TO_TABLE('a', ',')) s (value)
        CREATE TABLE t USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*)) FROM part)
        SHOW TABLES ->> SELECT * FROM $1
        BEGIN ASYNC (SELECT 1); AWAIT ALL; END
        EXECUTE IMMEDIATE FROM @code/a.sql
        """.lines().forEach(statement -> sql.assertFails(statement, 2));
        sql.assertFails("SELECT id FROM part WHERE id = = 1", 1003);
        sql.assertFails(
                "CREATE DYNAMIC TABLE dt TARGET_LAG = '1 day' WAREHOUSE = local_wh CLUSTER BY (nope) AS SELECT id FROM part",
                904);
    }
}
