package dev.dagctl.compare;

import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;

/**
 * One side of a comparison. It is read several times, and must give the same rows each time.
 *
 * @param from what follows FROM
 */
public record RowSource(Sql from) {
    public static RowSource table(QualifiedName name) {
        return new RowSource(Sql.name(name));
    }

    public static RowSource query(Sql query) {
        return new RowSource(Sql.of("(%s)", query));
    }
}
