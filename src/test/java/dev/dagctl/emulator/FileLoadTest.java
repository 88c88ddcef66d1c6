package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.emulator.loading.LoadOptions;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import dev.dagctl.emulator.server.LocalApi;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Tests loading CSV, JSON and Parquet files into the emulator. */
class FileLoadTest {
    private static final String ORDERS =
            "id,Customer Name,amount,day\n1,\"Zoë, \"\"Z\"\"\nM\",1234.5,2026-03-14\n\n2,,-7,2026-01-02\n";
    private static final List<String> ROWS = List.of("1 Zoë, \"Z\"\nM 1234.5 2026-03-14", "2 NULL -7.0 2026-01-02");

    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void loadsTheSameRowsFromDifferentFormatsAndEncodings() throws IOException {
        assertThat(load("t", utf8(ORDERS)))
                .isEqualTo(
                        "Created D.S.T with 2 rows: ID NUMBER(38,0), CUSTOMER_NAME VARCHAR, AMOUNT NUMBER(38,1), DAY DATE.");
        for (byte[] file : List.of(
                ("\uFEFF" + ORDERS.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE),
                "sep=;\nID;customer_name;AMOUNT;Day\n1;\"Zoë, \"\"Z\"\"\nM\";1.234,5;14.03.2026\n2;;(7);2 Jan 26\n;;;"
                        .getBytes(StandardCharsets.ISO_8859_1),
                utf8(
                        "\uFEFFday\tid\tcustomer-name\tamount\n14/03/2026\t1\t\"Zoë, \"\"Z\"\"\nM\"\t1,234.50\n02/01/2026\t2\t\t-7"),
                utf8(
                        "[{\"id\": 1, \"customer_name\": \"Zoë, \\\"Z\\\"\\nM\", \"amount\": 1234.5, \"day\": \"Mar 14, 2026\"},\n{\"ID\": \"2\", \"amount\": -7, \"day\": \"2026-01-02\"}]"))) {
            load("t", file);
            assertThat(sql.rows("SELECT * FROM t ORDER BY id")).isEqualTo(ROWS);
        }
    }

    @Test
    void rejectsABadFileAndKeepsTheExistingRows() throws IOException {
        load("t", utf8(ORDERS));
        Map.of(
                        ORDERS + "x,,1,\n",
                        "line 6: 'x' in column ID is not a valid NUMBER",
                        ORDERS + "3,a\n",
                        "line 6: it has 2 value(s)",
                        "day\n01/02/2026",
                        "line 2: '01/02/2026' in column DAY can be read in two ways",
                        "amount\n\"1,234\"",
                        "--decimal",
                        "amount\n1\n1e50",
                        "line 3: '1e50' in column AMOUNT does not fit",
                        "id\n\"1\n2",
                        "line 2: a quote is opened",
                        "nope\n1",
                        "the table has no column NOPE",
                        "{\"id\": 1}\n{\"id\": }",
                        "line 2: Unexpected character",
                        "1,2\n3,4",
                        "must be a header",
                        "PAR1",
                        "cannot be read")
                .forEach((file, message) ->
                        assertThatThrownBy(() -> load("t", utf8(file))).hasMessageContaining(message));
        assertThat(sql.rows("SELECT * FROM t ORDER BY id")).isEqualTo(ROWS);
    }

    @Test
    void keepsTheTypesOfAParquetFile(@TempDir Path folder) throws IOException, SQLException {
        Path file = folder.resolve("p.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute(
                    "COPY (SELECT '007' AS code, 1.25::DECIMAL(5,2) AS n, TIMESTAMPTZ '2026-01-02 03:04:05+01' AS \"at\", [1, 2] AS list) TO '"
                            + file + "'");
        }
        assertThat(load("p", Files.readAllBytes(file)))
                .endsWith("CODE VARCHAR, N NUMBER(5,2), AT TIMESTAMP_TZ, LIST VARIANT.");
        assertThat(sql.row("SELECT code, n, at::STRING, list[1] FROM p"))
                .isEqualTo("007 1.25 2026-01-02 02:04:05.000 Z 2");
    }

    @Test
    void loadsWholeJsonObjectsIntoASingleVariantColumn() throws IOException {
        sql.run("CREATE TABLE raw (v VARIANT)", "CREATE STREAM s ON TABLE raw");
        load("raw", utf8("{\"a\": {\"b\": \"1\"}}\n{\"a\": null}\n"));
        assertThat(sql.rows("SELECT TYPEOF(v:a.b) FROM s ORDER BY 1")).containsExactly("VARCHAR", "NULL");
    }

    @Test
    void rejectsAWrongPassword() {
        EmulatorEndpoint wrongPassword = new EmulatorEndpoint(
                "", "", "wrong", "", account.emulator.endpoint().port());
        assertThatThrownBy(() -> LocalApi.notices(wrongPassword, Instant.EPOCH)).hasMessageContaining("password");
    }

    @Test
    void readsValidUtf8AsUtf8WhateverEscapesItHolds() throws IOException {
        for (String note : List.of("\u001b[1mbold\u001b(B", "\u001b$B12\u001b(B", "\u001b$)Cab", "~{ab~}")) {
            assertThat(load("t", utf8("note\n" + note + "\n"))).doesNotContain("read as");
            assertThat(sql.row("SELECT note FROM t")).isEqualTo(note);
        }
    }

    @Test
    void reportsADetectedEncodingAndUsesAGivenOne() throws IOException {
        byte[] latin = "city\nZürich\n".getBytes(StandardCharsets.ISO_8859_1);
        assertThat(load("t", latin)).contains("read as windows-1252", "--encoding");
        assertThat(sql.row("SELECT city FROM t")).isEqualTo("Zürich");

        byte[] damaged = utf8("city\nZürich\nBern?\n");
        damaged[damaged.length - 2] = (byte) 0xE9;
        assertThat(load("t", damaged)).contains("read as windows-1252");
        assertThatThrownBy(() -> load("t", damaged, "utf-8", null))
                .hasMessageContaining("line 3: it is not valid UTF-8");
        assertThatThrownBy(() -> load("t", damaged, "klingon", null)).hasMessageContaining("klingon is not supported");

        for (Charset utf16 : List.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            assertThat(load("t", "city\nŁódź\n".getBytes(utf16))).contains("read as " + utf16);
            assertThat(sql.row("SELECT city FROM t")).isEqualTo("Łódź");
        }
    }

    @Test
    void skipsATitleOrAsksWhereTheHeaderIs() throws IOException {
        for (String title : List.of("Orders March\n", "\"Orders, \"\"March\"\"\";;\n\n5\" disks\n;;\n")) {
            assertThat(load("t", utf8(title + "id;name;amt\n1;a;2\n2;b;3\n"))).contains("title above it was skipped");
            assertThat(sql.rows("SELECT * FROM t ORDER BY id")).containsExactly("1 a 2", "2 b 3");
        }

        byte[] unclear = utf8("tags\nred|blue\nblue|green\n");
        assertThatThrownBy(() -> load("tags", unclear)).hasMessageContaining("line 1: it may be a title row");
        assertThat(load("tags", unclear, null, 1)).endsWith("2 rows: TAGS VARCHAR.");
        assertThat(load("tags", unclear)).endsWith("with 2 rows.");
        assertThat(load("pairs", unclear, null, 2)).endsWith("1 row: RED VARCHAR, BLUE VARCHAR.");
    }

    @Test
    void countsLinesAsAnEditorDoes() {
        String start = "Title\n\nid,note\n1,\"a\n\nb\"\n\n\n  \n";
        Map.of(
                        "2,\"open\n3,c",
                        "line 10: a quote is opened",
                        "2,c\n\n\n3,\"open",
                        "line 13: a quote is opened",
                        "2,\"c\"d\n3,e\n4,\"f\"g\n",
                        "line 10: a quote is opened and not closed, or text follows",
                        "2,c,,\n3,c,d\n",
                        "line 11: it has 3 value(s), but the header on line 3 has 2",
                        "2" + ",c".repeat(40),
                        "line 10: it has more values")
                .forEach((end, message) ->
                        assertThatThrownBy(() -> load("t", utf8(start + end))).hasMessageContaining(message));
    }

    @Test
    void readsHandTypedCsvAndReportsAStrayValue() throws IOException {
        assertThat(load("t", utf8("id, name\n1, \"a, b\" \n2,   \"c\"\n3, d\nTotal,\n")))
                .contains("The last row, on line 5, looks like a total")
                .endsWith("\nColumn ID is text because of 'Total' on line 5.");
        assertThat(sql.rows("SELECT name FROM t ORDER BY id")).containsExactly("a, b", "c", "d", "NULL");
    }

    @Test
    void readsJsonWithNanAndTrailingCommas() throws IOException {
        assertThat(load("t", utf8("[{\"x\": NaN, \"v\": [1,]}, {\"x\": 1.5},]")))
                .endsWith("X FLOAT, V VARIANT.");
        assertThat(sql.rows("SELECT x, v[0] FROM t ORDER BY x")).containsExactly("1.5 NULL", "NaN 1");
    }

    @Test
    void asksAboutATitleAsWideAsTheHeader() throws IOException {
        byte[] file = utf8("Sales report, March\nregion,amount\nnorth,10\nsouth,20\n");
        assertThatThrownBy(() -> load("t", file)).hasMessageContaining("give --header-line 2, or --header-line 1");
        assertThat(load("t", file, null, 2)).endsWith("REGION VARCHAR, AMOUNT NUMBER(38,0).");
        assertThatThrownBy(() -> load("t", file)).hasMessageContaining("give --header-line 2");
        assertThat(load("u", file, null, 1)).contains("3 rows");
        assertThat(load("u", file)).contains("3 rows");
        assertThat(load("v", utf8("a,b\nx,N/A\ny,1\n"))).contains("2 rows");
        assertThat(load("w", utf8("a,b\nx,p\ny,1\nz,q\n"))).contains("3 rows");
    }

    @Test
    void takesTheDecimalCommaFromOtherColumns() throws IOException {
        assertThat(load("t", utf8("qty;price\n1.234;1.234,50\n2.500;7,5\n")))
                .contains("Column QTY was read with a decimal comma, like column PRICE");
        assertThat(sql.rows("SELECT * FROM t ORDER BY qty")).containsExactly("1234 1234.50", "2500 7.50");
        load("t", utf8("{\"qty\": 1.234, \"price\": \"7,5\"}"));
        assertThat(sql.row("SELECT * FROM t")).isEqualTo("1 7.50");
        load("mixed", utf8("a;b;c\n1.234;7,5;0.5\n"));
        assertThat(sql.row("SELECT * FROM mixed")).isEqualTo("1.234 7.5 0.5");
    }

    @Test
    void reportsRoundedValues() throws IOException {
        load("t", utf8("id;amt\n1;1\n"));
        assertThat(load("t", utf8("id;amt\n1;1.234\n2;2.500\n")))
                .contains(
                        "column AMT were rounded to fit NUMBER(38,0), starting with '1.234' on line 2",
                        "--decimal comma");
        assertThat(load("t", utf8("id;amt\n1;1.5\n"))).contains("rounded").doesNotContain("--decimal");
        assertThat(load("t", utf8("id;amt\n1;1.00\n"))).doesNotContain("rounded");
    }

    @Test
    void explainsWhyAValueIsNotADate() throws IOException {
        load("t", utf8("day\n2026-03-14\n"));
        Map.of(
                        "2026-03-14 23:30",
                        "has a time of day",
                        "soon",
                        "is not a valid DATE",
                        "14/03/2026\n03/14/2026",
                        "DAY has a different format from the values above it")
                .forEach((rows, message) -> assertThatThrownBy(() -> load("t", utf8("day\n" + rows)))
                        .hasMessageContaining(message));
    }

    private String load(String table, byte[] file) throws IOException {
        return load(table, file, null, null);
    }

    private String load(String table, byte[] file, @Nullable String encoding, @Nullable Integer headerLine)
            throws IOException {
        return LocalApi.load(
                account.emulator.endpoint(),
                new LoadOptions("d.s." + table, null, true, null, null, encoding, headerLine),
                new ByteArrayInputStream(file));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
