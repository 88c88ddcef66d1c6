package dev.dagctl.compare;

import static dev.dagctl.compare.ComparisonFixture.names;
import static dev.dagctl.compare.ComparisonOptions.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableComparerTest {
    private static final ComparisonOptions BY_ID = DEFAULT.withKey(names("id"));

    @RegisterExtension
    static final ComparisonFixture ACCOUNT = new ComparisonFixture();

    @ParameterizedTest(name = "{0} and {1}: {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -1                                        | 0                                         | differ
            NULL::VARCHAR                             | ''                                        | differ
            'a'                                       | 'a '                                      | differ
            10::NUMBER(38,0)                          | 10::NUMBER(38,2)                          | equal
            100::NUMBER(38,0)                         | 1::NUMBER(38,2)                           | differ
            99999999999999999999999999999999999999    | 0.5::NUMBER(38,30)                        | differ
            1.5::NUMBER(4,1)                          | 1.5::NUMBER(9,3)                          | equal
            0.12345678901234567891                    | 0.12345678901234567892                    | differ
            10                                        | '10'                                      | equal
            10                                        | 'ten'                                     | differ
            0.1                                       | 0.1::FLOAT                                | equal
            0.1::FLOAT + 0.2::FLOAT                   | 0.3::FLOAT                                | equal
            1::FLOAT                                  | 1.00000000001::FLOAT                      | differ
            1e-300::FLOAT                             | 2e-300::FLOAT                             | differ
            '-0.0'::FLOAT                             | 0::FLOAT                                  | equal
            'NaN'::FLOAT                              | 'NaN'::FLOAT                              | equal
            'NaN'::FLOAT                              | NULL::FLOAT                               | differ
            'NaN'::FLOAT                              | 'inf'::FLOAT                              | differ
            'inf'::FLOAT                              | '-inf'::FLOAT                             | differ
            PARSE_JSON('{"a":1,"b":[2]}')             | PARSE_JSON('{"b":[2], "a":1}')            | equal
            PARSE_JSON('{"a":1}')                     | OBJECT_CONSTRUCT('a', 1)                  | equal
            PARSE_JSON('[1,2]')                       | PARSE_JSON('[2,1]')                       | differ
            PARSE_JSON('null')                        | NULL::VARIANT                             | differ
            PARSE_JSON('"1"')                         | PARSE_JSON('1')                           | differ
            '2026-03-01 09:00 +01:00'::TIMESTAMP_TZ   | '2026-03-01 08:00 +00:00'::TIMESTAMP_TZ   | differ
            '2026-03-01 09:00 +01:00'::TIMESTAMP_TZ   | '2026-03-01 08:00 +00:00'::TIMESTAMP_LTZ  | equal
            '2026-03-01'::DATE                        | '2026-03-01 00:00'::TIMESTAMP_NTZ         | equal
            '2026-03-01'::DATE                        | '2026-03-01 00:01'::TIMESTAMP_NTZ         | differ
            TRUE                                      | FALSE                                     | differ
            TO_BINARY('AB')                           | TO_BINARY('AC')                           | differ
            """)
    void comparesValuesByTheirTypes(String before, String after, String verdict) {
        long differing = verdict.equals("differ") ? 1 : 0;
        String old = "SELECT 1 AS id, " + before + " AS v";
        String now = "SELECT 1 AS id, " + after + " AS v";

        assertThat(ACCOUNT.compare(old, now, BY_ID.withSamples(1)).changed()).isEqualTo(differing);
        assertThat(ACCOUNT.compare(old, now, DEFAULT).added()).isEqualTo(differing);
    }

    @Test
    void ignoresCollations() {
        ACCOUNT.run(
                "CREATE TABLE DB.S.OLD (id VARCHAR COLLATE 'en-ci', v VARCHAR COLLATE 'en-ci')",
                "CREATE TABLE DB.S.NEW (id VARCHAR COLLATE 'de-ai', v VARCHAR COLLATE 'en-ci')",
                "INSERT INTO DB.S.OLD VALUES ('a', 'x'), ('b', 'y')",
                "INSERT INTO DB.S.NEW VALUES ('a', 'X'), ('B', 'y')");

        assertThat(counts(ACCOUNT.compare("SELECT * FROM DB.S.OLD", "SELECT * FROM DB.S.NEW", BY_ID)))
                .isEqualTo("2 -> 2: +1 -1 ~1");
    }

    @Test
    void matchesColumnsThatAreReorderedOrRenamed() {
        TableComparison result = ACCOUNT.compare(
                "SELECT 1 AS id, 5 AS amount, 'x' AS \"select\", 7 AS gone, 3 AS weight",
                "SELECT 'x' AS label, 1 AS id, 6 AS total, 8 AS fresh, 3.0::FLOAT AS weight",
                BY_ID.withRenamed(Map.of(new Identifier("TOTAL"), new Identifier("AMOUNT"))));

        assertThat(columns(result))
                .containsExactly(
                        "LABEL RENAMED 0", "TOTAL RENAMED 1", "FRESH ADDED 0", "WEIGHT RETYPED 0", "GONE REMOVED 0");
        assertThat(result.reordered()).isTrue();
        assertThat(counts(result)).isEqualTo("1 -> 1: +0 -0 ~1");
    }

    @Test
    void isExactOnlyIfNothingIsLeftOut() {
        String before = "SELECT 1 AS id, 2 AS loaded";
        String after = "SELECT 1 AS id, 3 AS loaded";
        TableComparison ignoring = ACCOUNT.compare(before, after, BY_ID.withIgnored(names("loaded")));
        TableComparison masked =
                ACCOUNT.compare(before, after, BY_ID.withUnchecked(Map.of(new Identifier("LOADED"), "masked")));

        assertThat(ACCOUNT.compare(before, before, BY_ID).exact()).isTrue();
        assertThat(List.of(ignoring.isIdentical(), ignoring.exact())).containsExactly(true, false);
        assertThat(List.of(masked.isIdentical(), masked.differs(), masked.exact()))
                .containsOnly(false);
        assertThat(columns(masked)).containsExactly("LOADED UNCHECKED 0");
    }

    @Test
    void saysWhichOptionsItCannotFollow() {
        TableComparison result = ACCOUNT.compare(
                "SELECT 1 AS a", "SELECT 'x' AS id UNION ALL SELECT 'y'", BY_ID.withIgnored(names("lodaed")));

        assertThat(counts(result)).isEqualTo("1 -> 2: +1 -0 ~0");
        assertThat(result.notes())
                .containsExactly(
                        "rows were compared without a key, because ID is new",
                        "ignore names LODAED, which is not a column",
                        "only the number of rows was compared, because no column can be compared on both sides");
    }

    @Test
    void fetchesTheFirstRowsOfEachKind() {
        String before = "SELECT * FROM VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (4, 'd') AS t (id, v)";
        String after = "SELECT * FROM VALUES (1, NULL), (2, 'B'), (3, 'c'), (5, 'e') AS t (id, v)";

        assertThat(samples(ACCOUNT.compare(before, after, BY_ID.withSamples(1))))
                .containsExactly("CHANGED 1: 1>1 a>null!", "REMOVED 1: 4>null d>null", "ADDED 1: null>5 null>e");
        assertThat(samples(ACCOUNT.compare(before, "SELECT 1 AS id, 'a' AS v", DEFAULT.withSamples(9))))
                .containsExactly("REMOVED 1: 2>null b>null", "REMOVED 1: 3>null c>null", "REMOVED 2: 4>null d>null");
        assertThat(ACCOUNT.compare(before, after, BY_ID).samples()).isEmpty();
    }

    @Test
    void comparesEmptyTablesAndThoseWithOnlyAKeyOrOnlyFloats() {
        String twice = "SELECT 0.3::FLOAT AS id FROM VALUES (1), (2)";
        String none = twice + " WHERE FALSE";

        assertThat(counts(ACCOUNT.compare(none, twice, BY_ID.withSamples(1)))).isEqualTo("0 -> 2: +2 -0 ~0");
        assertThat(counts(ACCOUNT.compare(twice, twice + " LIMIT 1", BY_ID))).isEqualTo("2 -> 1: +0 -1 ~0");
        assertThat(counts(ACCOUNT.compare(twice, "SELECT 0.1::FLOAT + 0.2::FLOAT AS id", DEFAULT.withSamples(1))))
                .isEqualTo("2 -> 1: +0 -1 ~0");
    }

    @Test
    void comparesAWideTable() {
        String columns =
                IntStream.range(0, 400).mapToObj(index -> "0 AS c" + index).collect(Collectors.joining(", "));
        String before = "SELECT 1 AS id, " + columns;

        assertThat(columns(ACCOUNT.compare(before, before.replace("0 AS c399", "1 AS c399"), BY_ID)))
                .containsExactly("C399 VALUES 1");
    }

    @Test
    void describesATableThatOnlyOneSideHas() {
        RowSource table = ComparisonFixture.query("SELECT 1 AS id");

        assertThat(counts(ACCOUNT.comparer().added(table, DEFAULT))).isEqualTo("0 -> 1: +1 -0 ~0");
        assertThat(columns(ACCOUNT.comparer().removed(table, DEFAULT))).containsExactly("ID REMOVED 0");
    }

    @Test
    void keepsValuesOutOfErrorsUnlessSamplesAreAskedFor() {
        String failing = "SELECT v::NUMBER AS id FROM VALUES ('secret') AS t (v)";

        assertThatThrownBy(() -> ACCOUNT.compare(failing, failing, DEFAULT))
                .hasMessageContaining("100038")
                .hasMessageNotContaining("secret")
                .hasNoCause();
        assertThatThrownBy(() -> ACCOUNT.compare(failing, failing, DEFAULT.withSamples(1)))
                .hasMessageContaining("secret");
        assertThatThrownBy(() -> ACCOUNT.compare("SELECT nope", failing, DEFAULT))
                .hasMessageContaining("NOPE");
    }

    private static String counts(TableComparison result) {
        return "%s -> %s: +%s -%s ~%s"
                .formatted(result.rowsBefore(), result.rowsAfter(), result.added(), result.removed(), result.changed());
    }

    private static List<String> columns(TableComparison result) {
        return result.columns().stream()
                .map(column -> column.name() + " " + column.change() + " " + column.rowsChanged())
                .toList();
    }

    private static List<String> samples(TableComparison result) {
        return result.samples().stream()
                .map(row -> row.change() + " " + row.copies() + ": "
                        + row.cells().stream()
                                .map(cell -> cell.before() + ">" + cell.after() + (cell.differs() ? "!" : ""))
                                .collect(Collectors.joining(" ")))
                .toList();
    }
}
