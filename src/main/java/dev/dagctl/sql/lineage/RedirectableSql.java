package dev.dagctl.sql.lineage;

import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A user's SQL, analyzed so that it can run on copies of the objects that it names. That is safe only if it has no
 * {@link #skipReason}. Its lineage includes temporary tables.
 */
public final class RedirectableSql {
    private static final Set<String> TIME_TRAVEL = Set.of("AT", "BEFORE", "CHANGES");
    private static final Set<String> LOOPS = Set.of("DO", "LOOP", "UNTIL");
    private static final Set<ObjectReference.Namespace> REDIRECTED = Set.of(
            ObjectReference.Namespace.TABLE,
            ObjectReference.Namespace.FUNCTION,
            ObjectReference.Namespace.PROCEDURE,
            ObjectReference.Namespace.SEQUENCE);

    private final UserSql sql;
    private final SchemaName schema;
    private final TokenList tokens;
    private final Lineage lineage;
    private final SideEffectCheck effects;

    private RedirectableSql(UserSql sql, SchemaName schema, boolean isExpression) {
        this.sql = sql;
        this.schema = schema;
        this.tokens = new TokenList(sql.text());
        this.lineage = isExpression
                ? Lineage.ofExpression(sql.text(), schema)
                : Lineage.withTemporaryTables(sql.text(), schema);
        this.effects = new SideEffectCheck(tokens, isExpression);
    }

    /** Reads a statement or a Scripting block. It accepts any text. */
    public static RedirectableSql ofBody(UserSql body, SchemaName schema) {
        return new RedirectableSql(body, schema, false);
    }

    /** Reads a query or an expression. It accepts any text. */
    public static RedirectableSql ofExpression(UserSql expression, SchemaName schema) {
        return new RedirectableSql(expression, schema, true);
    }

    public TokenList tokens() {
        return tokens;
    }

    public Lineage lineage() {
        return lineage;
    }

    /** Returns why not all of its effects and inputs can be redirected, as words that follow "it". */
    public Optional<String> skipReason() {
        return effects.skipReason()
                .or(() -> lineage.calls().stream()
                        .map(Lineage.Call::target)
                        .filter(target -> !REDIRECTED.contains(target.namespace()))
                        .map(target -> "uses files, through " + target.name())
                        .findFirst())
                .or(() -> tokens.asList().stream()
                        .filter(token -> token.type() == Token.Type.STAGE)
                        .map(token -> "uses the files in " + token.text())
                        .findFirst())
                .or(() -> lineage.reads().stream()
                        .filter(this::readsHistory)
                        .map(table -> "reads the history of %s, which a clone does not have".formatted(table.name()))
                        .findFirst())
                .or(() -> Optional.of("has SQL that dagctl cannot read").filter(unused -> !lineage.complete()));
    }

    private boolean readsHistory(TableReference table) {
        int next = tokens.indexAt(table.end());
        return tokens.isAny(next, TIME_TRAVEL) && tokens.is(next + 1, "(");
    }

    /** Whether it creates a table with LIKE or CLONE of this one, and so with the same defaults. */
    public boolean copiesDefinitionOf(QualifiedName table) {
        return lineage.reads().stream()
                .filter(read -> read.name().equals(table))
                .anyMatch(read -> tokens.isAny(tokens.indexAt(read.start()) - 1, Set.of("LIKE", "CLONE")));
    }

    public List<QualifiedName> temporaryTables() {
        return effects.temporaryTables().stream()
                .filter(name -> !name.path().isEmpty())
                .map(name -> schema.resolve(name.path()))
                .toList();
    }

    /** Whether it uses a transaction or a temporary table, which all statements in a session share. */
    public boolean usesSession() {
        return effects.controlsTransactions() || !effects.temporaryTables().isEmpty();
    }

    public boolean hasLoop() {
        return IntStream.range(0, tokens.size()).anyMatch(index -> tokens.isAny(index, LOOPS));
    }

    /** Whether it looks at a stream again after a transaction of its own has consumed the stream. */
    public boolean readsAfterConsuming(QualifiedName stream) {
        List<Lineage.Access> reads = lineage.accesses().stream()
                .filter(read -> read.table().name().equals(stream))
                .toList();
        return reads.stream()
                .filter(Lineage.Access::consumes)
                .anyMatch(first -> Stream.concat(
                                reads.stream()
                                        .filter(read -> read.transaction() != first.transaction())
                                        .map(read -> read.table().start()),
                                lineage.calls().stream()
                                        .filter(call -> call.target().equals(ObjectReference.table(stream)))
                                        .map(Lineage.Call::start))
                        .anyMatch(start -> start > first.table().start()));
    }

    /**
     * Returns the SQL with these objects in place of those that it names, and a constant for the current time. Each copy must have
     * the simple name of its original, because a column may be qualified by that.
     */
    public UserSql redirect(Map<ObjectReference, QualifiedName> copies, Instant now) {
        return new SqlRewriter(sql, schema)
                .replaceNames(lineage, copies)
                .replaceContextFunctions(now)
                .makeClonesTransient()
                .sql();
    }
}
