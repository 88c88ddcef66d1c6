package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests that the definitions in docs/recipes.md stay valid, and pass their own tests. */
@VariantsInProcess
class RecipesTest {
    private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\\R(.*?)```");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void everyRecipeIsValidWithNoWarning() throws IOException {
        List<String> recipes = YAML_BLOCK
                .matcher(Files.readString(Path.of("docs/recipes.md")))
                .results()
                .map(block -> block.group(1))
                .toList();

        assertThat(recipes).hasSize(7).allSatisfy(recipe -> {
            dagctl.write("graphs/shop.yaml", recipe);
            assertThat(dagctl.run("validate", "--format", "json")
                            .assertSucceeded()
                            .json()
                            .get("diagnostics"))
                    .isEmpty();
            if (recipe.contains("tests:")) {
                dagctl.run("test").assertSucceeded().assertOutputContains("1 test passed");
            }
        });
    }
}
