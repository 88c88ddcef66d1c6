package dev.dagctl.plan;

import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.Renamable;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which declared renames take effect: those whose old name is managed by this project and whose new name is
 * free.
 */
final class RenameResolver {
    private final Direction direction;
    private final DesiredState desiredState;
    private final AccountSnapshot account;
    private final SortedMap<QualifiedName, TaskStatus> statuses;
    private final FormerNames unfinished;
    private final SortedMap<ObjectId, List<ObjectId>> objects = new TreeMap<>();
    private final SortedMap<String, String> graphs = new TreeMap<>();
    private final SortedMap<SchemaName, SortedSet<SchemaName>> schemas = new TreeMap<>();
    private final SortedMap<ObjectId, SortedMap<Identifier, Identifier>> columns = new TreeMap<>();
    private final SortedSet<ObjectId> copies = new TreeSet<>();
    private final List<Finding> findings = new ArrayList<>();

    /** The task statuses are from before any unfinished release, so they include the tasks that it dropped. */
    RenameResolver(
            Direction direction,
            DesiredState desiredState,
            AccountSnapshot account,
            SortedMap<QualifiedName, TaskStatus> statuses) {
        this.direction = direction;
        this.desiredState = desiredState;
        this.account = account;
        this.statuses = statuses;
        this.unfinished = account.openDataChanges().renames();
        // If the files no longer have the renames of an unfinished release, those renames are reversed.
        FormerNames declared = unfinished.reversed().plus(desiredState.formerNames());
        declared.objects().forEach((id, candidates) -> {
            if (desiredState.objects().containsKey(id)) {
                List<ObjectId> later = unfinished.laterIds(id, desiredState.objects()::containsKey);
                resolve(id, Stream.concat(candidates.stream(), later.stream()).toList(), declared);
            }
        });
        resolveGraphs(declared);
        desiredState.objects().values().stream()
                .filter(spec -> TableColumns.areDeclaredBy(spec.id()))
                .forEach(this::resolveColumns);
        // A move is not complete until the release is also closed in the journal of the former schema.
        desiredState
                .formerNames()
                .schemas()
                .forEach((schema, former) -> former.stream()
                        .filter(old -> account.head(old)
                                .open()
                                .filter(open -> open.data()
                                        .renames()
                                        .schemas()
                                        .getOrDefault(schema, new TreeSet<>())
                                        .contains(old))
                                .isPresent())
                        .forEach(old -> recordMove(schema, old)));
    }

    PendingRenames renames() {
        return new PendingRenames(new FormerNames(objects, graphs, schemas, columns), copies);
    }

    List<Finding> findings() {
        return findings;
    }

    private void resolve(ObjectId id, List<ObjectId> candidates, FormerNames declared) {
        Optional<ObjectId> old = candidates.stream().filter(this::isManaged).findFirst();
        if (old.isEmpty() || (!id.isTask() && Kinds.ofRenamable(id).isEmpty())) {
            return;
        }
        if (!exists(id)) {
            objects.put(id, List.of(old.get()));
            SchemaName from = old.get().name().schema();
            // A node's table can change its schema alone, with table_schema. That is not a move of its file.
            if (id.isTask()
                    || Objects.requireNonNull(desiredState.objects().get(id))
                            .graph()
                            .isEmpty()
                    || declared.schemas()
                            .getOrDefault(id.name().schema(), new TreeSet<>())
                            .contains(from)) {
                recordMove(id.name().schema(), from);
            } else if (direction instanceof Direction.Forward) {
                refuseReuse(id, old.get());
            }
        } else if (isCloneOf(id, old.get()) || isCloneOf(old.get(), id)) {
            copies.add(old.get());
            recordMove(id.name().schema(), old.get().name().schema());
        } else if (direction instanceof Direction.Rollback && TableColumns.areDeclaredBy(id)) {
            findings.add(Finding.error(
                            "%s cannot be renamed back to %s, since another table now has that name"
                                    .formatted(old.get(), id.name()),
                            "free the name first: deploy a release that renames or drops %s".formatted(id.name()))
                    .withCode("both-names-exist"));
        } else {
            findings.add(Finding.note(
                            "%s and its former name %s both exist, so nothing is renamed"
                                    .formatted(id, old.get().name()),
                            "")
                    .withCode("both-names-exist"));
        }
    }

    /** The loader refuses this for renamed_from, but it does not know where a table was before its table_schema. */
    private void refuseReuse(ObjectId id, ObjectId old) {
        new ObjectIndex(desiredState.objects().values().stream())
                .named(ObjectIndex.referenceTo(old))
                .forEach(other -> findings.add(Finding.error(
                                "%s cannot be created in the release that moves the table of that name to %s"
                                        .formatted(other.id(), id.name().schema()),
                                "deploy the move first, and then reuse the name")
                        .withCode("conflict")));
    }

    private void resolveColumns(ObjectSpec table) {
        ObjectId id = table.id();
        SortedMap<Identifier, Identifier> requested = desiredState.formerNames().columnsOf(id);
        FormerNames reversed = unfinished.reversed();
        SortedMap<Identifier, Identifier> since =
                reversed.columnsOf(reversed.columns().containsKey(id) ? id : unfinished.formerId(id));
        account.spec(objects.getOrDefault(id, List.of(id)).get(0))
                .filter(observed -> !requested.isEmpty() || !since.isEmpty())
                .map(observed ->
                        new ColumnRenameResolver(direction, observed, table).resolve(requested, since, findings))
                .filter(renames -> !renames.isEmpty())
                .ifPresent(renames -> columns.put(id, renames));
    }

    private boolean isCloneOf(ObjectId copy, ObjectId original) {
        return !copy.isTask()
                && unfinished.formerId(copy).equals(original)
                && Kinds.ofRenamable(copy).filter(Renamable::isRenamedByCloning).isPresent();
    }

    private boolean exists(ObjectId id) {
        return id.isTask() ? statuses.containsKey(id.name()) : account.find(id).isPresent();
    }

    private boolean isManaged(ObjectId id) {
        return exists(id)
                && !desiredState.objects().containsKey(id)
                && account.find(id)
                        .map(observed -> observed.readable() && observed.spec().belongsTo(desiredState.project()))
                        .orElse(true);
    }

    private void recordMove(SchemaName schema, SchemaName from) {
        if (!schema.equals(from)) {
            schemas.computeIfAbsent(schema, unused -> new TreeSet<>()).add(from);
        }
    }

    private void resolveGraphs(FormerNames declared) {
        Map<SchemaName, Map<String, List<TaskStatus>>> deployed = statuses.values().stream()
                .filter(task -> account.spec(ObjectId.task(task.task()))
                        .map(observed -> observed.belongsTo(desiredState.project()))
                        .orElse(true))
                .collect(Collectors.groupingBy(task -> task.task().schema(), Collectors.groupingBy(TaskStatus::graph)));
        BiPredicate<SchemaName, String> isDeployed =
                (schema, graph) -> deployed.getOrDefault(schema, Map.of()).containsKey(graph);
        for (DesiredState.GraphSettings graph : desiredState.graphs().values()) {
            if (isDeployed.test(graph.schema(), graph.key())) {
                continue;
            }
            String former = declared.graphs().getOrDefault(graph.key(), graph.key());
            if (isDeployed.test(graph.schema(), former)) {
                graphs.put(graph.key(), former);
                continue;
            }
            for (SchemaName old : declared.schemas().getOrDefault(graph.schema(), new TreeSet<>())) {
                Stream.of(graph.key(), former)
                        .filter(key -> isDeployed.test(old, key))
                        .findFirst()
                        .ifPresent(key -> {
                            recordMove(graph.schema(), old);
                            if (!key.equals(graph.key())) {
                                graphs.put(graph.key(), key);
                            }
                        });
            }
            deployed.getOrDefault(graph.schema(), Map.of()).forEach((key, tasks) -> checkTakeover(graph, key, tasks));
        }
    }

    /**
     * Detects an implicit rename: a new graph that takes over all tasks but the root from a graph that is no longer
     * declared.
     */
    private void checkTakeover(DesiredState.GraphSettings graph, String oldGraph, List<TaskStatus> tasks) {
        if (desiredState.graphs().containsKey(oldGraph)
                || desiredState.formerNames().graphs().containsValue(oldGraph)) {
            return;
        }
        Map<Boolean, List<TaskStatus>> stays = tasks.stream()
                .collect(Collectors.partitioningBy(
                        task -> desiredState.objects().containsKey(ObjectId.task(task.task()))));
        boolean takesSome = stays.getOrDefault(true, List.of()).stream()
                .flatMap(task -> Stream.ofNullable(desiredState.objects().get(ObjectId.task(task.task()))))
                .anyMatch(task -> task.graph().equals(graph.key()));
        if (takesSome
                && stays.getOrDefault(false, List.of()).stream()
                        .allMatch(task -> task.position() != TaskStatus.Position.CHILD)) {
            graphs.putIfAbsent(graph.key(), oldGraph);
        }
    }
}
