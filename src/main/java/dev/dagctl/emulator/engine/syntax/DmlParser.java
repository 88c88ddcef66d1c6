package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Parses INSERT, UPDATE, DELETE, MERGE and TRUNCATE. */
public final class DmlParser {
    private final SqlCursor cursor;
    private final QueryParser queries;
    private final ExpressionParser expressions;

    private DmlParser(SqlCursor cursor) {
        this.cursor = cursor;
        this.queries = new QueryParser(cursor);
        this.expressions = queries.expressions();
    }

    public static boolean atDml(SqlCursor cursor) {
        return Stream.of("INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE").anyMatch(cursor::at);
    }

    /** Parses one statement, which must extend to the end of the text. */
    public static DmlStatement parse(SqlCursor cursor) {
        DmlParser parser = new DmlParser(cursor);
        DmlStatement statement = switch (cursor.next().value()) {
            case "INSERT" -> parser.insert();
            case "UPDATE" -> parser.update();
            case "DELETE" -> parser.delete();
            case "MERGE" -> parser.merge();
            case "TRUNCATE" -> parser.truncate();
            default -> throw cursor.previous().unexpected();
        };
        cursor.expectEnd();
        return statement;
    }

    private DmlStatement insert() {
        boolean overwrite = cursor.accept("OVERWRITE");
        if (cursor.at("ALL") || cursor.at("FIRST")) {
            return multiInsert(overwrite);
        }
        cursor.expect("INTO");
        DmlStatement.Target target = new DmlStatement.Target(queries.table(), null);
        List<SqlExpression.Name> columns = columns();
        SqlQuery rows = cursor.at("VALUES") ? queries.values() : queries.query();
        ReservedWords.rejectUnsupported(cursor, "DELETING WHERE");
        return new DmlStatement.Insert(target, overwrite, columns, rows);
    }

    private DmlStatement multiInsert(boolean overwrite) {
        boolean firstOnly = cursor.next().is("FIRST");
        List<DmlStatement.When> branches = new ArrayList<>();
        while (cursor.accept("WHEN")) {
            SqlExpression condition = expressions.expression();
            cursor.expect("THEN");
            branches.add(new DmlStatement.When(condition, intoClauses()));
        }
        if (firstOnly && branches.isEmpty()) {
            throw cursor.unexpected();
        }
        List<DmlStatement.Into> otherwise = branches.isEmpty() || cursor.accept("ELSE") ? intoClauses() : List.of();
        return new DmlStatement.MultiInsert(overwrite, firstOnly, branches, otherwise, queries.query());
    }

    private List<DmlStatement.Into> intoClauses() {
        List<DmlStatement.Into> clauses = new ArrayList<>();
        do {
            cursor.expect("INTO");
            clauses.add(new DmlStatement.Into(
                    new DmlStatement.Target(queries.table(), null),
                    columns(),
                    cursor.accept("VALUES") ? expressions.parenthesizedList() : List.of()));
        } while (cursor.at("INTO"));
        return clauses;
    }

    private DmlStatement update() {
        DmlStatement.Target target = target();
        List<DmlStatement.Assignment> assignments = assignments();
        return new DmlStatement.Update(
                target, assignments, cursor.accept("FROM") ? queries.from() : null, queries.clause("WHERE"));
    }

    private DmlStatement delete() {
        cursor.expect("FROM");
        return new DmlStatement.Delete(
                target(), cursor.accept("USING") ? queries.from() : null, queries.clause("WHERE"));
    }

    private DmlStatement truncate() {
        cursor.accept("TABLE");
        boolean ifExists = cursor.accept("IF", "EXISTS");
        return new DmlStatement.Truncate(new DmlStatement.Target(queries.table(), null), ifExists);
    }

    private DmlStatement merge() {
        cursor.expect("INTO");
        DmlStatement.Target target = target();
        cursor.expect("USING");
        TableSource using = queries.source();
        cursor.expect("ON");
        SqlExpression on = expressions.expression();
        List<DmlStatement.Branch> branches = new ArrayList<>();
        do {
            branches.add(branch());
        } while (cursor.at("WHEN"));
        return new DmlStatement.Merge(target, using, on, branches);
    }

    private DmlStatement.Branch branch() {
        cursor.expect("WHEN");
        boolean matched = !cursor.accept("NOT");
        cursor.expect("MATCHED");
        SqlExpression condition = queries.clause("AND");
        cursor.expect("THEN");
        if (matched && cursor.accept("DELETE")) {
            return new DmlStatement.Branch(DmlStatement.Action.DELETE, condition, List.of(), List.of());
        }
        cursor.expect(matched ? "UPDATE" : "INSERT");
        if (cursor.accept("ALL", "BY", "NAME")) {
            return new DmlStatement.Branch(
                    matched ? DmlStatement.Action.UPDATE : DmlStatement.Action.INSERT, condition, List.of(), List.of());
        }
        if (matched) {
            List<DmlStatement.Assignment> assignments = assignments();
            return new DmlStatement.Branch(
                    DmlStatement.Action.UPDATE,
                    condition,
                    assignments.stream().map(DmlStatement.Assignment::column).toList(),
                    assignments.stream().map(DmlStatement.Assignment::value).toList());
        }
        List<SqlExpression.Name> columns = columns();
        cursor.expect("VALUES");
        return new DmlStatement.Branch(DmlStatement.Action.INSERT, condition, columns, expressions.parenthesizedList());
    }

    private DmlStatement.Target target() {
        return new DmlStatement.Target(queries.table(), ReservedWords.alias(cursor));
    }

    private List<SqlExpression.Name> columns() {
        if (queries.atParenthesizedQuery() || cursor.at("(", "VALUES") || !cursor.accept("(")) {
            return List.of();
        }
        List<SqlExpression.Name> columns = cursor.commaSeparated(expressions::name);
        cursor.expect(")");
        return columns;
    }

    private List<DmlStatement.Assignment> assignments() {
        cursor.expect("SET");
        return cursor.commaSeparated(() -> {
            SqlExpression.Name column = expressions.name();
            cursor.expect("=");
            return new DmlStatement.Assignment(column, expressions.expression());
        });
    }
}
