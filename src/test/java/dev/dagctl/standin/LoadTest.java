package dev.dagctl.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.standin.loading.LoadOptions;
import dev.dagctl.standin.protocol.LocalApi;
import java.io.ByteArrayInputStream;
import java.io.IOException;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
    private static final String ORDERS =
            "id,Customer Name,amount,day\n1,\"Zoë, \"\"Z\"\"\nM\",1234.5,2026-03-14\n\n2,,-7,2026-01-02\n";
    private static final List<String> ROWS = List.of("1 Zoë, \"Z\"\nM 1234.5 2026-03-14", "2 NULL -7.0 2026-01-02");

    @RegisterExtension
    final FreshAccount account = new FreshAccount();

    private final Sql sql = account.sql;

    @Test
    void readsFilesAsPeopleSaveThemAllOrNothing() throws IOException {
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

        Map.of(
                        ORDERS + "x,,1,\n",
                        "line 6: 'x' in column ID is no NUMBER",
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
    void keepsTheTypesOfParquetAndJson(@TempDir Path folder) throws IOException, SQLException {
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

        sql.run("CREATE TABLE raw (v VARIANT)", "CREATE STREAM s ON TABLE raw");
        load("raw", utf8("{\"a\": {\"b\": \"1\"}}\n{\"a\": null}\n"));
        assertThat(sql.rows("SELECT TYPEOF(v:a.b) FROM s ORDER BY 1")).containsExactly("VARCHAR", "NULL");
        Endpoint stranger =
                new Endpoint("", "", "wrong", "", account.standIn.endpoint().port());
        assertThatThrownBy(() -> LocalApi.notices(stranger, Instant.EPOCH)).hasMessageContaining("password");
    }

    private String load(String table, byte[] file) throws IOException {
        return LocalApi.load(
                account.standIn.endpoint(),
                new LoadOptions("d.s." + table, null, true, null, null),
                new ByteArrayInputStream(file));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
