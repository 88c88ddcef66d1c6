package dev.dagctl.plan;

import static dev.dagctl.definition.TestDefinitions.CHAIN;
import static dev.dagctl.plan.FakeAccount.ADOPT;
import static dev.dagctl.plan.FakeAccount.IN_PLACE;
import static dev.dagctl.plan.FakeAccount.OTHER_GRAPH;
import static dev.dagctl.plan.FakeAccount.PRUNE;
import static dev.dagctl.plan.FakeAccount.deployed;
import static dev.dagctl.plan.FakeAccount.removing;
import static dev.dagctl.plan.Planned.names;
import static dev.dagctl.plan.Step.Phase.DETACH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.state.ObservedObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which objects a plan may change, and which are unmanaged or another project's. */
class OwnershipResolverTest {
    private static final String CHANGED = CHAIN.replace("'b'", "'new'");
    private static final String VIEW = "views: {v: {query: SELECT n FROM source}}\n";
    private static final String HANGER = CHAIN + "      z: {after: a, sql: SELECT 1}\n";
    private static final String FINALIZED = CHAIN + "      z: {finalizer: true, sql: SELECT 1}\n";

    @Test
    void anUnmanagedTaskOfTheSameNameBlocksItsGraphUntilItIsAdopted() {
        FakeAccount fakeAccount = deployed(CHAIN).marked(null, "R", "A", "B");

        assertThat(fakeAccount.plan(CHAIN, ADOPT).steps()).isEqualTo("suspend R, alter R, alter A, alter B, resume R");
        Planned sqlError = FakeAccount.EMPTY.withUnmanaged(CHAIN, "R").plan(CHAIN + OTHER_GRAPH + VIEW);
        assertThat(sqlError.findings()).containsExactly("error: task R exists, but dagctl does not manage it");
        assertThat(names(sqlError.plan().touchedObjects())).containsExactly("V", "X", "Y");
    }

    @Test
    void anotherProjectsObjectCannotEvenBeAdopted() {
        Planned planned = deployed(CHAIN)
                .marked(new OwnershipMarker("other", "g"), "B")
                .plan(CHAIN.replace("'a'", "'new'"), ADOPT);

        assertThat(planned.findings()).containsExactly("error: task B belongs to the project other");
        assertThat(planned.steps()).isEmpty();
    }

    @Test
    void aGraphWithAnUnreadableOrHiddenTaskIsLeftOutWhole() {
        FakeAccount fakeAccount = deployed(HANGER);

        for (Planned planned : List.of(
                fakeAccount.edited(ObservedObject::unreadable, "A").plan(CHANGED),
                fakeAccount
                        .without("A")
                        .plan(CHANGED, PlanSettings.DEFAULT, AccountFacts.withOnlyHidden(fakeAccount.ids("A"))))) {
            assertThat(names(planned.plan().unverified())).containsExactly("A");
            assertThat(planned.steps()).isEmpty();
        }
    }

    @Test
    void anUnreadableTableLeavesItsGraphInThePlan() {
        String graph = CHAIN + "      t: {after: b, dynamic_table: SELECT n FROM source}\n";

        assertThat(deployed(graph)
                        .edited(ObservedObject::unreadable, "T")
                        .plan(graph.replace("'b'", "'new'"), IN_PLACE)
                        .steps())
                .isEqualTo("suspend R, alter B, resume R");
    }

    @Test
    void anUndeclaredObjectIsANoteUntilItIsPruned() {
        FakeAccount fakeAccount = deployed(CHAIN + OTHER_GRAPH + VIEW);

        assertThat(fakeAccount.plan(CHAIN).findings())
                .containsExactly(
                        "note: graph h is deployed but not declared here; it stays as it is",
                        "note: deployed but not declared here, and left as it is: view V");
        assertThat(fakeAccount.plan(CHAIN, PRUNE).steps()).isEqualTo("suspend X, drop Y, drop X, drop V");
        assertThat(fakeAccount
                        .plan(CHAIN, removing(PlanSettings.Removal.UNDECLARED_GRAPHS))
                        .steps())
                .isEqualTo("suspend X, drop Y, drop X");
    }

    @Test
    void aTaskRemovedFromAGraphIsDroppedEvenIfTheGraphIsRenamed() {
        assertThat(deployed(HANGER).plan(CHAIN, IN_PLACE).steps()).isEqualTo("suspend R, drop Z, resume R");
        assertThat(deployed(HANGER)
                        .plan(CHAIN.replace("  g:", "  renamed:"), IN_PLACE)
                        .steps(DETACH))
                .isEqualTo("drop Z");
    }

    @Test
    void destroyDropsOnlyDeclaredAndManagedObjects() {
        FakeAccount fakeAccount =
                deployed(CHAIN + OTHER_GRAPH + VIEW).marked(null, "V").without("B");

        Planned planned = fakeAccount.plan(CHAIN + VIEW, removing(PlanSettings.Removal.DECLARED));

        assertThat(planned.steps()).isEqualTo("suspend R, drop A, drop R");
        assertThat(names(planned.plan().target().removed())).containsExactly("A", "R");
        assertThat(planned.findings()).contains("note: view V is not managed by this project, and is not dropped");
    }

    @Test
    void anUnmanagedChildIsAWarningUntilItsParentWouldBeDropped() {
        FakeAccount fakeAccount = deployed(CHAIN).withUnmanaged(HANGER, "Z");

        assertThat(fakeAccount.plan(CHANGED, IN_PLACE).findings())
                .containsExactly("warning: task Z is not declared here, but depends on task A");
        assertThat(fakeAccount.plan(CHANGED).findings())
                .containsExactly(
                        "error: task Z is not declared here, but depends on task A, and this deploy would detach it");
    }

    @Test
    void anUndeclaredGraphIsKeptUnlessATasksParentIsDropped() {
        FakeAccount fakeAccount = deployed(HANGER + OTHER_GRAPH);

        assertThat(names(fakeAccount.plan(HANGER).plan().target().specs().keySet()))
                .contains("X", "Y");
        FakeAccount claimed = fakeAccount.marked(new OwnershipMarker("shop", "h"), "Z");
        String newRoot = "graphs: {g: {schedule: 5m, nodes: {top: {sql: SELECT 1}}}}";
        assertThat(claimed.plan(newRoot).findings())
                .contains("error: task Z is not declared here, but depends on task A, and this deploy would detach it");
    }

    @Test
    void theParentOfAnUnmanagedChildCannotBecomeAFinalizer() {
        FakeAccount fakeAccount = deployed(CHAIN).withUnmanaged(HANGER.replace("z: {after: a", "z: {after: b"), "Z");

        assertThat(fakeAccount
                        .plan(CHAIN.replace("after: a", "finalizer: true"), IN_PLACE)
                        .findings())
                .singleElement()
                .asString()
                .endsWith("would detach it");
    }

    @Test
    void anUnmanagedFinalizerNeedsARootWithNoOtherFinalizer() {
        FakeAccount fakeAccount = deployed(CHAIN).withUnmanaged(FINALIZED, "Z");
        String secondFinalizer = FINALIZED.replace("z: {", "f: {");
        String newRoot = CHAIN.replace("r: {", "top: {sql: SELECT 1}\n      r: {after: top, ");

        assertThat(fakeAccount.plan(CHANGED, IN_PLACE).findings())
                .singleElement()
                .asString()
                .startsWith("warning");
        assertThat(fakeAccount.plan(secondFinalizer, IN_PLACE).findings())
                .singleElement()
                .asString()
                .startsWith("error");
        assertThat(fakeAccount.plan(newRoot, IN_PLACE).findings())
                .singleElement()
                .asString()
                .startsWith("error");
    }

    @Test
    void anUnmanagedRootIsNeverSuspended() {
        FakeAccount fakeAccount = deployed(CHAIN).marked(null, "R");
        String ours = CHAIN.replaceFirst(" +r: .*\n", "").replace("after: r, ", "");

        assertThat(fakeAccount.plan(ours).findings())
                .containsExactly("error: predecessor task R is started and is not managed by this project");
    }

    @Test
    void anUnmanagedTaskGraphObjectIsRefusedIfItContainsAManagedTask() {
        FakeAccount fakeAccount = deployed(CHAIN + OTHER_GRAPH.replace("schedule: 5m", "strategy: atomic"))
                .edited(root -> root.with(root.graphObject().orElseThrow().reverted(null)), "X");
        String refusal = "error: task X belongs to task graph H, which dagctl does not manage";

        assertThat(fakeAccount.plan(CHAIN + OTHER_GRAPH).findings()).contains(refusal);
        assertThat(fakeAccount.plan(CHAIN, PRUNE).findings()).containsExactly(refusal);
        assertThat(fakeAccount.marked(null, "X").plan(CHAIN, PRUNE).findings())
                .anyMatch(finding -> finding.startsWith("error: task X is the root of task graph H"));
        assertThat(fakeAccount.marked(null, "X", "Y").plan(CHAIN).findings()).isEmpty();
    }

    @Test
    void anObjectThatIsStillReadIsNotPruned() {
        String reader = CHAIN.replace("SELECT 'b'", "SELECT n FROM v");

        assertThat(deployed(reader + VIEW).plan(reader, PRUNE).findings())
                .containsExactly("error: V would be dropped, but task B uses it");
    }
}
