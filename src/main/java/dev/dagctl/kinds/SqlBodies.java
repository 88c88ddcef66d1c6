package dev.dagctl.kinds;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.property.SignatureFormat;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.BodyStatements;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.SqlRewriter;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Finds the SQL that an object executes, as opposed to a query that defines its columns: the body of a task, a SQL
 * routine or a custom refresh.
 */
public final class SqlBodies {
    /** The name by which a custom refresh refers to its own table. */
    public static final Identifier SELF = DynamicTableKind.SELF;

    private SqlBodies() {}

    /** The object's bodies, by the key of the property that holds each. */
    public static SortedMap<String, BodyStatements> of(ObjectSpec object) {
        SchemaName schema = object.name().schema();
        SortedMap<String, BodyStatements> bodies = new TreeMap<>();
        if (object.id().isTask()) {
            SignalTasks.withoutSignals(object)
                    .text(TaskKind.BODY)
                    .ifPresent(sql -> bodies.put(TaskKind.BODY, BodyStatements.of(sql, schema)));
            object.text(TaskKind.WHEN)
                    .ifPresent(sql -> bodies.put(TaskKind.WHEN, BodyStatements.ofExpression(sql, schema, Map.of())));
        } else if (Kinds.of(object.id()) instanceof RoutineKind) {
            object.text(RoutineKind.BODY)
                    .filter(sql -> object.text(RoutineKind.LANGUAGE).isEmpty())
                    .ifPresent(sql -> bodies.put(
                            RoutineKind.BODY,
                            isFunction(object) && !isBlock(sql)
                                    ? BodyStatements.ofExpression(sql, schema, arguments(object))
                                    : BodyStatements.of(sql, schema)));
        } else if (DynamicTableKind.isCustom(object)) {
            object.text(DynamicTableKind.QUERY)
                    .map(sql -> new SqlRewriter(new UserSql(sql), schema)
                            .replaceChangesClauses()
                            .sql()
                            .text())
                    .ifPresent(sql -> bodies.put(DynamicTableKind.QUERY, BodyStatements.of(sql, schema)));
        }
        return bodies;
    }

    /**
     * The bodies that Snowflake compiles only when they run, read {@linkplain BodyStatements#inFull in full}. That leaves
     * out a custom refresh, and a function that is not a block.
     */
    public static SortedMap<String, BodyStatements> inFull(ObjectSpec object) {
        SchemaName schema = object.name().schema();
        SortedMap<String, BodyStatements> bodies = new TreeMap<>();
        if (object.id().isTask()) {
            SignalTasks.withoutSignals(object)
                    .text(TaskKind.BODY)
                    .ifPresent(sql -> bodies.put(TaskKind.BODY, BodyStatements.inFull(sql, schema, Map.of())));
            object.text(TaskKind.WHEN).ifPresent(sql -> bodies.put(TaskKind.WHEN, BodyStatements.ofCondition(sql)));
        } else if (Kinds.of(object.id()) instanceof RoutineKind) {
            object.text(RoutineKind.BODY)
                    .filter(sql -> object.text(RoutineKind.LANGUAGE).isEmpty() && (!isFunction(object) || isBlock(sql)))
                    .ifPresent(
                            sql -> bodies.put(RoutineKind.BODY, BodyStatements.inFull(sql, schema, arguments(object))));
        }
        return bodies;
    }

    /** The tables and views that these objects create or alter when they run. */
    public static Set<QualifiedName> definedTables(Collection<ObjectSpec> objects) {
        return SortedCollections.set(objects.stream()
                .flatMap(object -> of(object).values().stream())
                .flatMap(body -> body.definedTables().stream()));
    }

    /** The key of the property that holds the object's own SQL or code, or empty. */
    public static String sqlKey(ObjectSpec object) {
        return Kinds.dependencies(object.id()).sqlKey();
    }

    /** The lineage of the property that {@link #sqlKey} names. */
    public static Lineage lineage(ObjectSpec object) {
        return Kinds.dependencies(object.id()).lineage(object);
    }

    /** The columns of {@link #SELF}. */
    public static Optional<List<TypedColumn>> ownColumns(ObjectSpec table) {
        return ColumnList.typed(table);
    }

    /** What a scalar function returns; empty for any other object. */
    public static Optional<DataType> returnType(ObjectSpec object) {
        return object.text(RoutineKind.RETURNS)
                .filter(returns -> isFunction(object))
                .map(returns -> SignatureFormat.Slot.parse(returns, false).type())
                .filter(DataType::isKnown);
    }

    private static boolean isFunction(ObjectSpec object) {
        return Kinds.of(object.id()).equals(RoutineKind.FUNCTIONS);
    }

    private static boolean isBlock(String sql) {
        return Lexer.tokens(sql).stream().limit(1).anyMatch(first -> first.is("BEGIN") || first.is("DECLARE"));
    }

    /** The arguments of a routine; empty for any other object. */
    public static List<SignatureFormat.Slot> argumentSlots(ObjectSpec object) {
        return SignatureFormat.ARGUMENTS.slots(object.text(RoutineKind.ARGS).orElse(""));
    }

    private static Map<Identifier, DataType> arguments(ObjectSpec routine) {
        Map<Identifier, DataType> arguments = new TreeMap<>();
        argumentSlots(routine).stream()
                .filter(slot -> !slot.name().isEmpty() && slot.type().isKnown())
                .forEach(slot -> arguments.put(Identifier.parse(slot.name()), slot.type()));
        return arguments;
    }

    /** Whether a routine's arguments or result are declared with a bare TIMESTAMP. False for any other object. */
    public static boolean hasBareTimestamp(ObjectSpec object) {
        Kind kind = Kinds.of(object.id());
        return object.properties().entrySet().stream()
                .anyMatch(entry -> kind.property(entry.getKey()).format() instanceof SignatureFormat typed
                        && typed.isMapped(entry.getValue()));
    }
}
