package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that adding a column to an example pipeline causes no hazard or warning, although every reader is compiled. */
@VariantsInProcess
class ExampleColumnAdditionTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @ParameterizedTest
    @CsvSource({"reporting, sample.sql, post, REPORTING", "orders, orders/setup.sql, product_sales, SALES"})
    @Tag("slow")
    void aNewColumnInAnExamplePipelineCausesNoHazardOrWarning(
            String pipeline, String setup, String table, String schema) throws IOException {
        Path sql = Path.of("sql").toAbsolutePath();
        String yaml = Files.readString(Path.of("graphs", pipeline + ".yaml")).replace("../sql", sql.toString());
        Path query = sql.resolve(pipeline).resolve(table + ".sql");
        dagctl.run("sql", sql.resolve(setup).toString()).assertSucceeded();
        dagctl.write("graphs/example.yaml", yaml);
        dagctl.deployFiles().assertSucceeded();
        dagctl.write(
                "wider.sql",
                "SELECT *, 7 AS extra FROM (\n%s\n)"
                        .formatted(Files.readString(query).replaceFirst(";\\s*$", "")));
        dagctl.write("graphs/example.yaml", yaml.replace(query.toString(), "../wider.sql"));

        assertThat(dagctl.run("plan")
                        .assertSucceeded()
                        .assertOutputContains("+ extra NUMBER")
                        .allOutput())
                .doesNotContain("broken-reader", "--allow", "unchecked", "warning");
        dagctl.deployFiles().assertSucceeded();

        assertThat(dagctl.rows("DESCRIBE DYNAMIC TABLE analytics.%s.%s".formatted(schema, table), "name"))
                .endsWith("EXTRA");
        dagctl.assertPlanIsEmpty();
    }
}
