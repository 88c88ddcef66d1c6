package dev.dagctl.kinds;

import static dev.dagctl.kinds.Property.Trait.ALTERABLE;
import static dev.dagctl.kinds.Property.Trait.AT_CREATION;
import static dev.dagctl.kinds.Property.Trait.CLAUSE;
import static dev.dagctl.kinds.Property.Trait.NEEDS_REBUILD;
import static dev.dagctl.kinds.Property.Trait.ON_NODE;
import static dev.dagctl.kinds.Property.Trait.PARAMETER;
import static dev.dagctl.kinds.Property.Trait.PRESERVED;

import dev.dagctl.model.Column;
import dev.dagctl.model.Found;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.Links;
import dev.dagctl.model.ObjectType;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Row;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.Lineage;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.StoredDdl;
import dev.dagctl.sql.UserSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;

/** A dynamic table. One with no target lag has its scheduler off, and only its node's task refreshes it. */
public final class DynamicTableKind implements DataKind {
    public static final ObjectType TYPE = new ObjectType("DYNAMIC TABLE");

    public static final String QUERY = "query";
    public static final String WAREHOUSE = "warehouse";

    private static final String COLUMNS = "columns";
    private static final String TRANSIENT = "transient";
    private static final String LAG = "target_lag";
    private static final String REFRESH_MODE = "refresh_mode";
    private static final String INITIALIZE = "initialize";

    // spotless:off
    private static final List<Property> PROPERTIES = List.of(
        Property.of(TRANSIENT,        "TRANSIENT",    "",           Forms.choice("false", "true"),                           ON_NODE, NEEDS_REBUILD),
        Property.of(COLUMNS,          "COLUMNS",      "",           Parenthesized.COLUMNS,                                   ON_NODE),
        Property.of(LAG,              "TARGET_LAG",   "target_lag", Forms.LAG,                                               ALTERABLE),
        Property.of(WAREHOUSE,        "WAREHOUSE",    "warehouse",  Forms.NAME,                                              ON_NODE, ALTERABLE),
        Property.of("initialization_warehouse", "INITIALIZATION_WAREHOUSE", "initialization_warehouse", Forms.NAME,          PRESERVED),
        Property.of(REFRESH_MODE,     "REFRESH_MODE", "",           Forms.choice("auto", "full", "incremental", "adaptive"), ON_NODE),
        Property.of(INITIALIZE,       "INITIALIZE",   "",           Forms.choice("on_create", "on_schedule"),                ON_NODE, AT_CREATION),
        Property.of("cluster_by",     "CLUSTER BY",   "cluster_by", Parenthesized.EXPRESSIONS,                               ON_NODE, CLAUSE),
        Property.of("data_retention", "DATA_RETENTION_TIME_IN_DAYS",     "", Forms.SCALAR,                                   PRESERVED, PARAMETER),
        Property.of("data_extension", "MAX_DATA_EXTENSION_TIME_IN_DAYS", "", Forms.SCALAR,                                   PRESERVED, PARAMETER),
        Property.of(Property.COMMENT, "COMMENT",      "comment",    Forms.TEXT,                                              ON_NODE, ALTERABLE),
        Property.of("frozen_where",   "FROZEN WHERE", "frozen_where", Parenthesized.EXPRESSIONS,                             PRESERVED, CLAUSE),
        Property.of("execute_as",     "EXECUTE AS USER", "execute_as_user", Forms.NAME,                                      PRESERVED, CLAUSE),
        Property.of(QUERY,            "AS",           "",           Forms.SQL,                                               CLAUSE));
    // spotless:on

    /** These do not stand among the options in DDL. */
    private static final Set<String> PLACED = Set.of(TRANSIENT, COLUMNS, QUERY);

    DynamicTableKind() {}

    /** The body of the task that refreshes a table. */
    public static Value refreshBody(QualifiedName table) {
        return Forms.SQL
                .fromYaml(Sql.of("ALTER DYNAMIC TABLE %s REFRESH", Sql.name(table))
                        .toString())
                .orElseThrow();
    }

    

    @Override
    public ObjectType type() {
        return TYPE;
    }

    @Override
    public List<Property> properties() {
        return PROPERTIES;
    }

    @Override
    public String parameterLevel() {
        return "TABLE";
    }

    @Override
    public List<String> privileges() {
        return List.of("MONITOR", "OPERATE", "SELECT");
    }

    @Override
    public Found read(Row row) {
        StoredDdl ddl = StoredDdl.parse(row.text("text"));
        // The column refresh_mode has what AUTO resolved to, which is not what anyone declared.
        String configured = row.text("configured_refresh_mode");
        String mode = configured.equalsIgnoreCase("AUTO")
                ? configured
                : ddl.option("REFRESH_MODE").orElse(configured);
        Map<String, Value> values = new TreeMap<>();
        Map.of(
                        QUERY, ddl.query(),
                        COLUMNS, ddl.columns(),
                        TRANSIENT, String.valueOf(ddl.modifiers().contains("TRANSIENT")),
                        INITIALIZE, ddl.option("INITIALIZE").orElse(""),
                        REFRESH_MODE, mode)
                .forEach((key, shown) ->
                        property(key).form().fromShow(shown).ifPresent(value -> values.put(key, value)));
        Resource table = Clauses.read(this, row, Links.NONE).withProperties(values);
        return new Found(table, row.text("owner"), values.containsKey(QUERY), null);
    }

    @Override
    public SortedSet<QualifiedName> uses(Resource table) {
        return Lineage.of(table.text(QUERY).orElse(""), table.name().schema()).readNames();
    }

    @Override
    public Optional<UserSql> query(Resource table) {
        return table.text(QUERY).map(UserSql::new);
    }

    @Override
    public List<Identifier> declaredColumns(Resource table) {
        return table.text(COLUMNS).map(Parenthesized::leadingNames).orElse(List.of());
    }

    /** In place, columns can only be added, dropped or renamed at the end, and none can change its type. */
    @Override
    public Optional<String> columnConflict(List<Column> found, Resource wanted, List<Column> described) {
        List<Identifier> declared = declaredColumns(wanted);
        List<String> before = found.stream().map(Column::name).toList();
        boolean inCommonStart = true;
        for (int index = 0; index < described.size(); index++) {
            String name = index < declared.size()
                    ? declared.get(index).name()
                    : described.get(index).name();
            int was = before.indexOf(name);
            inCommonStart &= was == index;
            if (was >= 0 && !inCommonStart) {
                return Optional.of("the columns before %s change".formatted(new Identifier(name)));
            }
            if (was >= 0 && !typeOf(found.get(was)).equals(typeOf(described.get(index)))) {
                return Optional.of("column %s changes from %s to %s"
                        .formatted(new Identifier(name), typeOf(found.get(was)), typeOf(described.get(index))));
            }
        }
        return Optional.empty();
    }

    private static String typeOf(Column column) {
        return column.type().equals("NUMBER")
                ? "NUMBER(%s,%s)".formatted(column.precision(), column.scale())
                : column.type();
    }

    @Override
    public Sql create(Resource table) {
        return statement(Sql.of("CREATE"), table, Sql.NOTHING);
    }

    @Override
    public List<Alteration> alter(Resource found, Resource wanted) {
        SortedSet<String> changed = Clauses.changedKeys(found, wanted);
        if (!changed.stream().allMatch(key -> property(key).is(ALTERABLE))) {
            boolean reloads = changed.contains(QUERY) || changed.contains(COLUMNS) || changed.contains(REFRESH_MODE);
            return List.of(new Alteration(
                    statement(Sql.of("CREATE OR ALTER"), wanted, Sql.NOTHING),
                    reloads ? Set.of(Hazard.REINITIALIZE) : Set.of()));
        }
        List<Sql> statements = new ArrayList<>();
        List<Sql> settings = new ArrayList<>(Clauses.of(
                wanted,
                property -> changed.contains(property.key()) && !property.key().equals(Property.COMMENT)));
        if (changed.contains(LAG)) {
            // The scheduler can only come back on in the statement that gives it a lag.
            settings.add(scheduler(wanted));
        }
        if (!settings.isEmpty()) {
            statements.add(Clauses.set(wanted.id(), settings));
        }
        if (changed.contains(Property.COMMENT)) {
            statements.add(Clauses.setComment(wanted));
        }
        return statements.stream().map(sql -> new Alteration(sql, Set.of())).toList();
    }

    @Override
    public Alteration replace(Resource wanted) {
        return new Alteration(
                statement(Sql.of("CREATE OR REPLACE"), wanted, Sql.of("COPY GRANTS")), Set.of(Hazard.REBUILD));
    }

    @Override
    public Set<Hazard> hazardsOfDropping() {
        return Set.of(Hazard.DROP_DATA);
    }

    private static Sql scheduler(Resource table) {
        return Sql.of(table.text(LAG).isPresent() ? "SCHEDULER = ENABLE" : "SCHEDULER = DISABLE");
    }

    private Sql statement(Sql verb, Resource table, Sql copy) {
        Value columns = table.properties().get(COLUMNS);
        Sql header = Sql.join(
                " ",
                List.of(
                        verb,
                        table.text(TRANSIENT).isPresent() ? Sql.of("TRANSIENT") : Sql.NOTHING,
                        table.id().sql(),
                        columns == null ? Sql.NOTHING : Parenthesized.COLUMNS.toSql(columns)));
        List<Sql> lines = new ArrayList<>(List.of(header, scheduler(table)));
        lines.addAll(Clauses.of(table, property -> !PLACED.contains(property.key())));
        lines.add(copy);
        return Sql.of(
                "%s\nAS\n%s", Sql.join("\n  ", lines), Sql.written(query(table).orElseThrow()));
    }
}
