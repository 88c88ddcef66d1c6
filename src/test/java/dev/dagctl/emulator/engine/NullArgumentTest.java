package dev.dagctl.emulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.InstantSource;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that functions return NULL for a NULL argument. DuckDB loses the type of a known NULL, and some of its
 * functions skip NULLs.
 */
class NullArgumentTest {
    private static final QueryEngine ENGINE = QueryEngine.inMemory(InstantSource.system());
    private static final Pattern ARGUMENT = Pattern.compile("<([^>]*)>");

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<1> / <2.5> * <3> % <4>",
                "DIV0(<1>, <2>)",
                "ROUND(<1.5>) + FLOOR(<1.5>) + SIGN(<1>)",
                "LOG(<2>, <8>)",
                "UNIFORM(<1>, <2>, 3)",
                "SUBSTR(<'a'>, <1>, <1>)",
                "LEFT(<'a'>, <1>) || RIGHT(<'a'>, <1>)",
                "LPAD(<'a'>, <2>, <'b'>)",
                "INITCAP(<'a'>)",
                "INSERT(<'a'>, <1>, <1>, <'b'>)",
                "CONCAT_WS(<'-'>, <'a'>, <'b'>)",
                "POSITION(<'a'>, <'b'>, <1>)",
                "SPLIT(<'a'>, <','>)",
                "SPLIT_PART(<'a'>, <','>, <1>)",
                "REGEXP_SUBSTR(<'a'>, <'a'>, <1>, <1>)",
                "REGEXP_SUBSTR_ALL(<'a'>, <'a'>)",
                "REGEXP_COUNT(<'a'>, <'a'>)",
                "REGEXP_INSTR(<'a'>, <'a'>)",
                "REGEXP_REPLACE(<'a'>, <'a'>, <'b'>)",
                "DATEADD(day, <1>, <CURRENT_TIMESTAMP>)",
                "DATEADD(hour, <1>, <CURRENT_DATE>)",
                "DATEDIFF(week, <CURRENT_DATE>, <CURRENT_TIMESTAMP>)",
                "DATE_TRUNC(day, <CURRENT_TIMESTAMP>::TIMESTAMP_TZ)",
                "YEAR(<CURRENT_DATE>)",
                "DATE_PART(epoch_second, <CURRENT_TIMESTAMP>)",
                "LAST_DAY(<CURRENT_DATE>)",
                "ADD_MONTHS(<CURRENT_DATE>, <1>)",
                "CONVERT_TIMEZONE(<'UTC'>, <CURRENT_TIMESTAMP>)",
                "DATE_FROM_PARTS(<2024>, <1>, <1>)",
                "TIMESTAMP_FROM_PARTS(<2024>, 1, 1, <1>, 1, 1)",
                "TIME_FROM_PARTS(<1>, 1, 1)",
                "TO_DATE(<'2024'>, 'YYYY')",
                "TO_CHAR(<CURRENT_DATE>, 'YYYY')",
                "<'2024-01-01'>::STRING::TIMESTAMP_TZ::STRING",
                "<'1'>::STRING::INT::VARIANT::TIMESTAMP_NTZ::DATE",
                "PARSE_JSON(<'[1]'>)[<0>]",
                "ARRAY_SIZE(<[1]>)",
                "ARRAY_CAT(<[1]>, <[2]>)",
                "ARRAY_APPEND(<[1]>, 2)",
                "ARRAY_SLICE(<[1]>, <0>, <1>)",
                "ARRAY_TO_STRING(<[1]>, <','>)",
                "OBJECT_KEYS(<{}>)",
                "ROUND(<1.5>, <1> + 0, 'HALF_TO_EVEN')",
                "REGEXP_REPLACE(<'aa'>, <'a'>, <'b'>, <1>, 2)",
                "EDITDISTANCE(<'a'>, <'b'>, <1>)",
                "TO_NUMBER(TO_CHAR(<1>, '9'), '9')",
                "TO_JSON(<{}>)"
            })
    void returnsNullIfAnyMarkedArgumentIsNull(String call) {
        EngineSession session = ENGINE.openSession();
        TestCatalog catalog = new TestCatalog();
        List<String> variants = ARGUMENT.matcher(call)
                .results()
                .map(found -> call.substring(0, found.start()) + "NULL" + call.substring(found.end()))
                .toList();

        assertThat(session.evaluate(unmarked(call), catalog).content()).isNotNull();
        assertThat(variants)
                .allSatisfy(variant -> assertThat(
                                session.evaluate(unmarked(variant), catalog).content())
                        .isNull());
    }

    private static String unmarked(String call) {
        return ARGUMENT.matcher(call).replaceAll("$1");
    }
}
