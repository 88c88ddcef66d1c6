package dev.dagctl.preview.graph;

import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.parse.TokenList;
import java.util.Set;

/** An object with the SQL that it runs. */
public record ObjectSql(ObjectSpec object, RedirectableSql sql) {
    static ObjectSql ofQuery(ObjectSpec object) {
        return new ObjectSql(
                object, RedirectableSql.ofExpression(text(object), object.name().schema()));
    }

    static ObjectSql ofRoutine(ObjectSpec routine) {
        UserSql body = text(routine);
        boolean isBlock =
                PipelineVersion.referenceTo(routine.id()).namespace().equals(ObjectReference.Namespace.PROCEDURE)
                        || new TokenList(body.text(), 1).isAny(0, Set.of("BEGIN", "DECLARE"));
        return isBlock
                ? new ObjectSql(
                        routine, RedirectableSql.ofBody(body, routine.name().schema()))
                : ofQuery(routine);
    }

    private static UserSql text(ObjectSpec object) {
        return new UserSql(object.text(SqlBodies.sqlKey(object)).orElse(""));
    }
}
