package dev.dagctl.kinds;

import dev.dagctl.model.Column;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.Resource;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A kind of object that tasks work on, as opposed to the tasks themselves. */
public interface DataKind extends Kind {
    /** How an object that exists becomes the wanted one. */
    record Alteration(Sql sql, Set<Hazard> hazards) {}

    /** The query that gives the object its columns, if it has one. */
    Optional<UserSql> query(Resource resource);

    /** The names that it gives its columns in place of the query's own, or none. */
    List<Identifier> declaredColumns(Resource resource);

    /** Why the object cannot go from the one set of columns to the other without being replaced, if it cannot. */
    Optional<String> columnConflict(List<Column> found, Resource wanted, List<Column> described);

    List<Alteration> alter(Resource found, Resource wanted);

    /** Replaces the object in one statement, keeping its grants. */
    Alteration replace(Resource wanted);

    Set<Hazard> hazardsOfDropping();
}
