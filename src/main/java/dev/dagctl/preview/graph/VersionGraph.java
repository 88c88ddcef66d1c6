package dev.dagctl.preview.graph;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.GateTask;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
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

/** The steps of one side of a preview, and the order in which its graphs would run them. Objects are
 * identified by their {@linkplain PipelineVersion#key key}. */
public final class VersionGraph {
    private final PipelineVersion version;
    private final AccountObjects account;
    private final DependencyResolver resolver;
    private final SortedMap<ObjectReference, BuildStep> steps = new TreeMap<>();
    private final Map<ObjectReference, List<BuildStep>> writers = new HashMap<>();
    private final Map<ObjectReference, List<BuildStep>> readers = new HashMap<>();
    private final Map<ObjectReference, List<BuildStep>> sequenceUsers = new HashMap<>();
    private final Dag<ObjectReference> taskOrder;
    private final Map<ObjectReference, Integer> ranks = new HashMap<>();

    /**
     * Reads a version.
     *
     * @param nodes the nodes of the files, by task. What they declare shows what a skipped node affects, and nothing else
     */
    public VersionGraph(PipelineVersion version, AccountObjects account, Map<ObjectReference, Node> nodes) {
        this.version = version;
        this.account = account;
        this.resolver = new DependencyResolver(version, account);
        ParallelRequests.map(
                        version.specs().toList(),
                        spec -> sqlOf(spec).map(sql -> step(sql, nodes)).stream()
                                .toList())
                .forEach(found -> found.forEach(step -> steps.put(step.key(), step)));
        for (BuildStep step : steps.values()) {
            step.writes()
                    .forEach(table -> writers.computeIfAbsent(table, unused -> new ArrayList<>())
                            .add(step));
            step.reads()
                    .forEach(table -> readers.computeIfAbsent(table, unused -> new ArrayList<>())
                            .add(step));
            sequences(step)
                    .forEach(sequence -> sequenceUsers
                            .computeIfAbsent(sequence, unused -> new ArrayList<>())
                            .add(step));
        }
        this.taskOrder = readTaskOrder();
        rank().forEach(key -> ranks.put(key, ranks.size()));
    }

    private Optional<ObjectSql> sqlOf(ObjectSpec spec) {
        if (!spec.id().isTask()) {
            return Kinds.ofQueryBacked(spec.id()).map(unused -> ObjectSql.ofQuery(spec));
        }
        return GeneratedNames.isGenerated(spec.id())
                        || GateTask.isGate(spec)
                        || RefreshTask.tableOf(spec).isPresent()
                ? Optional.empty()
                : Optional.of(new ObjectSql(
                        spec,
                        RedirectableSql.ofBody(version.body(spec), spec.name().schema())));
    }

    private BuildStep step(ObjectSql source, Map<ObjectReference, Node> nodes) {
        ObjectSpec spec = source.object();
        ObjectReference key = keyOf(spec);
        TransitiveLineage lineage =
                TransitiveLineage.of(source.sql(), spec.name().schema(), resolver);
        Set<QualifiedName> reads = new TreeSet<>(lineage.reads());
        Set<QualifiedName> writes = new TreeSet<>(spec.id().isTask() ? lineage.writes() : Set.of());
        lineage.objects().forEach((name, dependency) -> {
            if (dependency instanceof Dependency.StreamChanges changes) {
                reads.add(name.name());
                reads.add(changes.source());
            }
        });
        Node node = nodes.get(key);
        if (node != null && lineage.opaque()) {
            reads.addAll(node.reads());
            writes.addAll(node.writes());
        }
        // A block may refresh a dynamic table, but the table's rows come from its own query.
        writes.removeIf(table ->
                version.table(table).filter(VersionGraph::isDynamicTable).isPresent());
        if (isDynamicTable(spec)) {
            writes.add(spec.name());
        }
        Optional<String> skipReason = skipReasonOf(spec).or(lineage::skipReason).or(() -> unusableTarget(lineage));
        return new BuildStep(key, source, lineage, keysOf(reads), keysOf(writes), skipReason);
    }

    private Optional<String> skipReasonOf(ObjectSpec spec) {
        if (version.isUnreadable(spec)) {
            return Optional.of("this role cannot read its deployed definition; compare with --base");
        }
        if (isDynamicTable(spec) && Kinds.query(spec).isEmpty()) {
            return Optional.of("its custom refresh continues from changes that only the table itself can read");
        }
        return isDynamicTable(spec) && spec.text(DynamicTableKind.FROZEN).isPresent()
                ? Optional.of("it has a frozen region, whose rows no query gives")
                : Optional.empty();
    }

    private Optional<String> unusableTarget(TransitiveLineage lineage) {
        Stream<String> hiding = lineage.temporaryTables().stream()
                .filter(table ->
                        version.table(table).isPresent() || account.table(table).isPresent())
                .map("its temporary table hides %s"::formatted);
        Stream<String> notTables = lineage.writes().stream()
                .filter(table -> version.table(table)
                        .map(declared -> !TableKind.isTable(declared.id()))
                        .orElseGet(() -> account.exists(table)
                                && account.plainTable(table).isEmpty()))
                .map("it writes to %s, which is not a plain table"::formatted);
        return Stream.concat(hiding, notTables).findFirst();
    }

    static boolean isDynamicTable(ObjectSpec spec) {
        return spec.id().type().equals(DynamicTableKind.TYPE);
    }

    private SortedSet<ObjectReference> keysOf(Set<QualifiedName> tables) {
        return SortedCollections.set(tables.stream().map(ObjectReference::table).map(version::key));
    }

    ObjectReference keyOf(ObjectSpec spec) {
        return version.key(PipelineVersion.referenceTo(spec.id()));
    }

    /** The edges between tasks, in which a dynamic table takes the place of the task that refreshes it. */
    private Dag<ObjectReference> readTaskOrder() {
        List<ObjectSpec> tasks =
                version.specs().filter(spec -> spec.id().isTask()).toList();
        Map<QualifiedName, ObjectReference> places = new HashMap<>();
        Set<ObjectReference> taken = new HashSet<>();
        for (ObjectSpec task : tasks) {
            Optional<ObjectReference> table =
                    RefreshTask.tableOf(task).map(ObjectReference::table).map(version::key);
            places.put(task.name(), table.filter(taken::add).orElse(keyOf(task)));
        }
        Map<ObjectReference, List<ObjectReference>> parents = new HashMap<>();
        steps.keySet().forEach(key -> parents.put(key, List.of()));
        for (ObjectSpec task : tasks) {
            Stream<QualifiedName> before = task.edges().finalizes() == null
                    ? task.edges().after().stream()
                    : tasks.stream()
                            .filter(other -> other.edges().finalizes() == null
                                    && other.graph().equals(task.graph())
                                    && other.name().schema().equals(task.name().schema()))
                            .map(ObjectSpec::name);
            parents.put(
                    places.get(task.name()),
                    before.flatMap(name -> Stream.ofNullable(places.get(name))).toList());
        }
        return Dag.of(parents.keySet(), key -> parents.getOrDefault(key, List.of()));
    }

    /** Follows the edges between tasks. Where they leave the order open, a writer comes before its readers. */
    private List<ObjectReference> rank() {
        Dag<ObjectReference> withData = Dag.of(taskOrder.order(), key -> {
            Set<ObjectReference> parents = new TreeSet<>(taskOrder.parents(key));
            step(key).stream()
                    .flatMap(step -> step.reads().stream())
                    .flatMap(table -> writers(table).stream())
                    .map(BuildStep::key)
                    .filter(writer -> !writer.equals(key) && !parents.contains(writer))
                    .filter(writer -> !after(key).contains(writer))
                    .forEach(parents::add);
            return parents;
        });
        Map<ObjectReference, Integer> preferred = new HashMap<>();
        withData.order().forEach(key -> preferred.put(key, preferred.size()));
        return taskOrder.order(Comparator.comparing(key -> preferred.getOrDefault(key, 0)));
    }

    public PipelineVersion version() {
        return version;
    }

    public DependencyResolver resolver() {
        return resolver;
    }

    /** Returns a plain table as this version declares it, or else as the account has it. */
    public Optional<ObjectSpec> plainTable(QualifiedName ownName) {
        return version.table(ownName)
                .or(() -> account.plainTable(ownName))
                .filter(table -> TableKind.isTable(table.id()));
    }

    public Collection<BuildStep> steps() {
        return steps.values();
    }

    public Optional<BuildStep> step(ObjectReference key) {
        return Optional.ofNullable(steps.get(key));
    }

    public List<BuildStep> writers(ObjectReference table) {
        return writers.getOrDefault(table, List.of());
    }

    public List<BuildStep> readers(ObjectReference table) {
        return readers.getOrDefault(table, List.of());
    }

    /** Whether a dynamic table that is deployed reads this table or view directly. */
    public boolean isReadByDeployedTable(QualifiedName name) {
        return readers(version.key(ObjectReference.table(name))).stream()
                .flatMap(reader -> account.table(reader.key().name()).stream())
                .map(ObservedObject::spec)
                .anyMatch(deployed -> isDynamicTable(deployed)
                        && Kinds.query(deployed).isPresent()
                        && SqlBodies.lineage(deployed).readNames().contains(name));
    }

    /** Returns what its graph runs only after this step. */
    public SortedSet<ObjectReference> after(ObjectReference step) {
        return taskOrder.descendants(step);
    }

    public boolean runsBefore(ObjectReference one, ObjectReference other) {
        return ranks.getOrDefault(one, 0) < ranks.getOrDefault(other, 0);
    }

    /** Returns the steps that take values from a sequence that this one does too. */
    Stream<BuildStep> sharingSequence(BuildStep step) {
        return sequences(step).flatMap(sequence -> sequenceUsers.getOrDefault(sequence, List.of()).stream());
    }

    /** Returns the sequences that a node names, or that the defaults of the tables that it writes do. */
    private Stream<ObjectReference> sequences(BuildStep step) {
        Stream<ObjectReference> inDefaults = step.lineage().writes().stream()
                .flatMap(table -> plainTable(table).stream())
                .flatMap(table -> SqlBodies.lineage(table).references().stream());
        return Stream.concat(step.lineage().objects().keySet().stream(), inDefaults)
                .filter(name -> step.isTask() && name.namespace().equals(ObjectReference.Namespace.SEQUENCE));
    }

    /** Returns the other steps whose order matters to this one, because one of the two writes a table that both use. */
    Stream<BuildStep> conflicts(BuildStep step) {
        return Stream.concat(
                        Stream.concat(step.reads().stream(), step.writes().stream())
                                .flatMap(table -> writers(table).stream()),
                        step.writes().stream().flatMap(table -> readers(table).stream()))
                .filter(other -> !other.key().equals(step.key()) && !other.isView());
    }
}
