package dev.dagctl.emulator.scripting;

import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One scope of a running block, with its variables, cursors and exception handlers. */
final class BlockScope implements VariableLookup {
    record Handler(Set<String> types, boolean continues, ScriptStep body) {
        boolean matches(RaisedException raised) {
            return types.contains(raised.type()) || types.contains("OTHER");
        }
    }

    /** A cursor's query and, while it is open, its rows and position. */
    static final class CursorState {
        final String query;

        @Nullable
        SqlResult result;

        int next;

        CursorState(String query) {
            this.query = query;
        }
    }

    private final ScriptSession session;
    private final VariableLookup externalVariables;
    private final @Nullable BlockScope parent;
    private final List<Handler> handlers;
    private final Map<QualifiedName, SqlValue> values = new HashMap<>();
    private final Map<String, CursorState> cursors = new HashMap<>();
    private @Nullable RaisedException currentException;

    BlockScope(ScriptSession session, VariableLookup externalVariables) {
        this(session, externalVariables, null, List.of());
    }

    private BlockScope(
            ScriptSession session,
            VariableLookup externalVariables,
            @Nullable BlockScope parent,
            List<Handler> handlers) {
        this.session = session;
        this.externalVariables = externalVariables;
        this.parent = parent;
        this.handlers = handlers;
    }

    ScriptSession session() {
        return session;
    }

    BlockScope inner(List<Handler> innerHandlers) {
        return new BlockScope(session, externalVariables, this, innerHandlers);
    }

    @Override
    public Optional<SqlValue> find(QualifiedName name) {
        return enclosingScopes()
                .map(scope -> scope.values.get(name))
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> externalVariables.find(name));
    }

    void declare(QualifiedName name, SqlValue value) {
        values.put(name, value);
    }

    /** Assigns a value to a variable, converting it to the variable's type. */
    void assign(String variable, SqlValue value) {
        QualifiedName name = QualifiedName.of(variable);
        BlockScope owner = enclosingScopes()
                .filter(scope -> scope.values.containsKey(name))
                .findFirst()
                .orElseThrow(() -> unknown(variable));
        owner.values.computeIfPresent(name, (unused, old) -> session.cast(value, old.type()));
    }

    void declare(String name, CursorState rows) {
        cursors.put(name, rows);
    }

    Optional<CursorState> findCursor(String name) {
        return enclosingScopes()
                .map(scope -> scope.cursors.get(name))
                .filter(Objects::nonNull)
                .findFirst();
    }

    CursorState cursor(String name) {
        return findCursor(name).orElseThrow(() -> unknown(name));
    }

    /** Runs SQL and sets SQLROWCOUNT and its kin. It is NULL after anything but DML. */
    SqlResult execute(String sql) {
        SqlResult result = session.execute(sql, this);
        boolean counts =
                EnumSet.range(StatementType.INSERT, StatementType.MULTI_INSERT).contains(result.type());
        BigDecimal count = counts
                ? result.rows().get(0).stream().map(BigDecimal.class::cast).reduce(BigDecimal.ZERO, BigDecimal::add)
                : null;
        BlockScope top = enclosingScopes().reduce((inner, outer) -> outer).orElseThrow();
        top.declare(QualifiedName.of("SQLROWCOUNT"), new SqlValue(ColumnType.INTEGER, count));
        top.declare(QualifiedName.of("SQLID"), SqlValue.text(session.lastQueryId()));
        top.declare(
                QualifiedName.of("SQLFOUND"),
                new SqlValue(ColumnType.BOOLEAN, count == null ? null : count.signum() > 0));
        top.declare(
                QualifiedName.of("SQLNOTFOUND"),
                new SqlValue(ColumnType.BOOLEAN, count == null ? null : count.signum() == 0));
        top.declare(
                QualifiedName.of("ACTIVITY_COUNT"),
                new SqlValue(
                        ColumnType.INTEGER,
                        count == null && result.type() == StatementType.SELECT
                                ? BigDecimal.valueOf(result.rows().size())
                                : count));
        return result;
    }

    SqlValue evaluate(String expression) {
        return session.evaluate(expression, this);
    }

    boolean isTrue(String condition) {
        return Boolean.TRUE.equals(
                session.cast(evaluate(condition), ColumnType.BOOLEAN).content());
    }

    /** Returns the exception that is being handled, for a RAISE without a name. */
    Optional<RaisedException> currentException() {
        return enclosingScopes()
                .map(scope -> scope.currentException)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** Returns the innermost scope that has a handler for this exception. */
    Optional<BlockScope> findHandlingScope(RaisedException raised) {
        return enclosingScopes()
                .filter(scope -> scope.handler(raised).isPresent())
                .findFirst();
    }

    Optional<Handler> handler(RaisedException raised) {
        return handlers.stream().filter(handler -> handler.matches(raised)).findFirst();
    }

    /**
     * Runs the handler. Documented: it sees the block's DECLARE section, but not the LET variables of the body, which
     * is this scope.
     */
    ScriptStep.@Nullable Jump handle(RaisedException raised) {
        BlockScope scope = Objects.requireNonNull(parent).inner(List.of());
        scope.currentException = raised;
        scope.declare(
                QualifiedName.of("SQLCODE"), SqlValue.integer(raised.error().code()));
        scope.declare(QualifiedName.of("SQLERRM"), SqlValue.text(raised.error().getMessage()));
        scope.declare(QualifiedName.of("SQLSTATE"), SqlValue.text(raised.error().sqlState()));
        return handler(raised).orElseThrow().body().run(scope);
    }

    private Stream<BlockScope> enclosingScopes() {
        return Stream.iterate(this, Objects::nonNull, scope -> scope.parent);
    }

    private static SqlError unknown(String name) {
        return SqlError.compilation(904, "42000", "invalid identifier '" + name + "'");
    }
}
