package dev.dagctl.plan;

import static dev.dagctl.plan.FakeAccount.deployed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.TaskState;
import java.util.Locale;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Tests the order of the steps for TASK GRAPH objects, in the changes that the acceptance tests leave to the random ones. */
class GraphObjectStepsTest {
    private static final String GRAPH =
            TestDefinitions.CHAIN.replace("schedule: 5m", "schedule: 5m\n    strategy: atomic");
    private static final String OTHER =
            FakeAccount.OTHER_GRAPH.replace("schedule: 5m", "schedule: 5m\n    strategy: atomic");

    private static String steps(Planned planned) {
        return planned.plan().steps().stream()
                .map(step -> step.action().name().toLowerCase(Locale.ROOT) + " "
                        + step.subject().name().name())
                .collect(Collectors.joining(", "));
    }

    @Test
    void aSettingIsStagedOnTheObjectAlone() {
        Planned planned = deployed(GRAPH).plan(GRAPH.replace("5m", "6m"));

        assertThat(steps(planned)).isEqualTo("alter G, commit G");
        assertThat(planned.plan().rootsToDrain()).isEmpty();
    }

    @Test
    void aNewRootIsNamedBeforeTheOldOneFollowsItAndNeedsNoDrain() {
        Planned planned = deployed(GRAPH).plan(GRAPH.replace("r: {", "top: {sql: SELECT 1}\n      r: {after: top, "));

        assertThat(steps(planned)).isEqualTo("suspend G, create TOP, alter G, alter R, commit G, resume G");
        assertThat(planned.plan().rootsToDrain()).isEmpty();
    }

    @Test
    void theObjectThatGivesATaskAwayIsRecreatedAndTheOneThatTakesItIsKept() {
        Planned planned = deployed(GRAPH + OTHER)
                .plan(GRAPH.replaceFirst(" +b: .*\n", "") + OTHER + "      b: {after: y, sql: SELECT 'b'}\n");

        assertThat(steps(planned))
                .isEqualTo(
                        "suspend G, suspend H, drop G, unlink B, alter B, create G, commit G, commit H, resume G, resume H");
        assertThat(Planned.names(planned.plan().rootsToDrain())).containsExactly("R", "X");
    }

    @Test
    void anUndoCommitsAnObjectThatItsEarlierAttemptRecreated() {
        FakeAccount before = deployed(GRAPH);
        FakeAccount recreated = before.withOpenRelease(before.plan(TestDefinitions.CHAIN))
                .edited(
                        root -> {
                            GraphObject old = root.graphObject().orElseThrow();
                            return root.with(new TaskState("", false, "", "", "")
                                    .with(new GraphObject(
                                            old.id(),
                                            "new",
                                            old.comment(),
                                            false,
                                            new GraphObject.CommittedVersion(0, new TreeMap<>()),
                                            true,
                                            new TreeSet<>())));
                        },
                        "R");

        assertThat(steps(recreated.undo(before))).isEqualTo("commit G, resume G");
    }

    @Test
    void anUndoDoesNotGiveTheObjectsGrantsToATaskThatWasItsRootForAMoment() {
        String rerooted = GRAPH.replaceFirst(" +r: .*\n", "").replace("after: r, ", "");
        FakeAccount before = deployed(GRAPH).granted("OPERATE", "R");
        FakeAccount committed = before.withOpenRelease(before.plan(rerooted))
                .changed(rerooted, "A")
                .without("R")
                .granted("OPERATE", "A");

        assertThat(committed
                        .undo(before)
                        .plan()
                        .target()
                        .spec(before.observed("A").id())
                        .grants())
                .isEmpty();
    }
}
