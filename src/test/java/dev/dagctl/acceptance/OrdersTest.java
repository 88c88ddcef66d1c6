package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The continuous example, left to run by itself. */
class OrdersTest {
    private static final String BOOKED =
            "SELECT COUNT(*), COUNT(DISTINCT order_id), SUM(amount) FROM analytics.sales.order_line";
    private static final String PLACED = """
            SELECT COUNT(*), COUNT(*), SUM(ROUND(quantity * unit_price * (1 - discount_percent / 100), 2))::NUMBER(12, 2)
            FROM analytics.raw.orders""";

    @RegisterExtension
    final Rehearsal dagctl = new Rehearsal();

    @Test
    void everyOrderIsBookedExactlyOnceAlsoAcrossADeployAndAClosedGate() throws IOException {
        String yaml = Files.readString(Path.of("graphs/orders.yaml"))
                .replace("../sql", Path.of("sql").toAbsolutePath().toString());
        String sample = Files.readString(Path.of("sql/sample.sql"));
        String moreOrders = Files.readString(Path.of("sql/orders/more_orders.sql"));
        dagctl.sql("CREATE WAREHOUSE transform_wh", "CREATE DATABASE analytics", "CREATE SCHEMA analytics.raw");
        Script.split(sample.substring(sample.indexOf("-- Orders, for")))
                .forEach(statement -> dagctl.sql(statement.sql().text()));
        dagctl.write("graphs/orders.yaml", yaml);
        assertThat(dagctl.release().assertSucceeded().all()).doesNotContain("warning");
        letTimePass();
        assertThat(dagctl.rows(BOOKED))
                .isEqualTo(dagctl.rows(PLACED))
                .first()
                .asString()
                .startsWith("200 200 ");

        // Orders arrive before a deploy, and in the middle of it, while the graph has no tasks at all.
        dagctl.sql(moreOrders);
        dagctl.intercept(Sent.before("CREATE TASK", () -> dagctl.sql(moreOrders)));
        dagctl.write(
                "graphs/orders.yaml",
                yaml.replace("max_size: small", "max_size: medium")
                        .replace("    append_only", "    comment: Not yet booked\n    append_only"));
        dagctl.release().assertSucceeded();
        letTimePass();
        assertThat(dagctl.rows(BOOKED))
                .isEqualTo(dagctl.rows(PLACED))
                .first()
                .asString()
                .startsWith("300 300 ");

        dagctl.sql("INSERT INTO analytics.raw.orders SELECT 301, 1, 6, 1, 500, 0, CURRENT_TIMESTAMP()");
        letTimePass();
        dagctl.run("status").assertSays("admit failed", "breaks coverage");
        dagctl.sql("INSERT INTO analytics.raw.product VALUES (6, 'Tent', 500)");
        letTimePass();
        letTimePass();

        assertThat(dagctl.rows(BOOKED)).isEqualTo(dagctl.rows(PLACED));
        assertThat(dagctl.rows("SELECT SUM(orders), MAX(last_order_id) FROM analytics.sales.batch"))
                .containsExactly("301 301");
        assertThat(dagctl.rows("SELECT orders, orders, revenue FROM analytics.sales.sales_summary"))
                .isEqualTo(dagctl.rows(PLACED));
        assertThat(dagctl.rows("SELECT 301, 301, MAX(revenue) FROM analytics.sales.revenue_to_date"))
                .isEqualTo(dagctl.rows(PLACED));
        assertThat(dagctl.rows("SELECT MAX(order_id) FROM analytics.sales.large_order"))
                .containsExactly("301");
        assertThat(dagctl.rows("SELECT MAX(order_lines) FROM analytics.sales.run_log"))
                .containsExactly("301");
        dagctl.assertPlanIsEmpty();
    }

    private void letTimePass() {
        dagctl.timer().advance(Duration.ofMinutes(2));
        dagctl.standIn().tick();
        dagctl.standIn().awaitIdle();
    }
}
