package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.DagctlException;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.release.journal.JournalReader;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Faults in a release whose schemas share their listings, and the requests that write their journals and locks. */
class SeveralSchemasFaultTest {
    private static final int ONE_IN = Integer.getInteger("faultOneIn", 13);
    private static final List<String> SCHEMAS = List.of("S", "T", "U");

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private int version;

    @BeforeEach
    void deployFirstVersion() {
        account.sql("CREATE SCHEMA DB.T", "CREATE SCHEMA DB.U");
        assertThat(deploy(StatementInterceptor.NONE)).isTrue();
    }

    @Test
    @Tag("slow")
    void aFaultAtAnyStatementLeavesOneVersionEverywhereOrAReleaseThatCanBeFinished() {
        for (int position = 0; ; position += ONE_IN) {
            for (StatementAction fault : List.of(StatementAction.REFUSE, StatementAction.LOSE_REPLY)) {
                AtomicInteger left = new AtomicInteger(position);
                List<String> before = tasks();
                version++;
                if (deploy(statement -> left.getAndDecrement() == 0 ? fault : StatementAction.PROCEED)) {
                    assertIsDeployed();
                } else {
                    assertThat(tasks()).as("%s at %s", fault, position).isEqualTo(before);
                }
                account.expireLease();
            }
            AtomicInteger left = new AtomicInteger(position);
            version++;
            deploy(statement -> left.getAndDecrement() <= 0 ? StatementAction.REFUSE : StatementAction.PROCEED);
            recover();
            if (left.get() >= 0) {
                return;
            }
        }
    }

    @Test
    void aKillWhileTheRowsAreWrittenAgainLeavesNoHeadWithoutItsRows() {
        AtomicBoolean lost = new AtomicBoolean();
        AtomicBoolean dead = new AtomicBoolean();
        version++;

        assertThat(deploy(statement -> {
                    if (statement.text().contains("release 2 is open") && !lost.getAndSet(true)) {
                        return StatementAction.LOSE_REPLY;
                    }
                    dead.compareAndSet(false, lost.get() && statement.text().startsWith("INSERT INTO"));
                    return dead.get() ? StatementAction.REFUSE : StatementAction.PROCEED;
                }))
                .isFalse();

        assertThat(account.hasOpenRelease()).isFalse();
        recover();
    }

    @Test
    void anAccountThatRefusesToListADatabaseIsListedSchemaBySchema() {
        version++;

        assertThat(deploy(statement -> statement.text().matches("SHOW T.* IN DATABASE .*")
                        ? StatementAction.REFUSE
                        : StatementAction.PROCEED))
                .isTrue();

        assertIsDeployed();
    }

    private DesiredState files() {
        return TestDefinitions.files(
                SCHEMAS.stream().map(schema -> """
                        project: shop
                        database: DB
                        schema: %1$s
                        warehouse: WH
                        graphs:
                          g%1$s: {schedule: 0 3 1 1 * UTC, nodes: {r: {sql: SELECT %2$s}}}
                        """.formatted(schema, version)).toArray(String[]::new));
    }

    private boolean deploy(StatementInterceptor interceptor) {
        try {
            return account.deployer(interceptor)
                    .deploy(files(), TestDeployer.IN_PLACE)
                    .isPresent();
        } catch (DagctlException failure) {
            return false;
        }
    }

    private void recover() {
        account.expireLease();
        account.deployer().deploy(files(), TestDeployer.IN_PLACE);
        assertIsDeployed();
    }

    private void assertIsDeployed() {
        assertThat(tasks()).hasSameSizeAs(SCHEMAS).containsOnly("started SELECT " + version);
        assertThat(JournalReader.read(account.deployer().transport(), files()).openRelease())
                .isEmpty();
    }

    private List<String> tasks() {
        return account.rows("SHOW TASKS IN DATABASE DB").stream()
                .map(task -> task.text("state") + " " + task.text("definition"))
                .toList();
    }
}
