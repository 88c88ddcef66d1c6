package dev.dagctl.preview.graph;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out which objects a change affects, and which steps must run to show it. Objects are identified by their
 * {@linkplain PipelineVersion#key key}. */
public final class ImpactAnalysis {
    private final VersionGraph base;
    private final VersionGraph files;
    private final AccountObjects account;
    private final SortedSet<ObjectReference> changed;

    /** For each object, those that can differ if it does. */
    private final Map<ObjectReference, Set<ObjectReference>> users = new HashMap<>();

    /** For each table or view, the users that can differ even if it ends up with the same rows on both sides. */
    private final Map<ObjectReference, Set<ObjectReference>> usersIfIdentical = new HashMap<>();

    /** For each step, the opaque steps that its graph runs earlier, and that may therefore write its inputs. */
    private final Map<ObjectReference, Set<ObjectReference>> opaqueBefore = new HashMap<>();

    public ImpactAnalysis(VersionGraph base, VersionGraph files, AccountObjects account) {
        this.base = base;
        this.files = files;
        this.account = account;
        this.changed = ChangedObjects.between(base, files);
        for (VersionGraph side : sides()) {
            side.steps().forEach(step -> addEdges(side, step));
            if (side.steps().stream().anyMatch(BuildStep::isOpaque)) {
                side.steps().forEach(step -> addOpaqueEdges(side, step));
            }
            side.steps().forEach(step -> addEarlyReads(side, step));
        }
        // A comparison does not see collations, and a column passes its own on to every table downstream.
        if (affected(Set.of()).stream()
                .flatMap(this::versions)
                .anyMatch(step -> step.lineage().setsCollation())) {
            usersIfIdentical.putAll(users);
        }
    }

    public List<VersionGraph> sides() {
        return List.of(base, files);
    }

    private void addEdges(VersionGraph side, BuildStep step) {
        addUses(side, step.source().sql(), step.key(), step.lineage());
        step.writes().forEach(table -> addEdge(step.key(), table));
        if (step.isOpaque()) {
            step.reads().forEach(table -> addEdge(table, step.key()));
        }
        step.lineage().objects().forEach((name, dependency) -> {
            ObjectReference key = keyOf(side, name, dependency);
            if (dependency instanceof Dependency.ViewOrRoutine code) {
                code.definitions().forEach(definition -> addUses(side, definition.sql(), key, step.lineage()));
            } else if (dependency instanceof Dependency.StreamChanges changes) {
                ObjectReference source = side.version().key(ObjectReference.table(changes.source()));
                addEdge(source, key);
                // Two tables can end up identical through different changes.
                side.writers(source).stream().filter(BuildStep::isTask).forEach(writer -> addEdge(writer.key(), key));
            }
        });
        step.lineage().objects().keySet().stream()
                .filter(name -> name.namespace().equals(ObjectReference.Namespace.STAGE))
                .forEach(stage -> loadingObjects(stage).forEach(format -> addEdge(format, stage)));
        for (QualifiedName table : step.lineage().writes()) {
            side.version().table(table).stream()
                    .flatMap(declared -> SqlBodies.lineage(declared).references().stream())
                    .forEach(usedByDefault -> addEdge(side.version().key(usedByDefault), step.key()));
        }
    }

    private void addUses(VersionGraph side, RedirectableSql sql, ObjectReference user, TransitiveLineage lineage) {
        side.resolver().of(sql).forEach((name, dependency) -> {
            boolean isOnlyWritten = name.namespace().equals(ObjectReference.Namespace.TABLE)
                    && sql.lineage().writtenNames().contains(name.name())
                    && !sql.lineage().readNames().contains(name.name());
            if (lineage.objects().containsKey(name) && !isOnlyWritten) {
                addEdge(keyOf(side, name, dependency), user);
            }
        });
    }

    private static ObjectReference keyOf(VersionGraph side, ObjectReference name, Dependency dependency) {
        return side.version()
                .key(
                        dependency instanceof Dependency.ViewOrRoutine code
                                ? new ObjectReference(name.namespace(), code.name())
                                : name);
    }

    private void addOpaqueEdges(VersionGraph side, BuildStep step) {
        side.after(step.key()).stream().flatMap(key -> side.step(key).stream()).forEach(later -> {
            if (step.isOpaque()) {
                addEdge(step.key(), later.key());
                opaqueBefore
                        .computeIfAbsent(later.key(), unused -> new TreeSet<>())
                        .add(step.key());
            }
            if (later.isOpaque()) {
                step.writes().forEach(table -> addEdge(table, later.key()));
            }
        });
    }

    /** Tables are compared at the end, which says nothing of what a step read before the last write, as in a staging table. */
    private void addEarlyReads(VersionGraph side, BuildStep reader) {
        for (ObjectReference input : reader.reads()) {
            boolean isWrittenLater = Stream.concat(
                            Stream.of(input),
                            side.step(input).filter(BuildStep::isView).stream().flatMap(view -> view.reads().stream()))
                    .flatMap(table -> side.writers(table).stream())
                    .anyMatch(writer -> !side.runsBefore(writer.key(), reader.key()));
            if (isWrittenLater && !reader.isView()) {
                usersIfIdentical
                        .computeIfAbsent(input, unused -> new TreeSet<>())
                        .add(reader.key());
            }
        }
    }

    private void addEdge(ObjectReference used, ObjectReference user) {
        users.computeIfAbsent(used, unused -> new TreeSet<>()).add(user);
    }

    public Set<ObjectReference> opaqueBefore(ObjectReference step) {
        return opaqueBefore.getOrDefault(step, Set.of());
    }

    /** Returns all that may differ between the sides, given the tables that were found not to. */
    public SortedSet<ObjectReference> affected(Set<ObjectReference> identical) {
        return SortedCollections.reachable(
                changed,
                key -> (identical.contains(key) ? usersIfIdentical : users).getOrDefault(key, Set.of()).stream());
    }

    /** Returns the steps that must run for these objects to have their rows, including the steps among them. */
    public SortedSet<ObjectReference> stepsFor(Set<ObjectReference> wanted) {
        SortedSet<ObjectReference> needed = SortedCollections.reachable(
                wanted,
                key -> Stream.concat(
                        sides().stream()
                                .flatMap(side -> Stream.concat(
                                        side.writers(key).stream().map(BuildStep::key),
                                        side.step(key).stream().flatMap(step -> tablesToBuild(side, step)))),
                        replacedInputs(key)));
        return SortedCollections.set(
                needed.stream().filter(key -> versions(key).findAny().isPresent()));
    }

    /** Returns the nodes upstream of these steps that consume a stream, and are not among the steps. */
    public List<ObjectReference> streamConsumersBefore(Set<ObjectReference> steps) {
        return SortedCollections.reachable(
                        steps,
                        key -> Stream.concat(
                                files.step(key).stream().flatMap(step -> step.reads().stream()),
                                files.writers(key).stream().map(BuildStep::key)))
                .stream()
                .filter(key -> !steps.contains(key))
                .flatMap(key -> files.step(key).stream())
                .filter(step ->
                        step.isTask() && !step.lineage().consumedStreams().isEmpty())
                .map(BuildStep::key)
                .toList();
    }

    /** A table has its rows only after all its writers have run, and a clone of an input does not always do. */
    private Stream<ObjectReference> tablesToBuild(VersionGraph side, BuildStep step) {
        return Stream.concat(
                step.writes().stream(),
                step.reads().stream()
                        .filter(table -> !side.writers(table).isEmpty())
                        .filter(table -> !isDeployed(side, table) || isStagingTable(side, step, table)));
    }

    private boolean isDeployed(VersionGraph side, ObjectReference table) {
        QualifiedName name = side.version().ownName(table).name();
        Optional<ObjectSpec> dynamic = side.version().table(name).filter(VersionGraph::isDynamicTable);
        if (dynamic.isEmpty() || side.version().isUnreadable(dynamic.get())) {
            return account.exists(name);
        }
        // With --base, what is deployed can be a third version.
        return account.table(name)
                .map(found -> found.dataTimestamp().isPresent()
                        && (!found.readable() || query(found.spec()).equals(query(dynamic.get()))))
                .orElseGet(() -> account.exists(name));
    }

    private static Optional<String> query(ObjectSpec table) {
        return Kinds.query(table).map(UserSql::normalized);
    }

    /** Whether the graph fills the table before this step and writes to it again afterwards, perhaps to empty it. */
    private static boolean isStagingTable(VersionGraph side, BuildStep reader, ObjectReference table) {
        List<ObjectReference> writers =
                side.writers(table).stream().map(BuildStep::key).toList();
        return writers.size() > 1
                && writers.stream().anyMatch(writer -> side.after(writer).contains(reader.key()))
                && writers.stream().anyMatch(side.after(reader.key())::contains);
    }

    /**
     * If the new version reads a dynamic table's source in place of the table, or the other way round, rows that arrived
     * since the last refresh would show as a difference. So the dynamic tables in between are built too.
     */
    private Stream<ObjectReference> replacedInputs(ObjectReference key) {
        Set<ObjectReference> before =
                base.step(key).<Set<ObjectReference>>map(BuildStep::reads).orElse(Set.of());
        Set<ObjectReference> now =
                files.step(key).<Set<ObjectReference>>map(BuildStep::reads).orElse(Set.of());
        if (now.containsAll(before)) {
            return Stream.of();
        }
        Set<ObjectReference> shared = new TreeSet<>(
                upstream(before.stream().filter(table -> !now.contains(table)).toList()));
        shared.retainAll(upstream(now));
        return upstream(Stream.concat(before.stream(), now.stream()).toList()).stream()
                .filter(table -> inputsOf(table).findAny().isPresent()
                        && upstream(inputsOf(table).toList()).stream().anyMatch(shared::contains));
    }

    private SortedSet<ObjectReference> upstream(Collection<ObjectReference> tables) {
        return SortedCollections.reachable(tables, this::inputsOf);
    }

    private Stream<ObjectReference> inputsOf(ObjectReference table) {
        return versions(table).filter(step -> !step.isView()).flatMap(step -> step.reads().stream());
    }

    public Stream<BuildStep> versions(ObjectReference step) {
        return sides().stream().flatMap(side -> side.step(step).stream());
    }

    /** Whether the preview compares this object if it is affected: the project's tables and views, and what nodes write. */
    public boolean isCompared(ObjectReference key) {
        return key.namespace().equals(ObjectReference.Namespace.TABLE)
                && (versions(key).findAny().isPresent() || isPlainTable(key));
    }

    /** Whether a node writes to it, or a version declares it as a plain table. */
    public boolean isPlainTable(ObjectReference key) {
        return sides().stream()
                .anyMatch(side -> side.writers(key).stream().anyMatch(BuildStep::isTask)
                        || side.version().declared(side.version().ownName(key)).stream()
                                .anyMatch(spec -> TableKind.isTable(spec.id())));
    }

    /** Returns why a step can run on neither side. */
    public Optional<String> skipReason(ObjectReference key) {
        boolean parametersChange = versions(key)
                        .map(step ->
                                ChangedObjects.sessionParameters(step.source().object()))
                        .distinct()
                        .count()
                > 1;
        return files.step(key)
                .flatMap(BuildStep::skipReason)
                .or(() -> base.step(key)
                        .flatMap(BuildStep::skipReason)
                        .map(reason -> reason.startsWith("it") ? "in the base version " + reason : reason))
                .or(() -> Optional.of("its session parameters change, and a preview cannot set them")
                        .filter(unused -> parametersChange))
                .or(() -> sides().stream()
                        .flatMap(side -> side.step(key).stream().flatMap(step -> consumedEarlier(side, step)))
                        .findFirst());
    }

    private static Stream<String> consumedEarlier(VersionGraph side, BuildStep step) {
        return step.lineage().reads().stream()
                .filter(name ->
                        step.lineage().objects().get(ObjectReference.table(name)) instanceof Dependency.StreamChanges)
                .filter(stream -> side.readers(side.version().key(ObjectReference.table(stream))).stream()
                        .anyMatch(other -> other.lineage().consumedStreams().contains(stream)
                                && side.after(other.key()).contains(step.key())))
                .map("it reads the stream %s, which an earlier node consumes"::formatted);
    }

    public boolean setsSessionParameters(BuildStep step) {
        return !ChangedObjects.sessionParameters(step.source().object()).isEmpty();
    }

    /** Returns the pipes that change, or whose stage or file format does. */
    public List<ObjectReference> changedPipes() {
        return files.version()
                .specs()
                .filter(spec -> Kinds.ofLoadsFiles(spec.id()).isPresent())
                .map(files::keyOf)
                .filter(pipe -> SortedCollections.reachable(List.of(pipe), this::loadingObjects).stream()
                        .anyMatch(changed::contains))
                .toList();
    }

    private Stream<ObjectReference> loadingObjects(ObjectReference user) {
        return files.version().declared(user).stream()
                .flatMap(spec -> Kinds.dependencies(spec.id()).references(spec).stream())
                .filter(used -> !used.namespace().equals(ObjectReference.Namespace.TABLE));
    }

    /** Returns the tasks whose condition changes. A preview runs a node as if its condition held. */
    public List<ObjectReference> changedConditions() {
        return ChangedObjects.differingIn(
                base, files, spec -> Optional.ofNullable(spec.properties().get(TaskKind.WHEN)));
    }

    /** Returns the objects that gain or lose a declared policy. A preview attaches none, and detaches none. */
    public List<ObjectReference> changedPolicies() {
        return ChangedObjects.differingIn(
                base,
                files,
                spec -> Governance.managed(spec).stream()
                        .filter(PolicyOrTag::isPolicy)
                        .collect(Collectors.toSet()));
    }
}
