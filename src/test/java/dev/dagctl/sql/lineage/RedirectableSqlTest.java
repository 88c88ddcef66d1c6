package dev.dagctl.sql.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectableSqlTest {
    private static RedirectableSql body(String text) {
        return RedirectableSql.ofBody(new UserSql(text), SchemaName.parse("db.s"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        COPY INTO t FROM @landing                                             | runs COPY
        BEGIN DELETE FROM t; REMOVE @landing; END                             | runs REMOVE
        EXECUTE TASK other                                                    | runs EXECUTE
        EXECUTE IMMEDIATE 'DELETE FROM t'                                     | dynamic SQL
        BEGIN USE SCHEMA other; DELETE FROM t; END                            | runs USE
        DELETE FROM IDENTIFIER('t')                                           | IDENTIFIER()
        BEGIN INSERT INTO t SELECT * FROM TABLE(:name); END                   | cannot read
        CALL SYSTEM$SEND_EMAIL('mail', 'a', 'b', 'c')                         | sends a notification
        INSERT INTO t SELECT SYSTEM$CANCEL_ALL_QUERIES(1)                     | calls SYSTEM$CANCEL_ALL_QUERIES
        SELECT "SYSTEM$ABORT_SESSION"(1)                                      | calls SYSTEM$ABORT_SESSION
        BEGIN LET r RESULTSET := (GRANT SELECT ON t TO ROLE x); END           | runs GRANT
        DECLARE r RESULTSET DEFAULT (REMOVE '@landing'); BEGIN NULL; END      | runs REMOVE
        BEGIN ASYNC (DELETE FROM t); END                                      | runs ASYNC
        DECLARE p PROCEDURE() RETURNS INT AS BEGIN DROP TABLE t; END; BEGIN CALL p(); END | defines a procedure
        WITH p AS PROCEDURE() RETURNS INT AS 'BEGIN DROP TABLE t; END' CALL p() | defines a procedure
        SELECT 1 ->> DELETE FROM t                                            | pipe operator
        CREATE TASK x AS SELECT 1                                             | runs CREATE TASK
        CREATE EXTERNAL TABLE x LOCATION = @landing                           | runs CREATE EXTERNAL TABLE
        CREATE TABLE x (n INT REFERENCES t (n))                               | REFERENCES
        CREATE TABLE x (n INT DEFAULT db.s.next_key())                        | a column that calls next_key
        ALTER TABLE t ADD COLUMN c INT AS (db.s.f(n))                         | a column that calls f
        CREATE TABLE x (SELECT * FROM db.s.changes)                           | has SELECT where
        CALL p(TABLE(db.s.changes))                                           | a table as an argument
        INSERT INTO t SELECT * FROM TABLE(f(input => TABLE db.s.changes))     | a table as an argument
        ALTER DYNAMIC TABLE d REFRESH                                         | runs ALTER DYNAMIC TABLE
        ALTER TABLE t SET CHANGE_TRACKING = FALSE                             | ALTER TABLE ... SET
        ALTER SESSION SET TIMEZONE = 'UTC'                                    | runs ALTER SESSION
        DROP SCHEMA s                                                         | runs DROP SCHEMA
        COMMENT ON TABLE t IS 'x'                                             | runs COMMENT
        INSERT INTO t SELECT $1 FROM @landing                                 | uses files
        INSERT INTO t SELECT * FROM u AT (OFFSET => -60)                      | history of DB.S.U
        INSERT INTO t SELECT * FROM TABLE(RESULT_SCAN(-1))                    | calls RESULT_SCAN
        DELETE FROM t WHERE n = $cutoff                                       | session variable
        DELETE FROM t WHERE n = 'open                                         | not closed
        """)
    void namesWhatCannotBeRedirected(String text, String reason) {
        assertThat(body(text).skipReason())
                .hasValueSatisfying(skipReason -> assertThat(skipReason).contains(reason));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t SELECT f.value FROM u, TABLE(FLATTEN(u.items)) f, TABLE(db.s.split(u.name))",
                "INSERT INTO t SELECT INSERT(name, 1, 1, 'x'), payload:update, 'EXECUTE IMMEDIATE', comment FROM u -- COPY",
                "MERGE INTO t USING u ON t.n = u.n WHEN MATCHED AND u.gone THEN DELETE WHEN MATCHED THEN UPDATE SET v = CASE WHEN u.v > 0 THEN 1 END WHEN NOT MATCHED THEN INSERT VALUES (u.n, u.v)",
                "DECLARE c CURSOR FOR SELECT n FROM u; total INT DEFAULT 0; BEGIN FOR r IN c DO total := total + r.n; END FOR; UPDATE t SET v = :total; RETURN total; EXCEPTION WHEN OTHER THEN ROLLBACK; RAISE; END",
                "BEGIN CREATE OR REPLACE TABLE x (tag VARCHAR) AS SELECT tag FROM u; ALTER TABLE x SWAP WITH t; DROP TABLE IF EXISTS x; END"
            })
    void acceptsOrdinaryBodies(String text) {
        assertThat(body(text).skipReason()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        SELECT {'id': db.s.seq.NEXTVAL}      | SELECT {'id': X.Y.SEQ.NEXTVAL}
        SELECT {'a':{'id':seq.nextval}}      | SELECT {'a':{'id': X.Y.SEQ.nextval}}
        SELECT db.s.seq."NEXTVAL"            | SELECT X.Y.SEQ."NEXTVAL"
        SELECT {'id': v:seq.nextval}         | SELECT {'id': v:seq.nextval}
        """)
    void redirectsASequenceWhereverItIsUsed(String text, String redirected) {
        ObjectReference sequence = new ObjectReference(
                ObjectReference.Namespace.SEQUENCE, SchemaName.parse("db.s").object(new Identifier("SEQ")));
        QualifiedName copy = SchemaName.parse("x.y").object(new Identifier("SEQ"));

        assertThat(body(text).redirect(Map.of(sequence, copy), Instant.EPOCH).text())
                .isEqualTo(redirected);
    }

    @Test
    void findsTheCallsInTheArgumentsOfACursor() {
        assertThat(body("BEGIN OPEN c USING (db.s.f(1)); END").lineage().calls())
                .extracting(call -> call.target().name().toString())
                .contains("DB.S.F");
    }

    @Test
    void redirectsEveryUseOfANameAndNothingElse() {
        RedirectableSql sql = body("""
            INSERT INTO s.t WITH u AS (SELECT db..p.n, s.u.* FROM db..p, "U")
            SELECT seq.NEXTVAL, 's.t', v:s.t.n, t.n, CURRENT_DATE, x.current_date FROM u t /* s.t */""");
        Map<ObjectReference, QualifiedName> copies = sql.lineage().references().stream()
                .filter(name -> !name.namespace().equals(ObjectReference.Namespace.FUNCTION))
                .collect(Collectors.toMap(
                        name -> name,
                        name -> SchemaName.parse("x.y").object(name.name().name())));

        assertThat(sql.redirect(copies, Instant.parse("2026-03-01T09:00:00Z")).text())
                .isEqualTo("""
            INSERT INTO X.Y.T WITH u AS (SELECT X.Y.P.n, X.Y.U.* FROM X.Y.P, X.Y.U)
            SELECT X.Y.SEQ.NEXTVAL, 's.t', v:s.t.n, t.n, ('2026-03-01 09:00:00.000000000 +00:00'::TIMESTAMP_LTZ::DATE), \
            x.current_date FROM u t /* s.t */""");
    }
}
