package dev.dagctl.kinds;

import static dev.dagctl.kinds.property.Property.Trait.ALTERABLE;
import static dev.dagctl.kinds.property.Property.Trait.AT_CREATION;
import static dev.dagctl.kinds.property.Property.Trait.CLAUSE;
import static dev.dagctl.kinds.property.Property.Trait.KEPT_IF_OMITTED;
import static dev.dagctl.kinds.property.Property.Trait.NEEDS_REBUILD;
import static dev.dagctl.kinds.property.Property.Trait.ON_NODE;
import static dev.dagctl.kinds.property.Property.Trait.PARAMETER;
import static dev.dagctl.kinds.property.Property.Trait.PRESERVED;
import static dev.dagctl.kinds.property.Property.Trait.REQUIRED;
import static dev.dagctl.kinds.property.Property.Trait.SEPARATE_ALTER;
import static dev.dagctl.kinds.property.Property.Trait.UNSET_BY_UNDO;

import dev.dagctl.kinds.property.LogLevelFormat;
import dev.dagctl.kinds.property.ParenthesizedListFormat;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.SecondaryRolesFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The kind for dynamic tables. A table with no target lag has its scheduler disabled, and only its node's task
 * refreshes it.
 */
public final class DynamicTableKind
        implements DataKind,
                QueryBacked,
                HoldsData,
                StoresRows,
                HasDependencies,
                HasDetails,
                HasRules,
                Replaceable,
                Renamable {
    public static final ObjectType TYPE = new ObjectType("DYNAMIC TABLE");

    public static final String QUERY = "query";
    public static final String WAREHOUSE = "warehouse";
    public static final String INITIALIZATION_WAREHOUSE = "initialization_warehouse";
    public static final String RETENTION = "retention";
    public static final String ICEBERG = "ICEBERG storage";

    /** The name by which a custom refresh refers to its own table. */
    public static final Identifier SELF = new Identifier("SELF");

    static final String CUSTOM = "CUSTOM_INCREMENTAL";

    public static final String COLUMNS = "columns";
    static final String TRANSIENT = "transient";
    public static final String LAG = "target_lag";
    static final String REFRESH_MODE = "refresh_mode";
    public static final String INITIALIZE = "initialize";
    private static final String CLUSTER_BY = "cluster_by";
    public static final String FROZEN = "frozen_where";
    static final String ROW_TIMESTAMP = "row_timestamp";
    static final String SECONDARY_ROLES = "secondary_roles";

    // spotless:off
    private static final List<Property> PROPERTIES = List.of(
        Property.of(TRANSIENT,        "TRANSIENT",    "",           ValueFormats.FLAG,                                              ON_NODE, CLAUSE, NEEDS_REBUILD),
        Property.of(COLUMNS,          "COLUMNS",      "",           ParenthesizedListFormat.COLUMNS,                                   ON_NODE),
        Property.of(LAG,              "TARGET_LAG",   "target_lag", ValueFormats.LAG,                                               REQUIRED, ALTERABLE),
        Property.of(WAREHOUSE,        "WAREHOUSE",    "warehouse",  ValueFormats.NAME,                                              ON_NODE, REQUIRED, ALTERABLE),
        Property.of(INITIALIZATION_WAREHOUSE, "INITIALIZATION_WAREHOUSE", "initialization_warehouse", ValueFormats.NAME,          ON_NODE, KEPT_IF_OMITTED, UNSET_BY_UNDO, ALTERABLE),
        Property.of(REFRESH_MODE,     "REFRESH_MODE", "",           ValueFormats.choice("auto", "full", "incremental", "adaptive", "custom_incremental"), ON_NODE),
        Property.of(INITIALIZE,       "INITIALIZE",   "",           ValueFormats.choice("on_create", "on_schedule"),                ON_NODE, AT_CREATION),
        Property.of(CLUSTER_BY,       "CLUSTER BY",   "cluster_by", ParenthesizedListFormat.EXPRESSIONS,                               ON_NODE, CLAUSE),
        Property.of(RETENTION,        "DATA_RETENTION_TIME_IN_DAYS",     "", ValueFormats.count(90),                              ON_NODE, KEPT_IF_OMITTED, UNSET_BY_UNDO, ALTERABLE, PARAMETER),
        Property.of("data_extension", "MAX_DATA_EXTENSION_TIME_IN_DAYS", "", ValueFormats.SCALAR,                                   PRESERVED, PARAMETER),
        Property.of("log_level",      "LOG_LEVEL",    "",           LogLevelFormat.FORMAT,                                    ON_NODE, KEPT_IF_OMITTED, UNSET_BY_UNDO, ALTERABLE, PARAMETER, SEPARATE_ALTER),
        Property.of(Property.COMMENT, "COMMENT",      "comment",    ValueFormats.TEXT,                                              ON_NODE, ALTERABLE),
        Property.of(FROZEN,           "FROZEN WHERE", "",           ParenthesizedListFormat.EXPRESSIONS,                               ON_NODE, KEPT_IF_OMITTED, UNSET_BY_UNDO, CLAUSE),
        Property.of("execute_as",     "EXECUTE AS USER", "execute_as_user", ValueFormats.NAME,                                      PRESERVED, CLAUSE),
        Property.of(SECONDARY_ROLES,  "USE SECONDARY ROLES", "",    new SecondaryRolesFormat(),                                    PRESERVED, CLAUSE),
        Property.of(ROW_TIMESTAMP,    "ROW_TIMESTAMP", "",          ValueFormats.FLAG,                                              PRESERVED),
        ColumnComments.PROPERTY,
        Governance.PROPERTY,
        Governance.MANAGED,
        Property.of(QUERY,            "AS",           "",           ValueFormats.SQL,                                               REQUIRED, CLAUSE));
    // spotless:on

    DynamicTableKind() {}

    /** The body of the task that refreshes a table. */
    public static PropertyValue refreshBody(QualifiedName table) {
        return ValueFormats.SQL
                .fromYaml(Sql.of("ALTER DYNAMIC TABLE %s REFRESH", Sql.name(table))
                        .toString())
                .orElseThrow();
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
    public TagAndPolicyDomains governance() {
        return new TagAndPolicyDomains("TABLE", "TABLE");
    }

    @Override
    public ShowListing listing() {
        return ShowListing.of(
                type(),
                "created_on",
                "owner",
                "text",
                "target_lag",
                "warehouse",
                "cluster_by",
                "scheduling_state",
                "data_timestamp");
    }

    @Override
    public List<String> privileges() {
        return List.of("MONITOR", "OPERATE", "SELECT");
    }

    @Override
    public ObservedObject read(Row row) {
        return DynamicTableReader.read(row);
    }

    @Override
    public Optional<HasDetails.Query> details(ObservedObject listed) {
        return ColumnComments.details(listed);
    }

    @Override
    public Optional<HasDetails.Query> manualSettings(ObservedObject listed) {
        return Optional.of(ShowRowReader.parameters(this, listed));
    }

    @Override
    public Set<String> keysStoredInComment(ObjectSpec table) {
        return Set.of(ColumnComments.KEY, Governance.MANAGED_KEY);
    }

    /** With a MERGE or INSERT in place of a query, AUTO can only resolve to the custom mode. */
    @Override
    public ObjectSpec normalized(ObjectSpec table) {
        return isCustom(table) && table.text(REFRESH_MODE).isEmpty()
                ? ShowRowReader.with(table, Map.of(REFRESH_MODE, CUSTOM))
                : table;
    }

    /** Whether the SQL is a custom refresh: a statement that maintains the table, rather than a query for its rows. */
    public static boolean isCustom(String sql) {
        return Lexer.tokens(sql).stream().limit(1).anyMatch(first -> first.is("MERGE") || first.is("INSERT"));
    }

    static boolean isCustom(ObjectSpec table) {
        PropertyValue query = table.properties().get(QUERY);
        return query != null
                && (query.normalized().startsWith("MERGE ")
                        || query.normalized().startsWith("INSERT "));
    }

    /** The target lag as a duration. Empty for DOWNSTREAM, and for a table that a task refreshes. */
    public static Optional<Duration> lag(ObjectSpec table) {
        return Optional.ofNullable(table.properties().get(LAG))
                .map(PropertyValue::normalized)
                .filter(lag -> lag.startsWith("PT"))
                .map(Duration::parse);
    }

    @Override
    public boolean isEvaluatedOnUse() {
        return false;
    }

    @Override
    public String sqlKey() {
        return QUERY;
    }

    /** Leaves out SELF, which in a custom refresh is the table itself. */
    @Override
    public Lineage lineage(ObjectSpec table) {
        Lineage lineage = Lineage.of(table.text(QUERY).orElse(""), table.name().schema());
        List<Lineage.Access> reads = lineage.accesses().stream()
                .filter(read -> !isCustom(table) || !read.table().name().name().equals(SELF))
                .toList();
        return new Lineage(reads, List.of(), lineage.calls(), lineage.complete());
    }

    @Override
    public List<Finding> validate(ObjectSpec table, ObjectIndex index) {
        return new DynamicTableRules(table, index).validate();
    }

    @Override
    public List<Finding> preflight(ObjectSpec table, Function<Sql, List<Row>> show) {
        return DynamicTableRules.externalFunctions(table, show);
    }

    @Override
    public Optional<UserSql> query(ObjectSpec table) {
        return table.text(QUERY).filter(query -> !isCustom(table)).map(UserSql::new);
    }

    /** Whether the next refresh recomputes all rows. A custom refresh always continues from the rows that it has. */
    private static boolean isRedefined(ObjectSpec observed, ObjectSpec desired) {
        // A change between modes other than FULL keeps the table's rows and the offsets of its streams.
        return !isCustom(desired)
                && (!Collections.disjoint(DdlClauses.changedKeys(observed, desired), Set.of(QUERY, COLUMNS))
                        || RefreshModes.isFull(observed) != RefreshModes.isFull(desired));
    }

    @Override
    public boolean breaksWith(ObjectSpec table, ObjectSpec source, boolean replaced) {
        // It is not documented how a view's new query affects the changes that a custom refresh reads, so assume that
        // it breaks.
        return RoutineKind.isImmutable(source)
                || ((replaced || source.id().type().equals(ViewKind.TYPE))
                        && isCustom(table)
                        && Kinds.ofData(source.id()).namespace().equals(namespace()));
    }

    @Override
    public Optional<UserSql> columnQuery(ObjectSpec table) {
        return isCustom(table)
                ? ColumnList.typed(table)
                        .map(columns ->
                                new UserSql(TypedColumn.rowOfNulls(columns).toString()))
                : query(table);
    }

    @Override
    public List<TypedColumn> columns(ObjectSpec table, List<TypedColumn> ofQuery) {
        return ColumnList.apply(table, ofQuery);
    }

    /**
     * In place, any column can be dropped, but only trailing columns can be added or renamed, and none can change its
     * type. A different length counts as a different type: even where widening works in place, rolling it back would
     * fail.
     */
    @Override
    public Optional<String> columnConflict(ObjectSpec observed, ColumnDiff diff) {
        if (diff.before().size() > 1
                && diff.removedNames().size() == diff.before().size()) {
            return Optional.of("none of its columns keeps its name");
        }
        Optional<Identifier> clustered = Lexer.tokens(observed.text(CLUSTER_BY).orElse("")).stream()
                .filter(Token::isName)
                .map(Token::identifier)
                .filter(diff.removedNames()::contains)
                .findFirst();
        return clustered
                .map("column %s of its clustering key is dropped or renamed"::formatted)
                .or(() -> diff.firstDisplaced().map("a column is added, renamed or moved before %s"::formatted))
                .or(() -> diff.retyped().stream()
                        .map(column -> "column %s changes from %s to %s"
                                .formatted(column.name(), column.before(), column.after()))
                        .findFirst());
    }

    @Override
    public List<Alteration> createOrAlter(ObjectSpec table) {
        return DynamicTableDdl.wholeDefinition(table, Hazard.REINITIALIZE);
    }

    @Override
    public Optional<Sql> refresh(ObjectSpec table) {
        return isCustom(table)
                ? Optional.empty()
                : Optional.of(Sql.of("ALTER %s REFRESH", table.id().sql()));
    }

    @Override
    public boolean loadsWhenCreated(ObjectSpec table) {
        return table.text(INITIALIZE).isEmpty();
    }

    @Override
    public boolean canBeCloned(ObservedObject table) {
        return table.dataTimestamp().isPresent() && !table.unsupported().contains(ICEBERG);
    }

    @Override
    public boolean needsTransientClone(ObjectSpec table) {
        return table.text(TRANSIENT).isPresent();
    }

    @Override
    public boolean isRecomputable(ObjectSpec table) {
        return !isCustom(table);
    }

    @Override
    public Sql create(ObjectSpec table) {
        return DynamicTableDdl.statement(Sql.of("CREATE"), table, Sql.EMPTY);
    }

    @Override
    public ObjectDiff diff(ObjectSpec observed, ObjectSpec desired) {
        return isCustom(observed) == isCustom(desired)
                ? PropertyDiff.of(
                        this,
                        observed,
                        desired,
                        isRedefined(observed, desired),
                        () -> DdlClauses.withUnsetSettings(alter(observed, desired), observed, desired))
                : new ObjectDiff.Replace("it changes to or from a custom refresh", isRedefined(observed, desired));
    }

    private List<Alteration> alter(ObjectSpec observed, ObjectSpec desired) {
        SortedSet<String> changed = DdlClauses.changedKeys(observed, desired);
        if (!changed.stream().allMatch(key -> property(key).is(ALTERABLE))) {
            // Rows that leave the frozen region are computed again.
            if (isRedefined(observed, desired)
                    || (changed.contains(FROZEN) && observed.text(FROZEN).isPresent())) {
                return createOrAlter(desired);
            }
            // If a custom table's column is renamed or dropped, no refresh restores the values in its old rows.
            return ColumnList.names(desired).containsAll(ColumnList.names(observed))
                    ? DynamicTableDdl.wholeDefinition(desired)
                    : DynamicTableDdl.wholeDefinition(desired, Hazard.DROP_DATA);
        }
        // A table may never have a longer lag than one that reads it, so a longer lag is set after the readers' lags.
        boolean slower = lag(desired)
                .filter(lag -> lag.compareTo(lag(observed).orElse(Duration.ZERO)) > 0)
                .isPresent();
        // Snowflake documents that only CREATE OR ALTER changes the properties of a custom refresh.
        Stream<Sql> statements = isCustom(desired)
                        && !Set.of(Property.COMMENT, ColumnComments.KEY, Governance.KEY, Governance.MANAGED_KEY)
                                .containsAll(changed)
                ? DynamicTableDdl.wholeDefinition(desired).stream().map(Alteration::sql)
                : DynamicTableDdl.set(desired, changed).stream();
        return statements.map(sql -> new Alteration(sql, Set.of(), slower)).toList();
    }

    @Override
    public Alteration replace(ObservedObject observed, ObjectSpec desired, boolean fromScratch) {
        return Alteration.of(
                DynamicTableDdl.statement(Sql.of("CREATE OR REPLACE"), desired, Sql.of("COPY GRANTS COPY TAGS")),
                Hazard.REBUILD);
    }

    @Override
    public boolean copiesGrants() {
        return true;
    }

    @Override
    public boolean copiesTags() {
        return true;
    }
}
