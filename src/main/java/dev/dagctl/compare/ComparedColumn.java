package dev.dagctl.compare;

import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;

/**
 * A column whose values are compared.
 *
 * @param position its place in the new table. Queries name the column by this, so no user's name can clash with theirs
 */
record ComparedColumn(int position, TypedColumn before, TypedColumn after, CommonType type) {
    /** The alias that a query must give the table that it reads. */
    static final Sql TABLE = Sql.of("T");

    /** One of the two tables. In the union of both, a row has the weight of its side. */
    enum Side {
        BEFORE(-1),
        AFTER(1);

        private final int weight;

        Side(int weight) {
            this.weight = weight;
        }

        Sql weight() {
            return Sql.number(weight);
        }
    }

    Identifier name() {
        return after.name();
    }

    boolean isFloat() {
        return type == CommonType.FLOAT;
    }

    Sql comparable(Side side) {
        return side == Side.BEFORE
                ? type.comparable(reference(before), before.type(), after.type())
                : type.comparable(reference(after), after.type(), before.type());
    }

    boolean isNumeric() {
        return CommonType.areNumeric(before.type(), after.type());
    }

    Sql sum(Side side) {
        return Sql.of(
                "ZEROIFNULL(SUM(%s::FLOAT)) AS %s", reference(side == Side.BEFORE ? before : after), alias("SUM"));
    }

    /** Whether the column is compared by hash, so that a sample needs its text as well. */
    boolean isHashed() {
        return type == CommonType.VARIANT;
    }

    Sql asJson(Side side) {
        return Sql.of("TO_JSON(%s::VARIANT)", reference(side == Side.BEFORE ? before : after));
    }

    Sql shownAlias() {
        return alias(isHashed() ? "JSON" : "VALUE");
    }

    /** Returns the name of something that a query computes for this column, such as {@code VALUE_3}. */
    Sql alias(String prefix) {
        return Sql.keywords(prefix + "_" + position);
    }

    static Sql reference(TypedColumn column) {
        return Sql.of("%s.%s", TABLE, Sql.name(column.name()));
    }
}
