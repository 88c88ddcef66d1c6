package dev.dagctl.output.preview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.compare.ColumnComparison;
import dev.dagctl.compare.ColumnComparison.Change;
import dev.dagctl.compare.RowDifference;
import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.compare.TableComparison;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.preview.PreviewResult;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PreviewViewsTest {
    private static final Identifier ID = new Identifier("ID");
    private static final Identifier NOTE = new Identifier("NOTE");

    @Test
    void showsEachKindOfChange() {
        String start = "x".repeat(70);

        assertThat(PreviewText.of(result(List.of(table("orders", start + "a", start + "b"))), TerminalStyle.PLAIN))
                .isEqualTo("""
                        orders    20,000 -> 20,001 rows; 1 added, 1 changed
                          note    1 row (<0.1%)
                          email   unchecked: masked
                          ~ remark renamed to note VARCHAR(9) -> VARCHAR
                          - fax

                        Samples of orders
                          ~ id 7: note '...xxxxxxxxxxxxxxxxxxxxa' -> '...xxxxxxxxxxxxxxxxxxxxb'

                        Preview: 1 table differs.""");
    }

    @Test
    void markdownKeepsUsersTextInsideCodeBlocks() {
        String text = "\n```\n@team </details> \033[2J";

        String markdown = PreviewMarkdown.of(result(List.of(table(text, "", text))));

        assertThat(markdown).contains("@team").doesNotContain("\033");
        assertThat(markdown.replaceAll("(?ms)^(`{3,})\\w+$.*?^\\1$", "")).doesNotContain("@team", "`");
    }

    @Test
    void markdownFitsAComment() {
        String markdown = PreviewMarkdown.of(result(Collections.nCopies(2000, table("größe", "a", "b"))));

        assertThat(markdown.getBytes(StandardCharsets.UTF_8)).hasSizeLessThanOrEqualTo(60_000);
        assertThat(markdown)
                .startsWith("**Preview: 2000 tables differ.**")
                .contains("`dagctl preview` shows all", "Sample rows");
    }

    private static ComparedTable table(String name, String before, String after) {
        Identifier email = new Identifier("EMAIL");
        Identifier fax = new Identifier("FAX");
        List<ColumnComparison> columns = List.of(
                new ColumnComparison(
                        NOTE,
                        Change.RENAMED,
                        new Identifier("REMARK"),
                        "VARCHAR(9)",
                        "VARCHAR",
                        1,
                        "",
                        Optional.empty()),
                new ColumnComparison(
                        email, Change.UNCHECKED, email, "VARCHAR", "VARCHAR", 0, "masked", Optional.empty()),
                new ColumnComparison(fax, Change.REMOVED, fax, "VARCHAR", "", 0, "", Optional.empty()));
        RowDifference sample = new RowDifference(
                RowDifference.Change.CHANGED,
                1,
                List.of(new CellPair(ID, 7, 7, false), new CellPair(NOTE, before, after, true)));
        return new ComparedTable(
                name,
                QualifiedName.parse("DB.S.T"),
                PreviewResult.Presence.BOTH,
                new TableComparison(
                        20_000, 20_001, 1, 0, 1, List.of(ID), columns, false, false, List.of(sample), List.of()));
    }

    private static PreviewResult result(List<ComparedTable> tables) {
        return new PreviewResult(tables, List.of(), List.of(), List.of(), List.of(), List.of());
    }
}
