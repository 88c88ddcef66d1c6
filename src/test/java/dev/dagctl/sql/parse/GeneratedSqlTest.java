package dev.dagctl.sql.parse;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Tests that generated SQL is recognized by its tokens. */
class GeneratedSqlTest {
    @Test
    void whitespaceCommentsAndCaseDoNotHideAStart() {
        assertThat(GeneratedSql.startsWith("-- a\r\ndeclare/* b */GATE_FAILURES\tvarchar;", "DECLARE gate_failures"))
                .isTrue();
        assertThat(GeneratedSql.startsWith("DECLARE gate_failures_2 INT;", "DECLARE gate_failures"))
                .isFalse();
        assertThat(GeneratedSql.startsWith("DECLARE", "DECLARE gate_failures")).isFalse();
    }

    @Test
    void theInnerPartOfAConditionKeepsItsTextAndComments() {
        String start = "F('a') OR (F('b') AND (";

        assertThat(GeneratedSql.between("((f( 'a' ) or (f('b')and((x) OR y -- why\n))))", start, "))"))
                .contains("(x) OR y -- why");
        assertThat(GeneratedSql.between("F('A') OR (F('b') AND (x))", start, "))"))
                .isEmpty();
        assertThat(GeneratedSql.between("F('a') OR (F('b'))", start, "))")).isEmpty();
    }
}
