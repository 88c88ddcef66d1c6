package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.system.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests the example with eight feeds, two graphs and an alert, graphs/billing.yaml. */
@VariantsInProcess
class BillingExampleTest {
    private static final String INBOX = "@analytics.billing.inbox/";
    private static final String BALANCE = "SELECT * FROM analytics.finance.balance ORDER BY 1";

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void theMartsFollowAGoodLoadAndABadOneSendsAnAlert() throws IOException {
        String yaml = TextFile.read(Path.of("graphs/billing.yaml"));
        assertThat(yaml.lines()).hasSizeLessThan(80);
        Path sql = Path.of("sql").toAbsolutePath();
        dagctl.write("graphs/billing.yaml", yaml.replace("../sql", sql.toString()));
        dagctl.run("sql", sql.resolve("billing/setup.sql").toString()).assertSucceeded();
        dagctl.deployFiles().assertSucceeded();
        try (Stream<Path> files = Files.list(sql.resolve("billing/files"))) {
            files.forEach(file -> dagctl.emulator().put(INBOX + "1/" + file.getFileName(), TextFile.read(file)));
        }

        load(0);

        assertThat(dagctl.rows(
                        "SELECT * FROM analytics.billing.customer_history ORDER BY customer_id, valid_from",
                        "CUSTOMER_ID",
                        "PLAN"))
                .containsExactly("1 basic", "1 pro", "2 basic", "3 pro", "3 basic");
        assertThat(dagctl.rows("SELECT * FROM analytics.finance.plan_revenue ORDER BY 1"))
                .containsExactly("Basic 5 4500", "Pro 4 11600");
        assertThat(dagctl.rows("SELECT * FROM analytics.finance.team_load ORDER BY 1"))
                .containsExactly("Accounts 4 109", "Onboarding 0 0", "Technical 2 90");
        assertThat(dagctl.rows(BALANCE)).containsExactly("1 0", "2 700", "3 900");
        assertThat(sent("subject")).isEmpty();

        dagctl.emulator().put(INBOX + "2/payments.csv", "id,customer_id,cents\n7,1,2900\n8,2,700\n");
        load(3);

        assertThat(dagctl.rows(BALANCE)).containsExactly("1 0", "2 700", "3 900");
        assertThat(sent("message"))
                .singleElement()
                .asString()
                .contains("graph billing_load failed", "Failed node: keys_hold", "Error: payments breaks unique ID");

        dagctl.sql(
                "INSERT OVERWRITE INTO analytics.billing.payments SELECT DISTINCT * FROM analytics.billing.payments");
        load(0);

        assertThat(dagctl.rows(BALANCE)).containsExactly("1 0", "2 0", "3 900");
        assertThat(sent("subject")).hasSize(2).last().isEqualTo("[reporting] graph billing_load recovered");
        dagctl.assertPlanIsEmpty();
    }

    /** Runs the first graph, and gives its signal the time to start the second. */
    private void load(int exitCode) {
        dagctl.run("run-root", "billing_load").assertExit(exitCode);
        dagctl.timer().advance(Duration.ofMinutes(1));
        dagctl.emulator().tick();
        dagctl.emulator().awaitIdle();
    }

    private List<String> sent(String column) {
        return dagctl.rows("SHOW SENT NOTIFICATIONS", column);
    }
}
