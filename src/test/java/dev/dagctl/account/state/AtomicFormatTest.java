package dev.dagctl.account.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.StagedGraph;
import dev.dagctl.release.SavedPlan;
import dev.dagctl.sql.name.QualifiedName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Opens what a release of an atomic graph stores: its saved plan, and its journal head just before the commit. Never regenerate them. */
class AtomicFormatTest {
    private static final Path SAMPLES = Path.of("src/test/resources/format-3");
    private static final ObjectId GRAPH = new ObjectId(ObjectType.TASK_GRAPH, QualifiedName.parse("DB.S.G"));

    @Test
    void theHeadSaysWhatTheOpenReleaseHasStaged() throws IOException {
        Row table = new Row(
                List.of("name", "database_name", "schema_name", "comment"),
                List.of(
                        "DAGCTL_JOURNAL_SHOP",
                        "DB",
                        "S",
                        Files.readString(SAMPLES.resolve("head.txt")).strip()));

        StagedGraph staged = JournalTable.readHead("shop", table)
                .orElseThrow()
                .value()
                .open()
                .orElseThrow()
                .staging()
                .get(GRAPH);

        assertThat(staged.version()).endsWith(":1");
        assertThat(staged.edited())
                .map(ObjectId::toString)
                .containsExactly("task DB.S.A", "task DB.S.B", "task DB.S.C");
    }

    @Test
    void theSavedPlanHasTheStrategyAndTheObject() throws IOException {
        DesiredState desired = SavedPlan.parse(Files.readString(SAMPLES.resolve("release.plan")), "release.plan")
                .desired();

        assertThat(desired.graphs().get("g").strategy()).isEqualTo(DeployStrategy.ATOMIC);
        assertThat(desired.objects().values().stream().flatMap(task -> task.graphObject().stream()))
                .containsExactly(GRAPH);
    }
}
