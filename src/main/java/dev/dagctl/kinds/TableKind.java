package dev.dagctl.kinds;

import static dev.dagctl.kinds.property.Property.Trait.ALTERABLE;
import static dev.dagctl.kinds.property.Property.Trait.CLAUSE;
import static dev.dagctl.kinds.property.Property.Trait.DERIVED;
import static dev.dagctl.kinds.property.Property.Trait.KEPT_IF_OMITTED;
import static dev.dagctl.kinds.property.Property.Trait.PRESERVED;
import static dev.dagctl.kinds.property.Property.Trait.REQUIRED;

import dev.dagctl.kinds.property.ParenthesizedListFormat;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The kind for plain tables. A table is never replaced: {@link TableDiff} changes it with ALTERs, or refuses. */
public final class TableKind
        implements DataKind,
                HasColumns,
                HoldsData,
                StoresRows,
                HasDependencies,
                HasDetails,
                HasRules,
                HasSchemaDetails,
                Renamable {
    public static final ObjectType TYPE = new ObjectType("TABLE");
    public static final String TRANSIENT = "transient";
    public static final String CLUSTER_BY = "cluster_by";
    public static final String RETENTION = "retention";
    public static final String SCHEMA_EVOLUTION = "schema_evolution";
    private static final String HAS_ROWS = "has_rows";

    /** SHOW TABLES also lists tables that take other DDL. One of these columns is true for each. */
    private static final List<String> OTHER_KINDS =
            List.of("is_dynamic", "is_external", "is_event", "is_hybrid", "is_iceberg", "is_interactive");

    // spotless:off
    private static final List<Property> PROPERTIES = List.of(
            Property.of(TRANSIENT,            "TRANSIENT",                   "",                        ChangeTracking.FORMAT,               CLAUSE, KEPT_IF_OMITTED),
            Property.of(TableColumns.KEY,     "",                            "",                        TableColumns.FORMAT,                 CLAUSE, REQUIRED),
            TableKeys.PRIMARY.property(),
            TableKeys.UNIQUE.property(),
            Property.of(CLUSTER_BY,           "CLUSTER BY",                  "cluster_by",              ParenthesizedListFormat.EXPRESSIONS, CLAUSE),
            Property.of(SCHEMA_EVOLUTION,     "ENABLE_SCHEMA_EVOLUTION",     "enable_schema_evolution", ValueFormats.FLAG,                   ALTERABLE),
            Property.of(RETENTION,            "DATA_RETENTION_TIME_IN_DAYS", "retention_time",          ValueFormats.count(90),              ALTERABLE, KEPT_IF_OMITTED),
            Property.of(ChangeTracking.KEY,   "CHANGE_TRACKING",             "",                        ChangeTracking.FORMAT,               ALTERABLE, KEPT_IF_OMITTED),
            Property.of(Property.COMMENT,     "COMMENT",                     "comment",                 ValueFormats.TEXT,                   ALTERABLE),
            Governance.PROPERTY,
            Governance.MANAGED,
            Property.of(TableColumns.RENAMES, "",                            "",                        ValueFormats.TEXT,                   DERIVED, KEPT_IF_OMITTED),
            Property.of(HAS_ROWS,             "",                            "",                        ValueFormats.FLAG,                   DERIVED, PRESERVED));
    // spotless:on

    TableKind() {}

    public static boolean isTable(ObjectId id) {
        return id.type().equals(TYPE);
    }

    /** Whether an observed table had rows when it was listed. */
    public static boolean hasRows(ObjectSpec observed) {
        return observed.text(HAS_ROWS).isPresent();
    }

    public static boolean isTransient(ObjectSpec table) {
        return table.text(TRANSIENT).filter("TRUE"::equals).isPresent();
    }

    @Override
    public ObjectType type() {
        return TYPE;
    }

    @Override
    public ObjectReference.Namespace namespace() {
        return ObjectReference.Namespace.TABLE;
    }

    @Override
    public List<Property> properties() {
        return PROPERTIES;
    }

    @Override
    public List<String> privileges() {
        return List.of("DELETE", "EVOLVE SCHEMA", "INSERT", "REFERENCES", "SELECT", "TRUNCATE", "UPDATE");
    }

    @Override
    public TagAndPolicyDomains governance() {
        return new TagAndPolicyDomains("TABLE", "TABLE");
    }

    @Override
    public ShowListing listing() {
        return ShowListing.of(type(), "created_on", "owner", "kind").filtered(TableKind::isPlainTable);
    }

    private static boolean isPlainTable(Row row) {
        return (!row.text("name").startsWith("DAGCTL_") || GraphSignal.isSignalName(row.qualifiedName()))
                && !row.text("kind").equals("TEMPORARY")
                && OTHER_KINDS.stream().noneMatch(column -> row.text(column).matches("(?i)y|true"));
    }

    @Override
    public ObservedObject read(Row row) {
        ObjectSpec table = ShowRowReader.with(
                ShowRowReader.read(this, row, TaskEdges.NONE),
                Map.of(
                        TRANSIENT,
                        String.valueOf(row.text("kind").equals("TRANSIENT")),
                        ChangeTracking.KEY,
                        String.valueOf(row.text(ChangeTracking.KEY).equalsIgnoreCase("ON")),
                        HAS_ROWS,
                        String.valueOf(row.number("rows") > 0)));
        return new ObservedObject(table, row.text("owner"), true, null);
    }

    @Override
    public List<ObservedObject> withSchemaDetails(
            SchemaName schema, List<ObservedObject> listed, Function<Sql, List<Row>> show) {
        return listed.isEmpty() ? listed : new TableReader(schema, listed, show).read();
    }

    @Override
    public Set<String> keysStoredInComment(ObjectSpec table) {
        return Set.of(Governance.MANAGED_KEY);
    }

    /** Puts the columns in the order that they will have: the existing ones as they are, and then the new ones. */
    @Override
    public ObjectSpec keepEquivalentValues(ObjectSpec observed, ObjectSpec desired) {
        Map<Identifier, TableColumn> declared = new LinkedHashMap<>();
        TableColumns.of(desired).forEach(column -> declared.put(column.name(), column));
        List<TableColumn> columns = new ArrayList<>();
        for (TableColumn existing : TableColumns.afterRenames(observed, desired)) {
            TableColumn column = declared.remove(existing.name());
            if (column != null) {
                columns.add(keepEquivalent(existing, column, observed, desired));
            } else if (desired.text(SCHEMA_EVOLUTION).isPresent()) {
                columns.add(existing);
            }
        }
        columns.addAll(declared.values());
        return Governance.keepingUndeclaredColumns(
                observed,
                desired,
                TableColumns.with(
                        desired.withoutProperties(key -> observed.text(key).isEmpty() && meansAbsent(key, desired)),
                        columns));
    }

    /** SHOW reports neither false as a value, nor the rows that a table had when a rollback recorded it. */
    private boolean meansAbsent(String key, ObjectSpec desired) {
        return key.equals(HAS_ROWS)
                || property(key)
                        .format()
                        .isUnset(Objects.requireNonNull(desired.properties().get(key)));
    }

    /** A schema can give its columns a default collation, and a primary key that was added later allows NULL. */
    private static TableColumn keepEquivalent(
            TableColumn existing, TableColumn declared, ObjectSpec observed, ObjectSpec desired) {
        boolean staysInKey = Stream.of(observed, desired)
                .allMatch(table -> TableKeys.PRIMARY.of(table).stream().anyMatch(key -> key.contains(declared.name())));
        return declared.withCollation(declared.collation().isEmpty() ? existing.collation() : declared.collation())
                .withNotNull(staysInKey ? existing.notNull() && declared.notNull() : declared.notNull());
    }

    @Override
    public Sql create(ObjectSpec table) {
        Stream<Sql> keys = Stream.of(TableKeys.values())
                .flatMap(kind -> kind.of(table).stream().map(kind::constraint));
        List<Sql> items = Stream.concat(TableColumns.of(table).stream().map(column -> column.sqlIn(table)), keys)
                .toList();
        return DdlClauses.lines(
                Sql.of(
                        isTransient(table) ? "CREATE TRANSIENT %s (\n  %s\n)" : "CREATE %s (\n  %s\n)",
                        table.id().sql(),
                        Sql.join(",\n  ", items)),
                Stream.concat(
                                DdlClauses.of(
                                        table,
                                        property -> property.is(ALTERABLE)
                                                || property.key().equals(CLUSTER_BY))
                                        .stream(),
                                Stream.of(GovernanceDdl.objectClauses(table)))
                        .toList());
    }

    @Override
    public ObjectDiff diff(ObjectSpec observed, ObjectSpec desired) {
        return observed.matches(desired) ? new ObjectDiff.Unchanged() : new TableDiff(observed, desired).diff();
    }

    @Override
    public Optional<UserSql> columnQuery(ObjectSpec table) {
        List<TypedColumn> columns =
                TableColumns.of(table).stream().map(TableColumn::typed).toList();
        return columns.isEmpty()
                        || !columns.stream().allMatch(column -> column.type().isKnown())
                ? Optional.empty()
                : Optional.of(new UserSql(TypedColumn.rowOfNulls(columns).toString()));
    }

    @Override
    public List<Finding> validate(ObjectSpec table, ObjectIndex index) {
        List<Finding> problems = new ArrayList<>();
        ChangeTracking.firstDependent(table, index)
                .ifPresent(reader -> problems.add(Finding.propertyError(
                        "conflict",
                        ChangeTracking.KEY,
                        "%s needs change tracking on this table".formatted(reader),
                        "remove the key")));
        if (isTransient(table)
                && table.text(RETENTION).filter(days -> !days.matches("[01]")).isPresent()) {
            problems.add(Finding.propertyError(
                    "conflict", RETENTION, "a transient table has a retention of at most 1 day", "write 0 or 1"));
        }
        return problems;
    }

    /** The sequences and functions that its defaults use. */
    @Override
    public Lineage lineage(ObjectSpec table) {
        List<Lineage.Call> calls = TableColumns.of(table).stream()
                .flatMap(column -> column.defaultValue().stream())
                .flatMap(
                        value -> Lineage.ofExpression(value.text(), table.name().schema()).calls().stream())
                .toList();
        return new Lineage(List.of(), List.of(), calls, true);
    }

    @Override
    public boolean isEvaluatedOnUse() {
        return false;
    }

    @Override
    public boolean canBeCloned(ObservedObject table) {
        return true;
    }

    @Override
    public boolean needsTransientClone(ObjectSpec table) {
        return isTransient(table);
    }

    @Override
    public boolean isRecomputable(ObjectSpec table) {
        return false;
    }

    @Override
    public boolean loadsWhenCreated(ObjectSpec table) {
        return false;
    }
}
