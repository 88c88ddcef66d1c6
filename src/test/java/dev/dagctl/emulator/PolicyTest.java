package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Masking policies, row access policies and column tags. */
class PolicyTest {
    private static final String OPTIONS = " SCHEDULER = DISABLE WAREHOUSE = local_wh ";

    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @BeforeEach
    void createSource() {
        sql.run(
                "CREATE TABLE t (a INT, b INT)",
                "INSERT INTO t VALUES (1, 2), (3, 4)",
                "CREATE MASKING POLICY mask AS (n INT) RETURNS INT -> IFF(CURRENT_ROLE() = 'ACCOUNTADMIN', n, -1) COMMENT = 'c'",
                "CREATE ROW ACCESS POLICY small AS (n INT) RETURNS BOOLEAN -> n < 3 OR IS_ROLE_IN_SESSION('SYSADMIN')",
                "CREATE TAG pii");
    }

    private static String references(String name) {
        return "SELECT policy_kind, policy_name, ref_column_name FROM TABLE(information_schema.policy_references(REF_ENTITY_NAME => '"
                + name + "', REF_ENTITY_DOMAIN => 'VIEW')) ORDER BY 1";
    }

    private List<String> columnTags(String name) {
        return sql.rows(
                "SELECT column_name, tag_value, level FROM TABLE(information_schema.tag_references_all_columns('" + name
                        + "', 'TABLE')) WHERE apply_method = 'MANUAL'");
    }

    @Test
    void policiesMaskAndFilterEveryRead() {
        sql.run(
                "CREATE VIEW v AS SELECT * FROM t",
                "CREATE STREAM st ON TABLE t SHOW_INITIAL_ROWS = TRUE",
                "ALTER TABLE t MODIFY COLUMN a SET MASKING POLICY mask",
                "ALTER TABLE t ADD ROW ACCESS POLICY small ON (b)",
                "CREATE DYNAMIC TABLE dt" + OPTIONS + "AS SELECT * FROM t",
                "CREATE TABLE copied CLONE t",
                "ALTER TABLE copied RENAME COLUMN a TO x");
        SqlClient reader = account.connectAs(
                "reader",
                "SELECT ON ALL TABLES IN SCHEMA s",
                "SELECT ON VIEW v",
                "SELECT ON STREAM st",
                "SELECT, OPERATE ON DYNAMIC TABLE dt");

        for (String query :
                List.of("SELECT * FROM t", "SELECT * FROM v", "SELECT a, b FROM st", "SELECT x, b FROM copied")) {
            assertThat(reader.rows(query)).as(query).containsExactly("-1 2");
        }
        assertThat(reader.rows("SELECT * FROM t WHERE a = 1")).isEmpty();
        reader.run("ALTER DYNAMIC TABLE dt REFRESH");
        assertThat(reader.rows("SELECT * FROM dt ORDER BY a")).containsExactly("1 2", "3 4");
        sql.assertFails("INSERT OVERWRITE INTO t SELECT * FROM t", 2);
        sql.assertFails("DROP MASKING POLICY mask", "associated");
        sql.assertFails("ALTER TABLE t DROP COLUMN b", "needs the column B");
        sql.run(
                "ALTER TABLE t ALTER a UNSET MASKING POLICY",
                "ALTER TABLE t DROP ROW ACCESS POLICY small",
                "DROP TABLE copied",
                "DROP MASKING POLICY mask");
        assertThat(reader.rows("SELECT * FROM t ORDER BY a")).containsExactly("1 2", "3 4");
        assertThat(sql.row("SHOW ROW ACCESS POLICIES", "name", "kind")).isEqualTo("SMALL ROW_ACCESS_POLICY");
    }

    @Test
    void aPolicyMayReadAMappingTable() {
        sql.run(
                "CREATE TABLE allowed AS SELECT 'ACCOUNTADMIN' AS who, 3 AS id",
                "CREATE ROW ACCESS POLICY mapped AS (n INT) RETURNS BOOLEAN -> EXISTS (SELECT 1 FROM allowed WHERE id = n AND who = CURRENT_ROLE())",
                "CREATE TABLE u (a INT WITH TAG (pii = 'x'), b INT NOT NULL MASKING POLICY mask) WITH ROW ACCESS POLICY mapped ON (a)",
                "INSERT INTO u SELECT * FROM t");

        assertThat(sql.row("SELECT * FROM u")).isEqualTo("3 4");
        assertThat(sql.row("SELECT GET_DDL('TABLE', 'u')"))
                .contains("WITH MASKING POLICY D.S.MASK", "WITH ROW ACCESS POLICY D.S.MAPPED ON (A)");
        sql.run("CREATE SCHEMA c CLONE s");
        assertThat(sql.rows("DESCRIBE TABLE c.u", "policy name")).containsExactly("NULL", "D.C.MASK");
    }

    @Test
    void createOrAlterKeepsAttachmentsAndAReplaceKeepsOnlyCopiedTags() {
        for (String kind : List.of("VIEW", "DYNAMIC TABLE")) {
            String options = kind.equals("VIEW") ? " " : OPTIONS;
            sql.run(
                    "CREATE " + kind + " o (a WITH MASKING POLICY mask TAG (pii = 'a'), b, c MASKING POLICY mask)"
                            + options + "ROW ACCESS POLICY small ON (b) AS SELECT a, b, b FROM t",
                    "ALTER " + kind + " o MODIFY COLUMN b SET TAG pii = 'b', COLUMN c SET TAG pii = 'c'",
                    "CREATE OR ALTER " + kind + " o" + options + "AS SELECT a, b, b AS d FROM t");
            assertThat(sql.rows(references("o")))
                    .containsExactly("MASKING_POLICY MASK A", "ROW_ACCESS_POLICY SMALL NULL");
            assertThat(columnTags("o")).containsExactly("A a COLUMN", "B b COLUMN");

            sql.run("CREATE OR REPLACE " + kind + " o" + options + "COPY TAGS AS SELECT a, b::NUMBER(5) AS b FROM t");
            assertThat(sql.rows(references("o"))).isEmpty();
            assertThat(columnTags("o")).containsExactly("A a COLUMN");

            sql.run("CREATE OR REPLACE " + kind + " o" + options + "AS SELECT a FROM t");
            assertThat(columnTags("o")).isEmpty();
            sql.run("DROP " + kind + " o");
        }
    }

    @Test
    void attachingAndListingNeedPrivilegesOnThePolicy() {
        SqlClient owner = account.connectAs("deployer", "CREATE VIEW ON SCHEMA s", "SELECT ON TABLE t");
        owner.run("CREATE VIEW v AS SELECT * FROM t");
        owner.assertFails("ALTER VIEW v MODIFY COLUMN a SET MASKING POLICY mask", 2003);
        sql.run(
                "ALTER VIEW v MODIFY COLUMN a SET MASKING POLICY mask",
                "ALTER VIEW v ADD ROW ACCESS POLICY small ON (b)");

        owner.assertFails(references("v"), "not authorized");
        owner.assertFails("ALTER VIEW v DROP ALL ROW ACCESS POLICIES", 2003);
        assertThat(owner.rows("DESCRIBE VIEW v", "policy name")).containsExactly("D.S.MASK", "NULL");
        assertThat(account.connectAs("reader", "SELECT ON VIEW v", "APPLY ON MASKING POLICY mask")
                        .rows(references("v")))
                .isEmpty();
        sql.run("GRANT APPLY ON MASKING POLICY mask TO ROLE deployer");
        assertThat(owner.rows(references("v"))).containsExactly("MASKING_POLICY MASK A");
        sql.run("GRANT APPLY ROW ACCESS POLICY ON ACCOUNT TO ROLE deployer");
        assertThat(owner.rows(references("v"))).hasSize(2);
    }
}
