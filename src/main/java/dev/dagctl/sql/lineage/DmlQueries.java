package dev.dagctl.sql.lineage;

import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Turns an INSERT or a MERGE into queries that read the same columns. */
final class DmlQueries {

    private final TokenList tokens;

    private DmlQueries(String text) {

        this.tokens = new TokenList(text);
    }

    /** Returns no queries for a statement that is neither an INSERT nor a MERGE. */
    static List<UserSql> of(UserSql statement) {
        DmlQueries dml = new DmlQueries(statement.text());
        return dml.tokens.is(0, "INSERT")
                ? dml.ofInsert()
                : dml.tokens.is(0, "MERGE", "INTO") ? dml.ofMerge() : List.of();
    }

    private List<UserSql> ofInsert() {
        int query = tokens.find(0, tokens.size(), Set.of("SELECT", "WITH"));
        return query < tokens.size() ? List.of(new UserSql(tokens.text(query, tokens.size()))) : List.of();
    }

    /** Builds two queries, because WHEN NOT MATCHED sees only the source, while WHEN MATCHED also sees the target. */
    private List<UserSql> ofMerge() {
        int using = tokens.find(0, tokens.size(), Set.of("USING"));
        int on = tokens.find(using, tokens.size(), Set.of("ON"));
        int clause = nextClause(on);
        if (clause == tokens.size()) {
            return List.of();
        }
        String source = tokens.text(using + 1, on);
        String joined = "%s JOIN %s ON %s".formatted(tokens.text(2, using), source, tokens.text(on + 1, clause));
        List<String> ofSource = new ArrayList<>(List.of("1"));
        List<String> ofBoth = new ArrayList<>(List.of("1"));
        while (clause < tokens.size()) {
            int end = nextClause(clause + 1);
            (tokens.is(clause + 1, "NOT") ? ofSource : ofBoth).addAll(expressions(clause, end));
            clause = end;
        }
        return List.of(select(ofSource, source), select(ofBoth, joined));
    }

    private List<String> expressions(int from, int to) {
        int action = from;
        while (action < to
                && !(tokens.is(action, "THEN") && tokens.isAny(action + 1, Set.of("UPDATE", "INSERT", "DELETE")))) {
            action = tokens.after(action);
        }
        List<String> expressions = new ArrayList<>();
        int and = tokens.find(from, action, Set.of("AND"));
        if (and < action) {
            expressions.add(tokens.text(and + 1, action));
        }
        int values = tokens.find(action, to, Set.of("VALUES"));
        if (values < to) {
            expressions.add(tokens.text(values + 2, tokens.after(values + 1) - 1));
        }
        int equals = tokens.find(action, values, Set.of("="));
        while (equals < values) {
            int comma = tokens.find(equals, values, Set.of(","));
            expressions.add(tokens.text(equals + 1, comma));
            equals = tokens.find(comma, values, Set.of("="));
        }
        return expressions;
    }

    private int nextClause(int from) {
        int index = from;
        while (index < tokens.size()
                && !tokens.is(index, "WHEN", "MATCHED")
                && !tokens.is(index, "WHEN", "NOT", "MATCHED")) {
            index = tokens.after(index);
        }
        return index;
    }

    private static UserSql select(List<String> expressions, String from) {
        return new UserSql("SELECT %s FROM %s".formatted(String.join(", ", expressions), from));
    }
}
