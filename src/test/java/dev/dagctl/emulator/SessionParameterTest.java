package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.WeekFields;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Checks that a session parameter which would change a result either does so or is refused. */
class SessionParameterTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void weeksAgreeWithJavasCalendarForEveryStartAndPolicy() {
        for (DayOfWeek start : DayOfWeek.values()) {
            for (int policy = 0; policy <= 1; policy++) {
                sql.run("ALTER SESSION SET WEEK_START = " + start.getValue() + " WEEK_OF_YEAR_POLICY = " + policy);
                WeekFields weeks = WeekFields.of(start, policy == 0 ? 4 : 1);
                List<String> rows = sql.rows("""
                        SELECT d, DAYOFWEEK(d), DATE_TRUNC(week, d), YEAROFWEEK(d), WEEK(d)
                        FROM (SELECT DATE_FROM_PARTS(2020 + SEQ4() % 7, 1, FLOOR(SEQ4() / 7) - 6) AS d
                              FROM TABLE(GENERATOR(ROWCOUNT => 98)))""");
                assertThat(rows).hasSize(98);
                for (String row : rows) {
                    LocalDate day = LocalDate.parse(row.substring(0, 10));
                    assertThat(row)
                            .isEqualTo(
                                    "%s %s %s %s %s",
                                    day,
                                    day.get(weeks.dayOfWeek()),
                                    day.with(weeks.dayOfWeek(), 1),
                                    policy == 0 ? day.get(weeks.weekBasedYear()) : day.getYear(),
                                    day.get(policy == 0 ? weeks.weekOfWeekBasedYear() : weeks.weekOfYear()));
                }
            }
        }
    }

    @Test
    void formatsAndTimestampParametersChangeConversions() {
        sql.run("""
                ALTER SESSION SET DATE_INPUT_FORMAT = 'DD.MM.YY' DATE_OUTPUT_FORMAT = 'YYYY/MM/DD'
                TWO_DIGIT_CENTURY_START = 1920 BINARY_INPUT_FORMAT = 'UTF8' BINARY_OUTPUT_FORMAT = 'BASE64'
                TIMEZONE = "Europe/Oslo" TIMESTAMP_TYPE_MAPPING = 'TIMESTAMP_LTZ' TIMESTAMP_DAY_IS_ALWAYS_24H = TRUE
                TIMESTAMP_OUTPUT_FORMAT = 'HH24 TZH'""");
        assertThat(sql.row(
                        "SELECT '7.2.31'::DATE::STRING, '7.2.31'::DATE::VARIANT::DATE::STRING, 'hi'::BINARY::STRING"))
                .isEqualTo("1931/02/07 1931/02/07 aGk=");

        sql.run("CREATE TABLE t (plain TIMESTAMP, wall TIMESTAMP WITHOUT TIME ZONE)");
        sql.run("INSERT INTO t VALUES ('2024-03-30 12:00:00 Z', '2024-03-30 12:00:00 Z')");
        assertThat(
                        sql.row(
                                "SELECT plain::STRING, DATEADD(day, 1, plain)::STRING, HOUR(wall), wall::TIMESTAMP::STRING FROM t"))
                .isEqualTo("13 +01 14 +02 12 12 +01");
    }

    @Test
    void aValueThatWouldBeIgnoredIsRefused() {
        sql.run(
                "ALTER SESSION SET ROWS_PER_RESULTSET = 0 DEFAULT_NULL_ORDERING = 'last'",
                "CREATE TASK nulls_first DEFAULT_NULL_ORDERING = 'FIRST' AS SELECT 1");

        sql.assertFails("ALTER SESSION SET TRANSACTION_ABORT_ON_ERROR = TRUE", 2);
        account.executeTask("nulls_first");
        assertThat(sql.row("SELECT error_message FROM TABLE(information_schema.task_history())"))
                .contains("Unsupported feature 'DEFAULT_NULL_ORDERING = FIRST'");
    }
}
