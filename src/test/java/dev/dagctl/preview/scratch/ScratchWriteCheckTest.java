package dev.dagctl.preview.scratch;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchWriteCheckTest {
    private final ScratchWriteCheck check = new ScratchWriteCheck(SchemaName.parse("db.scratch")::equals);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO db.prod.t VALUES (1)",
                "INSERT INTO scratch.t VALUES (1)",
                "TRUNCATE t",
                "INSERT INTO db.scratch.t SELECT * FROM db.prod.changes",
                "INSERT INTO db.scratch.t SELECT db.prod.seq.NEXTVAL",
                "INSERT ALL INTO db.scratch.t INTO db.prod.t SELECT 1",
                "ALTER TABLE db.scratch.t SWAP WITH db.prod.t",
                "BEGIN DELETE FROM db.scratch.t; CALL db.prod.p(); END",
                "BEGIN SELECT 1; EXCEPTION WHEN OTHER THEN DELETE FROM db.prod.t; END",
                "BEGIN LET r RESULTSET := (DELETE FROM db.prod.t); END",
                "EXECUTE TASK db.scratch.t"
            })
    void refusesABodyThatReachesOutside(String body) {
        assertThatThrownBy(() -> check.accept(Sql.of("EXECUTE IMMEDIATE %s", Sql.literal(body))))
                .hasMessageContaining("was not sent");
        assertThatThrownBy(() -> check.accept(
                        Sql.of("CREATE PROCEDURE db.scratch.p() RETURNS INT AS %s", Sql.routineBody(body))))
                .hasMessageContaining("was not sent");
    }

    @Test
    void allowsOnlyItsOwnSchemas() {
        assertThatCode(() -> Stream.of(
                                "DROP SCHEMA db.scratch",
                                "CREATE TRANSIENT TABLE db.scratch.t CLONE db.prod.t",
                                "EXECUTE IMMEDIATE 'BEGIN TRUNCATE db.scratch.t; CALL db.scratch.p(); END'")
                        .map(Sql::of)
                        .forEach(check))
                .doesNotThrowAnyException();
        for (String statement : List.of(
                "DROP SCHEMA db.prod",
                "DROP SCHEMA scratch",
                "CREATE TABLE db.prod.t (n INT)",
                "CALL db.scratch.p()")) {
            assertThatThrownBy(() -> check.accept(Sql.of(statement))).hasMessageContaining("was not sent");
        }
    }
}
