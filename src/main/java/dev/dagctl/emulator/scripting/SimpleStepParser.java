package dev.dagctl.emulator.scripting;

import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.syntax.ReservedWords;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.StatementSplitter;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Parses declarations, and the Scripting statements that contain no other statements. */
final class SimpleStepParser {
    private static final int HIGHEST_CODE = -20_000;
    private static final int LOWEST_CODE = -20_999;

    private final SqlCursor cursor;
    private final Consumer<String> checkSql;
    private final Map<String, SqlError> exceptions = new HashMap<>();

    SimpleStepParser(SqlCursor cursor, Consumer<String> checkSql) {
        this.cursor = cursor;
        this.checkSql = checkSql;
    }

    /** Returns the rows of a result set or an open cursor. If the cursor is not open, its query is run. */
    static SqlResult allRows(BlockScope scope, String name) {
        BlockScope.CursorState rows = scope.cursor(name);
        SqlResult result = rows.result;
        return result != null ? result : scope.execute(rows.query);
    }

    /** Parses what follows DECLARE or LET. */
    ScriptStep declaration() {
        String name = cursor.identifier();
        if (cursor.accept("EXCEPTION")) {
            exceptions.put(name, exception());
            return scope -> null;
        }
        if (cursor.accept("CURSOR", "FOR")) {
            if (cursor.peek(1).is(";")) {
                String source = cursor.identifier();
                return ScriptStep.of(scope -> scope.declare(name, openCursor(allRows(scope, source))));
            }
            SqlToken first = cursor.peek();
            String query = StatementSplitter.readStatement(cursor);
            check(query, first);
            return ScriptStep.of(scope -> scope.declare(name, new BlockScope.CursorState(query)));
        }
        if (cursor.at("PROCEDURE", "(")) {
            throw SqlError.unsupported("a nested procedure");
        }
        if (cursor.accept("RESULTSET")) {
            Optional<String> query = acceptDefault() ? Optional.of(parenthesizedStatement()) : Optional.empty();
            SqlResult none = new SqlResult(StatementType.SELECT, List.of(), List.of());
            return ScriptStep.of(scope ->
                    scope.declare(name, openCursor(query.map(scope::execute).orElse(none))));
        }
        Optional<ColumnType> type =
                cursor.at("DEFAULT") || cursor.at(":=") ? Optional.empty() : Optional.of(DataTypeParser.read(cursor));
        Optional<Function<BlockScope, SqlValue>> initial = acceptDefault() ? Optional.of(value()) : Optional.empty();
        return ScriptStep.of(scope -> {
            SqlValue value = initial.map(compute -> compute.apply(scope)).orElse(SqlValue.NULL);
            scope.declare(QualifiedName.of(name), scope.session().cast(value, type.orElse(widest(value.type()))));
        });
    }

    /** Parses an exception name in a handler's WHEN clause. */
    String exceptionType() {
        String name = cursor.identifier();
        if (!Set.of("OTHER", RaisedException.STATEMENT_ERROR, RaisedException.EXPRESSION_ERROR)
                .contains(name)) {
            requireDeclared(name);
        }
        return name;
    }

    /** Parses a Scripting statement. If plain SQL is next, this returns empty and consumes nothing. */
    Optional<ScriptStep> scriptingStatement() {
        SqlToken first = cursor.peek();
        if (cursor.peek(1).is(":=")) {
            return Optional.of(assignment());
        }
        ReservedWords.rejectUnsupported(cursor, "ASYNC", "AWAIT", "CANCEL");
        if (cursor.accept("LET")) {
            return Optional.of(declaration());
        }
        if (cursor.accept("NULL")) {
            return Optional.of(scope -> null);
        }
        if (cursor.accept("RETURN")) {
            return Optional.of(returnStatement());
        }
        if (cursor.accept("RAISE")) {
            return Optional.of(raiseStatement(first));
        }
        if (cursor.accept("OPEN") || cursor.accept("CLOSE") || cursor.accept("FETCH")) {
            return Optional.of(cursorStatement(first, cursor.identifier()));
        }
        if (first.kind() == SqlToken.Kind.WORD && first.value().startsWith("SYSTEM$")) {
            String call = FragmentParser.expression(cursor);
            return Optional.of(ScriptStep.of(scope -> scope.evaluate(call)));
        }
        return Optional.empty();
    }

    /** Parses a SQL statement. A query or a call may have an INTO clause. */
    ScriptStep sqlStatement() {
        if (cursor.atEnd() || cursor.at(";")) {
            throw cursor.unexpected();
        }
        SqlToken first = cursor.peek();
        String text = StatementSplitter.readStatement(cursor);
        SqlCursor inner = new SqlCursor(text);
        boolean query = inner.at("SELECT") || inner.at("WITH") || inner.at("CALL") || inner.at("EXECUTE", "CODE");
        while (query && !inner.atEnd() && !inner.at("INTO")) {
            inner.next();
        }
        if (!query || inner.atEnd()) {
            check(text, first);
            return ScriptStep.of(scope -> scope.execute(text));
        }
        int start = inner.next().start();
        List<String> targets = targets(inner);
        int end = inner.previous().end();
        String select =
                text.substring(0, start) + text.substring(start, end).replaceAll("[^\n]", " ") + text.substring(end);
        check(select, first);
        return ScriptStep.of(scope -> {
            SqlResult result = scope.execute(select);
            if (result.rows().size() > 1) {
                throw new SqlError(
                        SqlErrors.UNKNOWN_CODE,
                        "P0000",
                        "A SELECT INTO statement expects exactly 1 returned row, but got "
                                + result.rows().size() + ".");
            }
            assignRow(scope, targets, result, 0);
        });
    }

    /** Consumes a query, up to the parenthesis that closes the one just consumed. */
    String queryInParentheses() {
        cursor.reset(cursor.mark() - 1);
        String query = parenthesizedStatement();
        cursor.reset(cursor.mark() - 1);
        return query + "\n";
    }

    private ScriptStep assignment() {
        String name = cursor.identifier();
        cursor.expect(":=");
        // A parenthesized value is a subquery if the target is a variable, and any statement if it is a result set.
        int start = cursor.mark();
        Optional<String> statement = cursor.at("(") ? Optional.of(cursor.parenthesized()) : Optional.empty();
        if (statement.isEmpty() || !cursor.at(";")) {
            cursor.reset(start);
            String expression = FragmentParser.expression(cursor);
            return ScriptStep.of(scope -> scope.assign(name, scope.evaluate(expression)));
        }
        return ScriptStep.of(scope -> scope.findCursor(name)
                .ifPresentOrElse(
                        rows -> rows.result = scope.execute(statement.get()),
                        () -> scope.assign(name, valueOf(statement.get(), scope))));
    }

    private ScriptStep returnStatement() {
        if (cursor.accept("TABLE", "(")) {
            boolean wrapped = cursor.accept("RESULTSET_FROM_CURSOR", "(");
            String name = cursor.identifier();
            cursor.expect(")");
            if (wrapped) {
                cursor.expect(")");
            }
            return scope -> new ScriptStep.Return(allRows(scope, name));
        }
        Function<BlockScope, SqlValue> value = value();
        return scope -> new ScriptStep.Return(ScriptBlock.returning(value.apply(scope)));
    }

    /** Parses an expression, or a CALL in parentheses. */
    private Function<BlockScope, SqlValue> value() {
        if (cursor.at("(", "CALL") && cursor.peek(2).isName()) {
            String call = cursor.parenthesized();
            return scope -> valueOf(call, scope);
        }
        String expression = FragmentParser.expression(cursor);
        return scope -> scope.evaluate(expression);
    }

    /** Returns the value of the text inside a pair of parentheses. */
    private static SqlValue valueOf(String inside, BlockScope scope) {
        SqlCursor text = new SqlCursor(inside);
        if (!text.at("CALL") || !text.peek(1).isName()) {
            return scope.evaluate("(" + inside + "\n)");
        }
        SqlResult result = scope.execute(inside);
        return result.rows().isEmpty() ? SqlValue.NULL : result.value(0, 0);
    }

    private ScriptStep raiseStatement(SqlToken location) {
        if (cursor.at(";")) {
            return scope -> BlockParser.raise(scope, scope.currentException().orElseThrow(location::unexpected));
        }
        String name = cursor.identifier();
        SqlError error = requireDeclared(name);
        return scope -> BlockParser.raise(scope, new RaisedException(name, error, location));
    }

    private ScriptStep cursorStatement(SqlToken verb, String name) {
        if (verb.is("OPEN") && cursor.accept("USING", "(")) {
            List<String> arguments = cursor.commaSeparated(() -> FragmentParser.expression(cursor));
            cursor.expect(")");
            return ScriptStep.of(scope -> {
                BlockScope bound = scope.inner(List.of());
                for (int i = 0; i < arguments.size(); i++) {
                    bound.declare(QualifiedName.of(Integer.toString(i + 1)), scope.evaluate(arguments.get(i)));
                }
                BlockScope.CursorState rows = scope.cursor(name);
                rows.result = allRows(bound, name);
                rows.next = 0;
            });
        }
        if (!verb.is("FETCH")) {
            return ScriptStep.of(scope -> {
                BlockScope.CursorState rows = scope.cursor(name);
                rows.result = verb.is("OPEN") ? allRows(scope, name) : null;
                rows.next = 0;
            });
        }
        cursor.expect("INTO");
        List<String> targets = targets(cursor);
        return ScriptStep.of(scope -> {
            BlockScope.CursorState rows = scope.cursor(name);
            SqlResult result = rows.result;
            if (result == null) {
                throw new SqlError(SqlErrors.UNKNOWN_CODE, "P0000", "Cursor " + name + " is not open.");
            }
            assignRow(scope, targets, result, rows.next++);
        });
    }

    private SqlError exception() {
        if (!cursor.accept("(")) {
            return new SqlError(HIGHEST_CODE, "P0001", "");
        }
        long code = cursor.integer();
        if (code < LOWEST_CODE || code > HIGHEST_CODE) {
            throw cursor.previous().unexpected();
        }
        cursor.expect(",");
        String message = cursor.string();
        // Documented: the message must not contain a double quote. The error is a guess.
        if (message.contains("\"")) {
            throw cursor.previous().unexpected();
        }
        cursor.expect(")");
        return new SqlError((int) code, "P0001", message);
    }

    private SqlError requireDeclared(String name) {
        SqlError error = exceptions.get(name);
        if (error == null) {
            throw SqlError.compilation(904, "42000", "invalid identifier '" + name + "'");
        }
        return error;
    }

    private boolean acceptDefault() {
        return cursor.accept("DEFAULT") || cursor.accept(":=");
    }

    /** Consumes a statement in parentheses, and checks its syntax. */
    String parenthesizedStatement() {
        SqlToken first = cursor.peek(1);
        String sql = cursor.parenthesized();
        check(cursor.source().substring(first.start(), cursor.previous().start()), first);
        return sql;
    }

    /** Checks a statement's syntax. An error has its line and position in the block, not in the statement. */
    private void check(String sql, SqlToken first) {
        checkSql.accept("\n".repeat(first.line() - 1) + " ".repeat(first.position()) + sql);
    }

    private static List<String> targets(SqlCursor list) {
        return list.commaSeparated(() -> {
            list.accept(":");
            return list.identifier();
        });
    }

    /** Assigns a row to variables. After the last row, they become NULL. */
    private static void assignRow(BlockScope scope, List<String> targets, SqlResult result, int row) {
        if (targets.size() != result.columns().size()) {
            throw new SqlError(
                    SqlErrors.UNKNOWN_CODE,
                    "P0000",
                    "INTO names %s variables for %s columns."
                            .formatted(targets.size(), result.columns().size()));
        }
        for (int i = 0; i < targets.size(); i++) {
            scope.assign(targets.get(i), row < result.rows().size() ? result.value(row, i) : SqlValue.NULL);
        }
    }

    private static BlockScope.CursorState openCursor(SqlResult result) {
        BlockScope.CursorState rows = new BlockScope.CursorState("");
        rows.result = result;
        return rows;
    }

    /**
     * A variable declared without a type gets the type of its first value, but with the default length or precision.
     */
    private static ColumnType widest(ColumnType type) {
        return switch (type.kind()) {
            case FIXED -> ColumnType.number(ColumnType.MAX_PRECISION, type.scale());
            case TEXT -> ColumnType.TEXT;
            default -> type;
        };
    }
}
