package dev.dagctl.emulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests the columns of INFORMATION_SCHEMA that Snowflake has and the emulator lacks. */
class UnsupportedColumnsTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void aRealColumnIsUnsupportedAndAMisspeltOneIsInvalid() {
        sql.run("CREATE TABLE t (a INT)", "CREATE VIEW v AS SELECT * FROM information_schema.tables");

        sql.assertFails("SELECT last_altered FROM information_schema.tables", 2);
        sql.assertFails("WITH x AS (SELECT * FROM information_schema.tables) SELECT 1 FROM x WHERE x.bytes > 0", 2);
        sql.assertFails("SELECT * EXCLUDE (last_ddl) FROM v", 2);
        sql.assertFails("SELECT bytes_scanned FROM TABLE(information_schema.query_history())", 2);
        sql.assertFails("SELECT last_alterd FROM information_schema.tables", 904);
        sql.assertFails("SELECT last_altered FROM t", 904);
    }
}
