package dev.dagctl.kinds;

import static dev.dagctl.kinds.property.Property.Trait.CLAUSE;
import static dev.dagctl.kinds.property.Property.Trait.SEPARATE_ALTER;

import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes the statements that create and alter a dynamic table. {@link DynamicTableKind} decides which are needed. */
final class DynamicTableDdl {
    /** The properties that DDL puts before or after the list of options. */
    private static final Set<String> OUTSIDE_OPTIONS =
            Set.of(DynamicTableKind.TRANSIENT, DynamicTableKind.COLUMNS, DynamicTableKind.QUERY);

    private DynamicTableDdl() {}

    /** Returns the whole definition after this verb. {@code copy} has the COPY clauses of a replacement. */
    static Sql statement(Sql verb, ObjectSpec table, Sql copy) {
        Sql header = DdlClauses.words(
                verb,
                DdlClauses.clause(table, DynamicTableKind.TRANSIENT),
                table.id().sql(),
                GovernedColumnList.sql(table));
        List<Sql> lines = new ArrayList<>(List.of(scheduler(table)));
        Predicate<Property> followsCopy = property -> property.keepsLiveValue() && property.is(CLAUSE);
        lines.addAll(DdlClauses.of(
                table,
                followsCopy
                        .negate()
                        .and(property -> !OUTSIDE_OPTIONS.contains(property.key()) && !property.is(SEPARATE_ALTER))));
        lines.add(copy);
        lines.add(GovernanceDdl.objectClauses(table));
        lines.addAll(DdlClauses.of(table, followsCopy));
        return Sql.of(
                DynamicTableKind.isCustom(table) ? "%s\nREFRESH USING (\n%s\n)" : "%s\nAS\n%s",
                DdlClauses.lines(header, lines),
                DdlClauses.value(table, DynamicTableKind.QUERY));
    }

    /** Returns the CREATE OR ALTER, and the ALTER for what that statement cannot set. */
    static List<Alteration> wholeDefinition(ObjectSpec table, Hazard... hazards) {
        Alteration whole = Alteration.of(
                statement(Sql.of("CREATE OR ALTER"), Governance.with(table, List.of()), Sql.EMPTY), hazards);
        return Stream.concat(Stream.of(whole), DdlClauses.separateAlter(table).map(Alteration::of).stream())
                .toList();
    }

    /** Returns the ALTER statements that set these changed properties. */
    static List<Sql> set(ObjectSpec desired, Set<String> changed) {
        List<Sql> statements = new ArrayList<>();
        List<Sql> settings = new ArrayList<>(DdlClauses.of(
                desired,
                property -> changed.contains(property.key()) && !property.key().equals(Property.COMMENT)));
        if (changed.contains(DynamicTableKind.LAG)) {
            // The scheduler can only be enabled in the statement that sets a lag.
            settings.add(scheduler(desired));
        }
        if (!settings.isEmpty()) {
            statements.add(DdlClauses.set(desired.id(), settings));
        }
        if (changed.contains(Property.COMMENT)) {
            statements.add(DdlClauses.setComment(desired));
        }
        return statements;
    }

    private static Sql scheduler(ObjectSpec table) {
        return Sql.of(table.text(DynamicTableKind.LAG).isPresent() ? "SCHEDULER = ENABLE" : "SCHEDULER = DISABLE");
    }
}
