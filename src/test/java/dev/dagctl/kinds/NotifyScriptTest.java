package dev.dagctl.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.Digest;
import dev.dagctl.kinds.notify.NotifyScript;
import dev.dagctl.kinds.notify.NotifySettings;
import dev.dagctl.sql.UserSql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a deployed script is read back as what it was generated from. */
class NotifyScriptTest {
    private static final NotifySettings SETTINGS = NotifySettings.fromJson("""
            {"integration": "it's", "on": ["failure"], "project": "p", "environment": "$$ %s", "graph": "g",
             "task": "DB.S.\\"a ' b\\""}""").orElseThrow();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "SELECT 'a\\'b' -- note",
                "SELECT $$ ' $$",
                "SELECT 1 AS a$",
                "BEGIN\n  EXECUTE IMMEDIATE 'SELECT 100 % 7';\nEND"
            })
    void readsBackTheUsersSql(String sql) {
        assertThat(NotifyScript.parse(
                        NotifyScript.of(SETTINGS, new UserSql(sql)).toString()))
                .contains(new NotifyScript.ScriptParts(SETTINGS, new UserSql(sql)));
    }

    @Test
    void anEditedOrCutScriptIsOnlyABody() {
        String script = NotifyScript.of(SETTINGS, new UserSql("SELECT 2")).toString();
        assertThat(NotifyScript.parse(script.replace("10000", "10"))).isEmpty();
        for (int length = 0; length < 900; length += 7) {
            assertThat(NotifyScript.parse(script.substring(0, length))).isEmpty();
        }
    }

    /** If this fails, deployed graphs would no longer plan empty. */
    @Test
    void theTextIsPinned() {
        String script = NotifyScript.of(SETTINGS, new UserSql("SELECT 2")).toString();
        assertThat(Digest.of(new UserSql(script).normalized(), 12)).isEqualTo("e3d406be1c1d");
    }
}
