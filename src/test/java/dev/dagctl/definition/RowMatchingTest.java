package dev.dagctl.definition;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowMatchingTest {
    private static final String PROJECT = """
            tables:
              sale:
                columns: { id: NUMBER, shop: NUMBER, loaded: TIMESTAMP_NTZ }
                key: [id, shop] #
            views:
              recent:
                query: SELECT * FROM sale
                ignore: anything #
            graphs:
              g:
                nodes:
                  load:
                    sql: INSERT INTO sale SELECT * FROM raw.sale
                    key: id #
                    ignore: [Loaded] #
                  total:
                    after: load
                    dynamic_table: SELECT shop, COUNT(*) AS "Sales" FROM sale GROUP BY shop
                    key: shop #
                    ignore: '"Sales"' #
            """;

    @TempDir
    private Path directory;

    private ProjectFolder project(String sections) {
        return new ProjectFolder(directory).yaml(ProjectFolder.HEADER + sections);
    }

    @Test
    void aNodesSettingsApplyToTheTablesThatItWrites() {
        assertThat(project(PROJECT).validDefinition().rowMatching().entrySet())
                .map(entry -> entry.getKey() + " " + entry.getValue().key() + " "
                        + entry.getValue().ignored())
                .containsExactly(
                        "DB.S.RECENT [] [ANYTHING]", "DB.S.SALE [ID, SHOP] [LOADED]", "DB.S.TOTAL [SHOP] [\"Sales\"]");
    }

    @Test
    void changesNothingThatIsDeployed() {
        assertThat(project(PROJECT).validDefinition().specs().toList())
                .isEqualTo(project(PROJECT.replaceAll(".*#\n", ""))
                        .validDefinition()
                        .specs()
                        .toList());
    }

    @Test
    void reportsNamesThatAreNotColumns() {
        String misspelled = PROJECT.replace("[id, shop]", "[id, shopp]")
                .replace("[Loaded]", "[laoded, ID]")
                .replace("key: shop", "key: [store, 'a b']");

        assertThat(project(misspelled).findings())
                .containsExactly(
                        "unknown-column shopp",
                        "unknown-column laoded",
                        "duplicate ID",
                        "unknown-column store",
                        "invalid-name 'a b'");
    }

    @Test
    void warnsWhenANodeHasNoTable() {
        assertThat(new ProjectFolder(directory)
                        .nodes("a: { sql: SELECT 1, key: id }")
                        .findings())
                .containsExactly("misplaced-key key");
    }
}
