package dev.dagctl.plan;

import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds the tables that must move because a {@code table_schema} was added, changed or removed. The files do not say
 * where such a table was, so it is looked for in its graph's schema, and wherever that schema's journal lists it.
 */
public final class TableMoves {
    private final DesiredState desired;
    private final AccountSnapshot account;
    private final SortedSet<SchemaName> leaving;

    /** The snapshot must include the schemas that {@code moved_from} names. */
    public TableMoves(DesiredState desired, AccountSnapshot account) {
        this.desired = desired;
        this.account = account;
        this.leaving =
                desired.formerNames().schemas().isEmpty() ? new TreeSet<>() : Planner.schemasToLeave(desired, account);
    }

    /** Returns the desired state with every schema in which the journals list a table, unless it is known to be gone. */
    public DesiredState withListedSchemas() {
        return desired.withTableSchemas(Stream.concat(desired.fileSchemas().stream(), leaving.stream())
                .flatMap(schema -> account.head(schema).crossSchemaTables().tables())
                .map(table -> table.name().schema())
                .filter(schema -> !account.missingSchemas().contains(schema))
                .toList());
    }

    /** Also adds each table's present place to its former names. The snapshot must include the listed schemas. */
    public DesiredState withMoves() {
        FormerNames declared = desired.formerNames();
        SortedMap<ObjectId, List<ObjectId>> objects = new TreeMap<>(declared.objects());
        Set<ObjectId> taken = new HashSet<>();
        declared.objects().values().forEach(taken::addAll);
        for (ObjectSpec table : desired.objects().values()) {
            if (!table.id().isTask() && !table.graph().isEmpty()) {
                earlierLocations(table)
                        .filter(taken::add)
                        .findFirst()
                        .ifPresent(old -> objects.put(
                                table.id(),
                                Stream.concat(objects.getOrDefault(table.id(), List.of()).stream(), Stream.of(old))
                                        .toList()));
            }
        }
        return withListedSchemas()
                .with(new FormerNames(objects, declared.graphs(), declared.schemas(), declared.columns()));
    }

    private Stream<ObjectId> earlierLocations(ObjectSpec table) {
        SchemaName home = desired.graphSchemaOf(table);
        List<SchemaName> homes = Stream.concat(
                        Stream.of(home),
                        desired.formerNames().schemas().getOrDefault(home, new TreeSet<>()).stream()
                                .filter(leaving::contains))
                .toList();
        return withFormerIds(table.id())
                .map(id -> id.name().name())
                .distinct()
                .flatMap(name -> homes.stream()
                        .flatMap(schema -> locations(schema, table.id().type(), name)
                                .filter(old ->
                                        !old.name().schema().equals(table.name().schema())
                                                && !desired.objects().containsKey(old))
                                .flatMap(old -> account.spec(old).stream())
                                .filter(old ->
                                        old.belongsTo(desired.project()) && isEarlierVersion(old, table, schema))))
                .map(ObjectSpec::id);
    }

    private Stream<ObjectId> locations(SchemaName home, ObjectType type, Identifier name) {
        return Stream.concat(account.head(home).crossSchemaTables().bySchema().keySet().stream(), Stream.of(home))
                .map(schema -> new ObjectId(type, schema.object(name)))
                .filter(id -> id.name().schema().equals(home)
                        || account.head(home).crossSchemaTables().contains(id));
    }

    /** A table of the same name may belong to a graph whose file is not being deployed, or to another environment. */
    private boolean isEarlierVersion(ObjectSpec old, ObjectSpec table, SchemaName home) {
        // Only the table's own name is compared, because the tasks of a clone still name the original.
        List<ObjectSpec> refreshers = account.specs()
                .filter(task ->
                        task.name().schema().equals(home) && task.graph().equals(old.graph()))
                .filter(task -> RefreshTask.tableOf(task)
                        .filter(name -> name.name().equals(old.name().name()))
                        .isPresent())
                .toList();
        if (old.graph().equals(table.graph())
                || old.graph().equals(desired.formerNames().graphs().get(table.graph()))) {
            // An unfinished release may have dropped the task.
            return !refreshers.isEmpty()
                    || account.head(home).crossSchemaTables().contains(old.id())
                    || account.head(home).open().isPresent();
        }
        // The node is also changing its graph, and takes its task along.
        return account.openDataChanges().renames().formerId(table.id()).equals(old.id())
                || refreshers.stream()
                        .flatMap(task -> desired.declarationOf(task.id()).stream())
                        .anyMatch(task -> RefreshTask.tableOf(task).equals(Optional.of(table.name())));
    }

    private Stream<ObjectId> withFormerIds(ObjectId id) {
        return Stream.concat(Stream.of(id), desired.formerNames().objects().getOrDefault(id, List.of()).stream());
    }
}
