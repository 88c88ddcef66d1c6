package dev.dagctl.preview.scratch;

import dev.dagctl.account.transport.ScopeGuard;
import dev.dagctl.common.DagctlException;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rule of a preview's scope guard: a statement may write only to the scratch schemas. It reads the text that is about to
 * be sent, so it also catches a name that was not redirected.
 */
record ScratchWriteCheck(Predicate<SchemaName> isScratch) implements Consumer<Sql> {
    /** A name that is not fully qualified resolves here, and so is refused. */
    private static final SchemaName UNQUALIFIED = new SchemaName(new Identifier("?"), new Identifier("?"));

    @Override
    public void accept(Sql statement) {
        ScopeGuard.require(
                statement,
                targets(statement),
                target -> isScratch.test(target.schema()),
                "the preview's scratch schemas");
    }

    private static List<QualifiedName> targets(Sql statement) {
        TokenList tokens = new TokenList(statement.toString());
        Token last = tokens.get(tokens.size() - 1);
        if (tokens.size() == 1 && tokens.is(0, "ROLLBACK")) {
            return List.of();
        }
        if (tokens.size() == 3 && tokens.is(0, "EXECUTE", "IMMEDIATE") && last.type() == Token.Type.STRING) {
            return targetsOfBody(last.value());
        }
        if (tokens.is(0, "CREATE", "PROCEDURE")) {
            return Stream.concat(ScopeGuard.targets(statement).stream(), targetsOfBody(last.value()).stream())
                    .toList();
        }
        int name = Math.max(tokens.skip(0, "CREATE", "TRANSIENT", "SCHEMA"), tokens.skip(0, "DROP", "SCHEMA"));
        List<Identifier> path = name > 0 ? ParsedName.at(tokens, name).path() : List.of();
        return path.size() == 2
                ? List.of(new SchemaName(path.get(0), path.get(1)).object(new Identifier("*")))
                : ScopeGuard.targets(statement);
    }

    /** A procedure in a scratch schema passed this check when it was created. */
    private static List<QualifiedName> targetsOfBody(String body) {
        RedirectableSql sql = RedirectableSql.ofBody(new UserSql(body), UNQUALIFIED);
        sql.skipReason().ifPresent(skipReason -> {
            throw new DagctlException(
                    "a body was not sent, because it " + skipReason, "this is a bug in dagctl; please report it");
        });
        Stream<QualifiedName> others = sql.lineage().calls().stream()
                .filter(call -> call.certain() || call.target().namespace().equals(ObjectReference.Namespace.SEQUENCE))
                .map(call -> call.target().name());
        // Reading a stream is a write too, since it moves the offset.
        return Stream.of(sql.lineage().writtenNames().stream(), sql.lineage().readNames().stream(), others)
                .flatMap(names -> names)
                .toList();
    }
}
