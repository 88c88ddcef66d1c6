package dev.dagctl.emulator.scripting;

import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.syntax.ReservedWords;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.StatementSplitter;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.scripting.BlockScope.Handler;
import dev.dagctl.emulator.scripting.ScriptStep.Jump;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses blocks, branches and loops into executable statements. The grammar follows Snowflake's documentation. */
final class BlockParser {
    private static final int MAX_DEPTH = 100;
    private static final List<String> SEQUENCE_ENDS = List.of("END", "EXCEPTION", "ELSE", "ELSEIF", "WHEN", "UNTIL");

    private record Branch(String condition, ScriptStep body) {}

    /** Starts a loop. The predicate prepares the scope for the next iteration, and returns whether there is one. */
    private interface Iterations {
        Predicate<BlockScope> start(BlockScope outer);
    }

    private final SqlCursor cursor;
    private final SimpleStepParser simple;
    private int depth;
    private int loops;

    BlockParser(SqlCursor cursor, Consumer<String> checkSql) {
        this.cursor = cursor;
        this.simple = new SimpleStepParser(cursor, checkSql);
    }

    ScriptStep block() {
        List<ScriptStep> declarations = new ArrayList<>();
        if (cursor.accept("DECLARE")) {
            while (!cursor.at("BEGIN")) {
                declarations.add(
                        withErrorHandling(RaisedException.EXPRESSION_ERROR, cursor.peek(), simple.declaration()));
                cursor.expect(";");
            }
        }
        cursor.expect("BEGIN");
        ScriptStep body = sequence();
        List<Handler> handlers = new ArrayList<>();
        if (cursor.accept("EXCEPTION")) {
            do {
                handlers.add(handler());
            } while (cursor.at("WHEN"));
        }
        cursor.expect("END");
        return outer -> {
            BlockScope declared = outer.inner(List.of());
            declarations.forEach(declaration -> declaration.run(declared));
            BlockScope scope = declared.inner(handlers);
            try {
                return body.run(scope);
            } catch (RaisedException raised) {
                // An exception that matches a CONTINUE handler gets here only if that handler itself raised it.
                if (scope.handler(raised)
                        .filter(handler -> !handler.continues())
                        .isEmpty()) {
                    throw raised;
                }
                return scope.handle(raised);
            }
        };
    }

    private Handler handler() {
        cursor.expect("WHEN");
        Set<String> types = new HashSet<>();
        do {
            types.add(simple.exceptionType());
        } while (cursor.accept("OR"));
        boolean continues = !cursor.accept("EXIT") && cursor.accept("CONTINUE");
        cursor.expect("THEN");
        return new Handler(types, continues, sequence());
    }

    private ScriptStep sequence() {
        if (++depth > MAX_DEPTH) {
            throw SqlError.unsupported("blocks nested more than " + MAX_DEPTH + " deep");
        }
        List<ScriptStep> steps = new ArrayList<>();
        do {
            steps.add(statement());
            cursor.expect(";");
        } while (SEQUENCE_ENDS.stream().noneMatch(cursor::at));
        depth--;
        return outer -> {
            BlockScope scope = outer.inner(List.of());
            for (ScriptStep step : steps) {
                Jump jump = step.run(scope);
                if (jump != null) {
                    return jump;
                }
            }
            return null;
        };
    }

    private ScriptStep statement() {
        SqlToken first = cursor.peek();
        if (StatementSplitter.atBlock(cursor)) {
            return block();
        }
        Optional<ScriptStep> step = controlFlow().or(simple::scriptingStatement);
        return step.isPresent()
                ? withErrorHandling(RaisedException.EXPRESSION_ERROR, first, step.get())
                : withErrorHandling(RaisedException.STATEMENT_ERROR, first, simple.sqlStatement());
    }

    /**
     * Wraps a statement so that a SQL error becomes a Scripting exception, and a CONTINUE handler runs in place. A
     * cancellation is never caught.
     */
    private static ScriptStep withErrorHandling(String type, SqlToken location, ScriptStep step) {
        return scope -> {
            scope.session().throwIfCanceled();
            try {
                return step.run(scope);
            } catch (SqlError error) {
                scope.session().throwIfCanceled();
                if (error.isRecursionLimit()) {
                    // Snowflake would still be running the query, so no handler would see an error.
                    throw error;
                }
                RaisedException raised = new RaisedException(type, error, location);
                if (error.isUnsupported() && scope.findHandlingScope(raised).isPresent()) {
                    scope.session().noteCaughtLimit(error);
                }
                return raise(scope, raised);
            }
        };
    }

    static @Nullable Jump raise(BlockScope scope, RaisedException raised) {
        return scope.findHandlingScope(raised)
                .filter(catcher -> catcher.handler(raised).orElseThrow().continues())
                .orElseThrow(() -> raised)
                .handle(raised);
    }

    private Optional<ScriptStep> controlFlow() {
        if (cursor.peek(1).is(":=")) {
            return Optional.empty();
        }
        if (cursor.accept("IF")) {
            return Optional.of(ifStatement());
        }
        if (cursor.accept("CASE")) {
            return Optional.of(caseStatement());
        }
        if (cursor.accept("FOR")) {
            return Optional.of(doLoop(forIterations(), "FOR"));
        }
        if (cursor.accept("WHILE")) {
            String condition = condition();
            return Optional.of(doLoop(outer -> scope -> scope.isTrue(condition), "WHILE"));
        }
        if (cursor.accept("LOOP")) {
            return Optional.of(loop(outer -> scope -> true, loopBody(), "LOOP"));
        }
        if (cursor.accept("REPEAT")) {
            ScriptStep body = loopBody();
            cursor.expect("UNTIL");
            String condition = condition();
            Iterations iterations = outer -> {
                AtomicBoolean first = new AtomicBoolean(true);
                return scope -> first.getAndSet(false) || !scope.isTrue(condition);
            };
            return Optional.of(loop(iterations, body, "REPEAT"));
        }
        if (loops > 0 && Stream.of("BREAK", "EXIT", "CONTINUE", "ITERATE").anyMatch(cursor::at)) {
            SqlToken word = cursor.next();
            Jump leave = new ScriptStep.LoopJump(word.is("BREAK") || word.is("EXIT"), label());
            return Optional.of(scope -> leave);
        }
        return Optional.empty();
    }

    private ScriptStep ifStatement() {
        List<Branch> branches = new ArrayList<>();
        do {
            String condition = condition();
            cursor.expect("THEN");
            branches.add(new Branch(condition, sequence()));
        } while (cursor.accept("ELSEIF"));
        ScriptStep step = firstOf(branches);
        cursor.expect("END", "IF");
        return step;
    }

    private ScriptStep caseStatement() {
        String subject = cursor.at("WHEN") ? "" : "(" + FragmentParser.expression(cursor) + ") = ";
        List<Branch> branches = new ArrayList<>();
        do {
            cursor.expect("WHEN");
            String condition = subject + "(" + FragmentParser.expression(cursor) + ")";
            cursor.expect("THEN");
            branches.add(new Branch(condition, sequence()));
        } while (cursor.at("WHEN"));
        ScriptStep step = firstOf(branches);
        cursor.expect("END");
        cursor.accept("CASE");
        return step;
    }

    /**
     * Returns a statement that runs the first branch whose condition is true. Also consumes the ELSE, if there is one.
     */
    private ScriptStep firstOf(List<Branch> branches) {
        ScriptStep otherwise = cursor.accept("ELSE") ? sequence() : scope -> null;
        return scope -> {
            for (Branch branch : branches) {
                if (scope.isTrue(branch.condition())) {
                    return branch.body().run(scope);
                }
            }
            return otherwise.run(scope);
        };
    }

    /** Documented: the parentheses are required. */
    private String condition() {
        cursor.expect("(");
        String condition = cursor.at("SELECT") || cursor.at("WITH")
                ? simple.queryInParentheses()
                : FragmentParser.expression(cursor);
        cursor.expect(")");
        ReservedWords.rejectUnsupported(cursor, "AND", "OR");
        return "(" + condition + ")";
    }

    private Iterations forIterations() {
        String variable = cursor.identifier();
        cursor.expect("IN");
        if (cursor.peek(1).is("DO") || cursor.peek(1).is("LOOP") || atQueryBeforeLoop()) {
            boolean query = cursor.at("(");
            String rows = query ? simple.parenthesizedStatement() : cursor.identifier();
            return outer -> {
                SqlResult result = query ? outer.execute(rows) : SimpleStepParser.allRows(outer, rows);
                PrimitiveIterator.OfInt indexes =
                        IntStream.range(0, result.rows().size()).iterator();
                return scope -> {
                    if (!indexes.hasNext()) {
                        return false;
                    }
                    int row = indexes.nextInt();
                    for (int i = 0; i < result.columns().size(); i++) {
                        scope.declare(
                                QualifiedName.of(
                                        variable, result.columns().get(i).name()),
                                result.value(row, i));
                    }
                    return true;
                };
            };
        }
        boolean reverse = cursor.accept("REVERSE");
        String from = FragmentParser.expression(cursor);
        cursor.expect("TO");
        String to = FragmentParser.expression(cursor);
        return outer -> {
            long low = loopBound(outer, from);
            long high = loopBound(outer, to);
            AtomicLong counter = new AtomicLong(reverse ? high : low);
            return scope -> {
                long value = counter.getAndAdd(reverse ? -1 : 1);
                scope.declare(QualifiedName.of(variable), SqlValue.integer(value));
                return value >= low && value <= high;
            };
        };
    }

    private boolean atQueryBeforeLoop() {
        if (!cursor.at("(")) {
            return false;
        }
        int start = cursor.mark();
        cursor.parenthesized();
        boolean found = cursor.at("DO") || cursor.at("LOOP");
        cursor.reset(start);
        return found;
    }

    private static long loopBound(BlockScope scope, String expression) {
        if (scope.session().cast(scope.evaluate(expression), ColumnType.INTEGER).content()
                instanceof BigDecimal number) {
            return number.longValue();
        }
        throw new SqlError(100038, "22018", "The bound " + expression + " of a FOR loop is NULL.");
    }

    /** Parses the body of FOR or WHILE, which starts with either DO or LOOP. */
    private ScriptStep doLoop(Iterations iterations, String keyword) {
        if (cursor.accept("LOOP")) {
            return loop(iterations, loopBody(), "LOOP");
        }
        cursor.expect("DO");
        return loop(iterations, loopBody(), keyword);
    }

    private ScriptStep loopBody() {
        loops++;
        ScriptStep body = sequence();
        loops--;
        return body;
    }

    /** Consumes the END of a loop. As on Snowflake, only the statement's timeout limits the number of iterations. */
    private ScriptStep loop(Iterations iterations, ScriptStep body, String keyword) {
        cursor.expect("END", keyword);
        String label = label();
        return outer -> {
            BlockScope scope = outer.inner(List.of());
            for (Predicate<BlockScope> another = iterations.start(outer); another.test(scope); ) {
                Jump jump = body.run(scope);
                if (jump instanceof ScriptStep.LoopJump leave
                        && (leave.label() == null || leave.label().equals(label))) {
                    if (leave.breaks()) {
                        break;
                    }
                } else if (jump != null) {
                    return jump;
                }
            }
            return null;
        };
    }

    private @Nullable String label() {
        return cursor.at(";") ? null : cursor.identifier();
    }
}
