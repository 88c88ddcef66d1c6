package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests that the links of the README and of docs/ resolve, and that the README's example does what it says. */
@VariantsInProcess
class ManualTest {
    private static final Path README = Path.of("README.md");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```(\\w*)\\R(.*?)```");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)\\s]*))?\\)");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void everyLinkAndAnchorResolves() throws IOException {
        List<Path> pages;
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            pages = Stream.concat(
                            Stream.of(README),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (var link : LOCAL_LINK.matcher(prose(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }

        assertThat(broken).isEmpty();
        assertThat(prose(README))
                .as("the README leads to every page")
                .contains(pages.stream()
                        .skip(1)
                        .map(page -> "(docs/" + page.getFileName())
                        .toList());
    }

    @Test
    void theReadmeExamplePassesItsTestAndFailsAsShown() throws IOException {
        String definition = firstReadmeBlock("yaml");

        dagctl.write("graphs/shop.yaml", definition);
        dagctl.run("test", "--strict").assertSucceeded().assertOutputContains("Compiled. 1 test passed.");

        dagctl.write("graphs/shop.yaml", definition.replace("status = 'paid'", "status IN ('paid', 'open')"));
        dagctl.run("test").assertExit(3).assertOutputContains(firstReadmeBlock("text"));
    }

    private static String firstReadmeBlock(String language) throws IOException {
        return CODE_BLOCK
                .matcher(Files.readString(README))
                .results()
                .filter(block -> block.group(1).equals(language))
                .findFirst()
                .orElseThrow()
                .group(2);
    }

    private static String prose(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    /** Returns the anchors that GitHub gives to a page's headings. */
    private static List<String> anchors(Path page) throws IOException {
        return prose(page)
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
