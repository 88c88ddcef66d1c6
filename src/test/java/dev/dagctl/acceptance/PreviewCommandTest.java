package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The options, output and exit codes of {@code dagctl preview}, and the role that its manual describes. */
@VariantsInProcess
class PreviewCommandTest {
    private static final String BASE = """
            graphs:
              sales:
                nodes:
                  shop_revenue:
                    dynamic_table: SELECT shop, SUM(amount) AS revenue, UUID_STRING() AS batch FROM sale GROUP BY shop
                    key: shop
                    ignore: batch
                  shops:
                    after: shop_revenue
                    dynamic_table: SELECT COUNT(*) AS n FROM shop_revenue
            checks:
              shop_revenue: { min_rows: 3 }
            """;

    private static final String EDITED =
            BASE.replace("SUM(amount) AS revenue", "SUM(ABS(amount)) AS revenue, COUNT(*) AS sales");

    @RegisterExtension
    final CliHarness cli = new CliHarness();

    @BeforeEach
    void deployTheBase() {
        cli.sql(
                "CREATE TABLE sale (shop VARCHAR, amount NUMBER(12,2))",
                "INSERT INTO sale VALUES ('north', 710), ('north', -4), ('south', 20), ('east', 30)");
        cli.writeDefinition(BASE).deployFiles().assertSucceeded();
        cli.writeDefinition(EDITED);
    }

    @Test
    @OverTheDriver
    void showsCountsAndNoValuesAndLeavesProductionAsItWas() {
        CommandResult result = cli.run("preview", "--detailed-exitcode").assertExit(2);

        assertThat(result.out()).startsWith("""
                        shop_revenue   3 -> 3 rows; 1 changed
                          revenue      1 row (33.3%)
                          + sales NUMBER(18,0)
                        shops          identical
                        """).endsWith("Preview: 1 table differs, 1 identical, 1 check passed.\n");
        assertThat(result.err())
                .contains("The change reaches 2 tables: shop_revenue, shops.", "Comparing shop_revenue");
        assertThat(result.allOutput()).doesNotContain("north", "714.00");
        assertThat(cli.rows("SELECT revenue FROM shop_revenue WHERE shop = 'north'"))
                .containsExactly("706.00");
        assertThat(cli.rows("SHOW SCHEMAS LIKE 'DAGCTL%' IN DATABASE DB")).isEmpty();
    }

    @Test
    void printsJsonWithSamplesAndKeepsBothVersions() {
        JsonNode json = cli.run("preview", "--format", "json", "--samples", "2", "--keep")
                .assertSucceeded()
                .json();

        JsonNode table = json.path("tables").path(0);
        assertThat(Stream.of("name", "rows_before", "rows_after", "added", "removed", "changed"))
                .map(field -> table.path(field).asText())
                .containsExactly("shop_revenue", "3", "3", "0", "0", "1");
        assertThat(table.path("columns").valueStream())
                .map(column -> column.path("name").asText() + " "
                        + column.path("change").asText() + " " + column.path("rows_changed"))
                .containsExactly("REVENUE values 1", "SALES added 0");
        assertThat(table.at("/samples/0/after/REVENUE").asInt()).isEqualTo(714);
        assertThat(json.at("/checks/0/status").asText()).isEqualTo("passed");
        assertThat(json.path("kept_schemas").valueStream().map(JsonNode::asText))
                .containsExactlyInAnyOrderElementsOf(
                        cli.rows("SHOW SCHEMAS LIKE 'DAGCTL%' IN DATABASE DB", "name").stream()
                                .map(name -> "DB." + name)
                                .toList())
                .isNotEmpty();
    }

    @Test
    void showsHowASumMovesOnlyWithSamples() {
        cli.run("preview", "--samples", "1")
                .assertSucceeded()
                .assertOutputContains(
                        "1 row (33.3%); sum 756 -> 764 (+1.06%)", "~ shop 'north': revenue 706.00 -> 714.00");
    }

    @Test
    void exitsWith3IfACheckOrABuildFails() {
        cli.writeDefinition(BASE.replace("FROM sale", "FROM sale WHERE amount > 25"));
        cli.run("preview", "--detailed-exitcode")
                .assertExit(3)
                .assertOutputContains("3 -> 2 rows; 1 removed", "FAILED");

        cli.writeDefinition(BASE.replace("SUM(amount)", "SUM(shop::NUMBER)"));
        CommandResult broken = cli.run("preview", "--format", "markdown").assertExit(3);
        assertThat(broken.out()).contains("#### Failures", "shop_revenue failed to build", "#### Not previewed");
        assertThat(broken.allOutput()).doesNotContain("north", "south", "east'");
    }

    @Test
    void comparesWithEarlierFiles() {
        cli.write("old/pipeline.yaml", CliHarness.HEADER + EDITED);

        cli.run("preview", "--base", "old", "--detailed-exitcode")
                .assertSucceeded()
                .assertOutputContains("reaches no table");
        assertThat(cli.run("preview", "--samples", "-1").assertExit(1).err())
                .contains("--samples must be from 0 to 1000");
    }

    @Test
    void dropsItsSchemasOnCtrlC() {
        InterruptSignal interrupt = new InterruptSignal();
        cli.intercept(statement -> {
            if (statement.text().contains("HASH_AGG")) {
                interrupt.request();
            }
            return StatementInterceptor.NONE.before(statement);
        });

        CommandResult result = cli.run(interrupt, "preview", "--keep").assertExit(1);

        assertThat(result.err()).contains("interrupted");
        assertThat(result.out()).isEmpty();
        assertThat(cli.rows("SHOW SCHEMAS LIKE 'DAGCTL%' IN DATABASE DB")).isEmpty();
    }

    @Test
    void theDocumentedRoleCanPreviewAndCannotWrite() throws IOException {
        String manual = Files.readString(Path.of("docs/preview.md"));
        String grants =
                manual.substring(manual.indexOf("CREATE ROLE previewer")).split("```", -1)[0];
        cli.sql(grants.lines().filter(line -> !line.isBlank()).toArray(String[]::new));
        cli.sql(grants.lines()
                .filter(line -> line.contains(" ON ALL "))
                .map(line -> line.replace(" ALL ", " FUTURE "))
                .toArray(String[]::new));
        cli.sql("GRANT ROLE previewer TO ROLE ACCOUNTADMIN");
        cli.useRole("previewer");

        cli.run("doctor", "--preview", "--scratch", "previews")
                .assertSucceeded()
                .assertOutputContains("ready to preview");
        cli.run("preview", "--scratch", "previews")
                .assertSucceeded()
                .assertOutputContains("3 -> 3 rows; 1 changed", "1 identical");
        for (String write : new String[] {
            "DELETE FROM DB.S.SALE", "CREATE TABLE DB.S.T (N INT)", "ALTER DYNAMIC TABLE DB.S.SHOPS REFRESH"
        }) {
            cli.run("sql", "-q", write).assertExit(1);
        }

        cli.sql(
                "REVOKE SELECT ON TABLE DB.S.sale FROM ROLE previewer",
                "REVOKE MONITOR ON TASK DB.S.refresh_shops FROM ROLE previewer");
        cli.run("doctor", "--preview")
                .assertExit(1)
                .assertOutputContains(
                        "needs CREATE SCHEMA on DB",
                        "GRANT SELECT ON TABLE DB.S.SALE TO ROLE PREVIEWER",
                        "cannot see them: DB.S.REFRESH_SHOPS");
    }

    @Test
    void saysThatItIsIncompleteAndBuildsNoBaseThatCannotBeCompared() {
        cli.writeDefinition(BASE.replace(
                "FROM sale", "FROM sale WHERE shop IN (SELECT table_name FROM information_schema.tables)"));
        cli.run("preview", "--format", "markdown", "--detailed-exitcode")
                .assertSucceeded()
                .assertOutputContains("**Incomplete preview: 2 not previewed", "describes the real objects");

        cli.writeDefinition(BASE.replace("SUM(amount)", "SUM(missing)"));
        CommandResult broken = cli.run("preview", "--format", "json").assertExit(3);
        assertThat(broken.json().get("complete").asBoolean()).isFalse();
        assertThat(broken.err()).contains("Building shop_revenue (new)").doesNotContain("Building shops");
    }

    @Test
    void saysThatAnEditedCheckNeedsEarlierFiles() {
        cli.writeDefinition(BASE.replace("min_rows: 3", "min_rows: 30"));
        cli.run("preview").assertSucceeded().assertOutputContains("were not run; --base also runs edited ones");
    }
}
