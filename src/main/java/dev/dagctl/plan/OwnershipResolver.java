package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.GraphObjectReader;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Decides which objects a plan may change or drop: those that the files declare, and those that the project deployed
 * earlier. Unmanaged objects and other projects' objects are left alone.
 */
final class OwnershipResolver {
    private final DesiredState desiredState;
    private final AccountSnapshot account;
    private final PlanSettings settings;
    private final PendingRenames renames;
    private final Set<ObjectId> renamedAway;
    private final ObjectIndex names;
    private final SortedMap<ObjectId, ObjectSpec> declared = new TreeMap<>();
    private final SortedMap<ObjectId, ObjectSpec> kept = new TreeMap<>();
    private final SortedSet<ObjectId> removed = new TreeSet<>();
    private final SortedSet<ObjectId> unverified = new TreeSet<>();
    private final List<Finding> findings = new ArrayList<>();

    /**
     * Graphs that are left out of the plan, because one of their tasks is unverified or not managed by this project.
     */
    private final Set<String> skippedGraphs = new HashSet<>();

    OwnershipResolver(
            DesiredState desiredState,
            AccountSnapshot account,
            PlanSettings settings,
            Set<ObjectId> hidden,
            Map<QualifiedName, TaskStatus> statuses,
            PendingRenames renames) {
        this.renames = renames;
        this.renamedAway = renames.names().reversed().objects().keySet();
        this.desiredState = desiredState;
        this.account = account;
        this.settings = settings;
        this.names = new ObjectIndex(desiredState.objects().values().stream());
        desiredState.objects().values().forEach(desired -> claim(desired, hidden.contains(desired.id())));
        refuseChangesInHiddenGraphObjects();
        declared.values().removeIf(desired -> desired.id().isTask() && skippedGraphs.contains(desired.graph()));
        account.specs()
                .filter(observed -> observed.belongsTo(desiredState.project())
                        && !desiredState.objects().containsKey(observed.id()))
                .filter(observed -> !observed.id().isTask() || !skippedGraphs.contains(observed.graph()))
                .forEach(observed -> classifyUndeclared(observed, statuses));
        if (settings.removals().contains(PlanSettings.Removal.DECLARED)) {
            declared.keySet().stream()
                    .filter(id -> account.find(id).isPresent())
                    .forEach(removed::add);
            declared.clear();
        }
        dropUnusedSignals();
        reportCutSignals();
        noteUndeclared();
        refuseSplitGraphs(statuses);
    }

    /** The declared objects that can be planned. */
    SortedMap<ObjectId, ObjectSpec> declared() {
        return declared;
    }

    /** The project's objects that these files do not declare, and that stay unchanged. */
    Stream<ObjectSpec> kept() {
        // A task whose parent is declared or removed may not stay unchanged. UnmanagedDependentsCheck reports those.
        return kept.values().stream()
                .filter(spec -> spec.edges().prerequisites().stream()
                        .noneMatch(id -> declared.containsKey(id) || removed.contains(id)));
    }

    SortedSet<ObjectId> removed() {
        return removed;
    }

    SortedSet<ObjectId> unverified() {
        return unverified;
    }

    List<Finding> findings() {
        return findings;
    }

    private void claim(ObjectSpec desired, boolean hidden) {
        ObjectId id = desired.id();
        Optional<ObservedObject> observed = account.find(id);
        OwnershipMarker marker = observed.map(live -> live.spec().marker()).orElse(null);
        observed.filter(live -> live.state() != null
                        && !live.started()
                        && live.state().suspendedBecause().equals("GRANT_OWNERSHIP"))
                .ifPresent(live -> findings.add(Finding.warning(
                        "%s was suspended when its ownership moved to role %s".formatted(id, live.owner()), "")));
        boolean destroying = settings.removals().contains(PlanSettings.Removal.DECLARED);
        if (observed.isPresent() && !observed.get().spec().belongsTo(desiredState.project()) && destroying) {
            findings.add(Finding.note("%s is not managed by this project, and is not dropped".formatted(id), ""));
        } else if (marker != null && !marker.project().equalsIgnoreCase(desiredState.project())) {
            findings.add(Finding.error(
                    "%s belongs to the project %s".formatted(id, marker.project()),
                    "choose another name, or remove it from that project first"));
            skip(desired);
        } else if (marker != null && isDeployedFromElsewhere(desired) && !settings.adopt()) {
            findings.add(Finding.error(
                            "%s was not deployed by a graph in %s, and may belong to another environment"
                                    .formatted(id, desiredState.graphSchemaOf(desired)),
                            "give each environment its own table_schema, or take the table over with --adopt")
                    .withCode("other-environment"));
        } else if (hidden || observed.filter(live -> !live.readable()).isPresent()) {
            unverified.add(id);
            skip(desired);
        } else if (observed.isPresent() && marker == null && !settings.adopt()) {
            findings.add(Finding.error(
                    "%s exists, but dagctl does not manage it".formatted(id),
                    "take it over with --adopt, or choose another name"));
            skip(desired);
        } else {
            declared.put(id, desired);
        }
    }

    /**
     * The tasks of a TASK GRAPH object that the role cannot see are left out of the plan. If one of them visibly differs
     * from its definition, a warning is not enough: the plan would show no change although there is one.
     */
    private void refuseChangesInHiddenGraphObjects() {
        if (unverified.isEmpty() || settings.removals().contains(PlanSettings.Removal.DECLARED)) {
            return;
        }
        List<ObservedObject> tasks = desiredState.objects().keySet().stream()
                .filter(ObjectId::isTask)
                .flatMap(id -> account.find(id).stream())
                .toList();
        for (List<ObservedObject> members : GraphObjectReader.membersIn(tasks)) {
            ObservedObject root = members.get(0);
            if (unverified.contains(root.id()) && root.graphObject().isEmpty()) {
                ObjectId graph = root.spec().graphObject().orElseThrow();
                members.stream()
                        .map(ObservedObject::spec)
                        .filter(this::hasAnotherBody)
                        .forEach(task -> findings.add(Finding.error(
                                        "%s differs from its definition, but belongs to %s, which this role cannot see"
                                                .formatted(task.id(), graph),
                                        "grant this role MONITOR on %s to plan, and deploy as the role that owns it"
                                                .formatted(graph))
                                .withCode("hidden-graph-object")));
            }
        }
    }

    private boolean hasAnotherBody(ObjectSpec task) {
        PropertyValue live = task.properties().get(TaskKind.BODY);
        ObjectSpec desired = desiredState.objects().get(task.id());
        return live != null
                && desired != null
                && !live.equals(Kinds.TASK
                        .keepEquivalentValues(task, desired)
                        .properties()
                        .get(TaskKind.BODY));
    }

    /** Environments share a project's marker, so only the journals tell whose table stands in a table schema. */
    private boolean isDeployedFromElsewhere(ObjectSpec desired) {
        ObjectId current = renames.currentId(desired.id());
        SchemaName schema = current.name().schema();
        return desiredState.tableSchemas().contains(schema)
                && !renames.names().formerSchemas().contains(schema)
                && !account.listsAsElsewhere(current)
                && account.head(schema).objects().anyMatch(current::equals);
    }

    private void skip(ObjectSpec desired) {
        if (desired.id().isTask()) {
            skippedGraphs.add(desired.graph());
        }
    }

    private void classifyUndeclared(ObjectSpec observed, Map<QualifiedName, TaskStatus> statuses) {
        TaskStatus status = statuses.get(observed.name());
        // If its root is declared, then so is its graph, under a new name.
        boolean removedFromGraph = desiredState.declaresGraphOf(observed)
                || (status != null && declared.containsKey(ObjectId.task(status.root())));
        boolean hasSuccessor = observed.id().isTask()
                ? renamedAway.contains(observed.id())
                        || desiredState.graphs().values().stream()
                                .anyMatch(graph -> renames.isFormerGraphOf(
                                        graph, observed.name().schema(), observed.graph()))
                : renames.copies().contains(observed.id());
        // In a schema named by moved_from, the remaining objects may belong to another environment.
        boolean isDropped = hasSuccessor
                || (isInOwnSchemas(observed.id())
                        && (observed.id().isTask()
                                ? removedFromGraph
                                        || settings.removals().contains(PlanSettings.Removal.UNDECLARED_GRAPHS)
                                : settings.removals().contains(PlanSettings.Removal.UNDECLARED_DATA)
                                        || isNameRedeclared(observed)));
        if (isDropped) {
            removed.add(observed.id());
        } else {
            kept.put(observed.id(), observed);
        }
    }

    /** In a schema that only table_schema names, the project owns nothing but the tables that its graphs put there. */
    private boolean isInOwnSchemas(ObjectId id) {
        SchemaName schema = id.name().schema();
        return desiredState.tableSchemas().contains(schema)
                ? account.listsAsElsewhere(id)
                : desiredState.schemas().contains(schema);
    }

    /** Whether its name is now declared as another kind of table or view, or as a routine with other arguments. */
    private boolean isNameRedeclared(ObjectSpec observed) {
        return !names.named(ObjectIndex.referenceTo(observed.id())).isEmpty();
    }

    /** Refuses a new graph that takes tasks from an undeclared one, which would keep running without them. */
    private void refuseSplitGraphs(Map<QualifiedName, TaskStatus> statuses) {
        Set<String> deployed = SortedCollections.set(statuses.values().stream().map(TaskStatus::graph));
        for (ObjectSpec task : declared.values()) {
            TaskStatus old = task.id().isTask() ? statuses.get(task.name()) : null;
            if (old != null && !deployed.contains(task.graph()) && kept.containsKey(ObjectId.task(old.root()))) {
                findings.add(Finding.error(
                                "the new graph %s takes tasks from graph %s, which is not declared here and would keep running"
                                        .formatted(task.graph(), old.graph()),
                                "if it is that graph, give it renamed_from: %s; otherwise deploy the files of both"
                                        .formatted(old.graph()))
                        .withCode("split-graph"));
            }
        }
    }

    private boolean isWorthNoting(ObjectId id) {
        return !desiredState.tableSchemas().contains(id.name().schema()) || isInOwnSchemas(id);
    }

    /** A signal leaves with the {@code after} that it was made for, and needs no --prune. */
    private void dropUnusedSignals() {
        Set<QualifiedName> used = SortedCollections.set(kept.values().stream()
                .flatMap(task -> SignalTasks.allOf(task).stream())
                .flatMap(signal -> Stream.of(signal.table(), signal.stream())));
        // A finalizer that stays as it is would fail without the table that it writes.
        Set<QualifiedName> written =
                SortedCollections.set(kept.values().stream().flatMap(task -> SignalTasks.sentBy(task).stream()));
        kept.keySet().stream()
                .filter(id -> !written.contains(id.name()))
                .filter(id -> GraphSignal.isSignal(id) && !used.contains(id.name()) && isInOwnSchemas(id))
                .forEach(removed::add);
        kept.keySet().removeAll(removed);
    }

    /**
     * Reports a graph that would stop signalling only because the files of the graph after it were not read. Preflight
     * looks for such graphs in other schemas.
     */
    private void reportCutSignals() {
        Map<QualifiedName, GraphSignal> waiting = SortedCollections.index(
                kept.values().stream().flatMap(task -> SignalTasks.awaitedBy(task).stream()), GraphSignal::table);
        account.specs()
                .filter(task -> task.belongsTo(desiredState.project()) && !kept.containsKey(task.id()))
                .forEach(task -> SignalTasks.sentBy(task).forEach(table -> {
                    GraphSignal signal = waiting.get(table);
                    if (signal != null) {
                        findings.add(SignalTasks.cutSignal(
                                signal, "deploy the files of both graphs, or drop it with --prune"));
                    }
                }));
    }

    private void noteUndeclared() {
        String prune = "--prune drops what the definition no longer declares";
        SortedSet<String> graphs = SortedCollections.set(kept.values().stream()
                .filter(observed -> observed.id().isTask() && isWorthNoting(observed.id()))
                .map(ObjectSpec::graph));
        for (String graph : graphs) {
            account.openRelease()
                    .filter(open -> open.changedGraphs().contains(graph))
                    .ifPresentOrElse(
                            open -> findings.add(Finding.error(
                                    "release %s left graph %s partly deployed, and these files do not declare it"
                                            .formatted(open.number(), graph),
                                    "deploy the files that declare it, drop it with --prune, or roll back with "
                                            + Messages.command("rollback"))),
                            () -> findings.add(Finding.note(
                                    "graph %s is deployed but not declared here; it stays as it is".formatted(graph),
                                    prune)));
        }
        List<ObjectId> data = kept.keySet().stream()
                .filter(id -> !id.isTask() && isWorthNoting(id))
                .toList();
        if (!data.isEmpty()) {
            findings.add(
                    Finding.note("deployed but not declared here, and left as it is: " + Messages.list(data), prune));
        }
    }
}
