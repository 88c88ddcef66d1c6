package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.model.Interrupt;
import dev.dagctl.standin.LocalAccount;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalCommandTest {
    @RegisterExtension
    final Rehearsal dagctl = new Rehearsal();

    @Test
    void aFolderKeepsItsDataBetweenCommandsUntilItIsReset() {
        dagctl.run("sql", "--local", "-q", "CREATE DATABASE kept").assertSucceeded();
        dagctl.run("sql", "--local", "-q", "SHOW DATABASES").assertSays("KEPT");

        dagctl.run("local", "reset", "--local-dir", ".dagctl/local").assertSucceeded();

        assertThat(dagctl.run("sql", "--local", "-q", "SHOW DATABASES")
                        .assertSucceeded()
                        .out())
                .doesNotContain("KEPT");
    }

    @Test
    void serveStopsCleanlyWhenAskedTo() {
        Interrupt interrupt = new Interrupt();
        interrupt.request();

        dagctl.run(interrupt, "local", "serve", "--dir", "served")
                .assertSucceeded()
                .assertSays("served on 127.0.0.1:", "Stopped.");

        dagctl.run("local", "reset", "--dir", "served").assertSucceeded();
    }

    @Test
    void aServedFolderIsJoinedByBothTargetsAndIsNotReset() throws IOException {
        try (LocalAccount served = LocalAccount.serve(dagctl.directory().resolve("served"), 0)) {
            dagctl.run("sql", "--local", "--local-dir", "served", "-q", "CREATE DATABASE shared")
                    .assertSucceeded();
            dagctl.run("local", "reset", "--dir", "served").assertExit(1).assertSays("cannot reset");

            dagctl.environment().put("SNOWFLAKE_HOME", "served");
            dagctl.run("sql", "-c", "local", "-q", "SHOW DATABASES").assertSays("SHARED");
        }
    }

    @Test
    void serveSaysWhatIsWrongWithItsPortOrFolder() {
        String taken = Integer.toString(dagctl.standIn().endpoint().port());
        dagctl.write("a file", "");

        dagctl.run("local", "serve", "--port", taken).assertExit(1).assertSays("Cannot listen on 127.0.0.1:" + taken);
        dagctl.run("local", "serve", "--port", "70000").assertExit(1).assertSays("from 0 to 65535");
        dagctl.run("local", "serve", "--dir", "a file").assertExit(1).assertSays("not a folder");
    }
}
