package dev.dagctl.plan;

import static dev.dagctl.definition.TestDefinitions.desiredState;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Fingerprints;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.CrossSchemaTables;
import dev.dagctl.model.state.DataChanges;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An immutable in-memory account with the schema DB.S, whose objects are identified by their unqualified names. */
record FakeAccount(AccountSnapshot account) {
    static final SchemaName SCHEMA = SchemaName.parse("DB.S");
    static final Instant NOON = Instant.parse("2026-01-05T12:00:00Z");
    static final Actor SOMEONE = new Actor("on-call", "", "U", "tag", NOON);
    static final FakeAccount EMPTY = new FakeAccount(AccountSnapshot.EMPTY);

    static final String OTHER_GRAPH = """
              h:
                schedule: 5m
                nodes:
                  x: {sql: SELECT 'x'}
                  y: {after: x, sql: SELECT 'y'}
            """;

    static final PlanSettings IN_PLACE =
            new PlanSettings(Optional.of(DeployStrategy.IN_PLACE), false, Set.of(), List.of());
    static final PlanSettings ADOPT = new PlanSettings(Optional.empty(), true, Set.of(), List.of());
    static final PlanSettings PRUNE =
            removing(PlanSettings.Removal.UNDECLARED_GRAPHS, PlanSettings.Removal.UNDECLARED_DATA);

    static PlanSettings removing(PlanSettings.Removal... removals) {
        return new PlanSettings(Optional.empty(), false, Set.of(removals), List.of());
    }

    static PlanSettings rebuilding(String name) {
        return new PlanSettings(Optional.empty(), false, Set.of(), List.of(name));
    }

    /** Returns the account after a release of these YAML sections, including its journal. */
    static FakeAccount deployed(String sections) {
        AccountSnapshot account = OfflineSnapshotBuilder.after(desiredState(sections));
        SortedMap<ObjectId, String> fingerprints = new TreeMap<>();
        account.specs().forEach(observed -> fingerprints.put(observed.id(), Fingerprints.of(observed)));
        return new FakeAccount(account.with(Map.of(
                SCHEMA,
                new JournalHead(
                        1,
                        fingerprints,
                        new TreeMap<>(),
                        new TreeSet<>(),
                        new TreeMap<>(),
                        Optional.of(new TreeMap<>()),
                        new TreeMap<>(),
                        CrossSchemaTables.NONE,
                        Optional.empty()))));
    }

    /** Changes these objects to match the sections, without updating the journal. */
    FakeAccount changed(String sections, String... names) {
        FakeAccount other = deployed(sections);
        return with(Stream.of(names).map(other::observed).toArray(ObservedObject[]::new));
    }

    /** Adds these objects from the sections as unmanaged objects. */
    FakeAccount withUnmanaged(String sections, String... names) {
        return changed(sections, names).marked(null, names);
    }

    FakeAccount marked(OwnershipMarker marker, String... names) {
        return edited(
                observed -> {
                    ObjectSpec old = observed.spec();
                    return observed.with(new ObjectSpec(old.id(), marker, old.properties(), old.edges(), old.grants()));
                },
                names);
    }

    FakeAccount paused(String... tasks) {
        return suspended("USER_SUSPENDED", tasks);
    }

    FakeAccount suspended(String reason, String... tasks) {
        return edited(
                task -> new ObservedObject(task.spec(), "OWNER", true, new TaskState("", false, reason, "", "")),
                tasks);
    }

    /** Makes the stream look as it does after its source has been dropped. */
    FakeAccount orphaned(String stream) {
        return edited(
                observed -> observed.with(observed.spec().withoutProperties("source"::equals))
                        .withDefect("has no source", ""),
                stream);
    }

    FakeAccount granted(String privilege, String name) {
        return edited(observed -> observed.with(observed.spec().withGrants(List.of(toAnalyst(privilege)))), name);
    }

    static Grant toAnalyst(String privilege) {
        return Grant.toRole(privilege, List.of(new Identifier("ANALYST")));
    }

    FakeAccount edited(UnaryOperator<ObservedObject> edit, String... names) {
        return with(Stream.of(names).map(this::observed).map(edit).toArray(ObservedObject[]::new));
    }

    FakeAccount without(String... names) {
        SortedMap<ObjectId, ObservedObject> left = new TreeMap<>(account.objects());
        ids(names).forEach(left::remove);
        return new FakeAccount(new AccountSnapshot(
                left, account.missingSchemas(), account.heads(), account.pauseNotes(), List.of(), List.of()));
    }

    FakeAccount withPauseNotes(PauseNote... notes) {
        return new FakeAccount(new AccountSnapshot(
                account.objects(), account.missingSchemas(), account.heads(), List.of(notes), List.of(), List.of()));
    }

    /** Opens a release of this plan at noon, with none of its steps sent yet. */
    FakeAccount withOpenRelease(Planned planned) {
        Plan plan = planned.plan();
        SortedMap<ObjectId, SortedSet<Grant>> grants = new TreeMap<>();
        account.specs().forEach(observed -> grants.put(observed.id(), observed.grants()));
        SortedMap<ObjectId, SortedSet<Grant>> given = new TreeMap<>();
        plan.objects(Step.Action.GRANT)
                .forEach(id -> given.put(
                        id,
                        SortedCollections.set(plan.target()
                                .spec(id)
                                .withoutGrants(grants.getOrDefault(id, new TreeSet<>()))
                                .grants())));
        SortedSet<String> graphs = SortedCollections.set(plan.touchedObjects().stream()
                .flatMap(id -> account.spec(id).stream())
                .map(ObjectSpec::graph));
        OpenRelease open = new OpenRelease(
                2,
                SOMEONE,
                OpenRelease.Stage.CUTOVER,
                Optional.of(NOON),
                new OpenRelease.AffectedGraphs(
                        graphs,
                        graphs,
                        SortedCollections.set(graphs.stream()
                                .filter(graph -> !graph.isEmpty()
                                        && !plan.target().replacedGraphs().contains(graph)))),
                new OpenRelease.AffectedObjects(
                        plan.touchedObjects(),
                        plan.objects(Step.Action.REPLACE),
                        GraphObjectSteps.staging(plan, account)),
                Planner.statusesOf(plan.touchedObjects(), account),
                new OpenRelease.Grants(grants, given),
                DataChanges.NONE);
        return new FakeAccount(account.with(Map.of(SCHEMA, account.head(SCHEMA).withOpenRelease(open))));
    }

    Planned plan(String sections) {
        return plan(sections, PlanSettings.DEFAULT);
    }

    Planned plan(String sections, PlanSettings settings) {
        return plan(sections, settings, AccountFacts.NONE);
    }

    Planned plan(String sections, PlanSettings settings, AccountFacts facts) {
        return new Planned(Planner.plan(desiredState(sections), account, settings, facts));
    }

    /** Plans the undo of the open release, back to the given account. */
    Planned undo(FakeAccount before) {
        DesiredState old = DesiredState.of("shop", List.of(SCHEMA), Stream.empty(), before.account.specs());
        return new Planned(Planner.plan(
                new Direction.Undo(account.openRelease().orElseThrow()),
                old,
                account,
                PlanSettings.DEFAULT,
                AccountFacts.NONE));
    }

    ObservedObject observed(String name) {
        return account.objects().values().stream()
                .filter(observed -> observed.id().name().name().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    Set<ObjectId> ids(String... names) {
        return SortedCollections.set(Stream.of(names).map(name -> observed(name).id()));
    }

    private FakeAccount with(ObservedObject... objects) {
        return new FakeAccount(account.with(List.of(objects)));
    }
}
