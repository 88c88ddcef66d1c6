package dev.dagctl.testing;

import dev.dagctl.model.Finding;
import dev.dagctl.sql.parse.StatementOutline.Span;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the cause of an error whose message has no position. A name often occurs several times, first in a CTE where
 * nothing is wrong with it.
 */
final class ErrorLocator {
    private static final Set<String> AGGREGATES = Set.of("COUNT", "COUNT_IF", "SUM", "AVG", "MIN", "MAX");
    private static final Set<String> END_A_QUERY = Set.of(")", ";", "UNION", "EXCEPT", "MINUS", "INTERSECT");
    private static final Set<String> LATER_CLAUSES = Set.of("WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "SELECT");

    private final CompileUnit unit;
    private final TokenList tokens;

    ErrorLocator(CompileUnit unit) {
        this.unit = unit;
        tokens = new TokenList(unit.sql());
    }

    /** Whether the name at this offset has no qualifier, and stands where there are several tables. */
    boolean mayBeAmbiguous(int offset) {
        int name = tokens.indexAt(offset);
        boolean isBare = !tokens.isAny(name - 1, Set.of(".", "AS", ":")) && !tokens.is(name + 1, ".");
        return isBare && selectAround(name).map(this::joins).orElse(true);
    }

    /** Whether the name at this offset is selected by a query with GROUP BY, outside a common aggregate. */
    boolean mayBeUngrouped(int offset) {
        int name = tokens.indexAt(offset);
        return selectAround(name)
                .filter(select -> find(select, "GROUP") < select.to() && name < find(select, "FROM"))
                .filter(select -> IntStream.range(select.from(), name)
                        .noneMatch(call -> tokens.isAny(call, AGGREGATES) && tokens.after(call + 1) > name))
                .isPresent();
    }

    /** Whether the call at this offset has a window with no ORDER BY. */
    boolean isUnordered(int offset) {
        int over = tokens.find(tokens.indexAt(offset), tokens.size(), Set.of("OVER"));
        Span window = new Span(over + 2, tokens.after(over + 1));
        return find(window, "ORDER") == window.to();
    }

    /** Returns the common aggregates and the window functions that stand directly in a WHERE clause. */
    List<SqlMistake> misplacedInWhere() {
        List<SqlMistake> found = new ArrayList<>();
        for (int where = 0; where < tokens.size(); where++) {
            int end = tokens.is(where, "WHERE") ? endOfClause(where) : where;
            for (int index = where; index < end; index = tokens.after(index)) {
                boolean isWindow = tokens.is(tokens.after(index + 1), "OVER");
                if (tokens.isGroup(index + 1) && (isWindow || tokens.isAny(index, AGGREGATES))) {
                    Finding finding = isWindow
                            ? Finding.error("WHERE cannot contain a window function", "move the condition to QUALIFY")
                            : Finding.error("WHERE cannot contain an aggregate", "move the condition to HAVING");
                    found.add(new SqlMistake(
                            finding.withCode("sql-compile"),
                            unit.range().start() + tokens.get(index).start(),
                            unit.range().start() + tokens.get(index).end()));
                }
            }
        }
        return found;
    }

    private boolean joins(Span select) {
        int from = find(select, "FROM");
        int end = endOfClause(from);
        return tokens.find(from, end, Set.of("JOIN", ",")) < end;
    }

    /** Returns the innermost SELECT that contains this token. */
    private Optional<Span> selectAround(int token) {
        return IntStream.iterate(token, index -> index >= 0, index -> index - 1)
                .filter(index -> tokens.is(index, "SELECT"))
                .mapToObj(index -> new Span(index, tokens.find(index, tokens.size(), END_A_QUERY)))
                .filter(select -> select.to() > token)
                .findFirst();
    }

    private int endOfClause(int keyword) {
        return tokens.find(keyword + 1, tokens.find(keyword, tokens.size(), END_A_QUERY), LATER_CLAUSES);
    }

    private int find(Span span, String word) {
        return tokens.find(span.from(), span.to(), Set.of(word));
    }
}
