package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.StatementSplitter;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scripting.ScriptBlock;
import java.util.List;
import java.util.Set;

/** Splits requests into statements, and checks the syntax of statements without running them. */
public final class StatementSyntax {
    /** The first words of Snowflake's statements, apart from queries and DML. */
    private static final Set<String> VERBS = Set.of(
            "ALTER",
            "BEGIN",
            "CALL",
            "COMMENT",
            "COMMIT",
            "COPY",
            "CREATE",
            "DESC",
            "DESCRIBE",
            "DROP",
            "EXECUTE",
            "EXPLAIN",
            "GET",
            "GRANT",
            "LIST",
            "LS",
            "PUT",
            "REMOVE",
            "REVOKE",
            "RM",
            "ROLLBACK",
            "SET",
            "SHOW",
            "START",
            "UNDROP",
            "UNSET",
            "USE");

    /** The words that can follow the name of a task and cannot name a task graph. */
    private static final List<String> AFTER_TASK_NAME = List.of(
            "AS", "WHEN", "WITH", "SET", "TO", "FROM", "IS", "USING", "AFTER", "ADD", "REMOVE", "MODIFY", "UNSET",
            "CLONE", "EXECUTE", "RENAME");

    private static final int UNSUPPORTED = SqlError.unsupported("").code();

    private StatementSyntax() {}

    public static boolean isVerb(SqlToken token) {
        return token.kind() == SqlToken.Kind.WORD && VERBS.contains(token.value());
    }

    /** Whether the word after TASK is the keyword GRAPH. It is not reserved, so it may also be the task's name. */
    static boolean atGraphKeyword(SqlCursor cursor) {
        SqlToken next = cursor.peek(1);
        SqlToken then = cursor.peek(2);
        boolean last = then.is(";") || then.kind() == SqlToken.Kind.END;
        boolean continuesTask = then.is("=")
                || AFTER_TASK_NAME.stream().anyMatch(next::is)
                || (next.is("TAG") && then.is("("))
                || (next.is("RETRY") && (then.is("LAST") || then.is("GRAPH")))
                || (last && (next.is("SUSPEND") || next.is("RESUME") || next.is("AWAIT")));
        return cursor.at("GRAPH") && next.isName() && (then.is(".") || !continuesTask);
    }

    /** Checks the syntax of a block or a single statement. */
    public static void checkBody(SqlCursor cursor) {
        try {
            if (StatementSplitter.atBlock(cursor)) {
                ScriptBlock.parse(cursor, StatementSyntax::checkStatement);
            } else {
                checkStatement(cursor.rest());
            }
        } catch (SqlError e) {
            // SQL that only the emulator does not support can be deployed, and fails when it runs.
            if (e.code() != UNSUPPORTED) {
                throw e;
            }
        }
    }

    /**
     * Checks the syntax of a query or DML in full. Of any other statement, it checks only the first word and the
     * parentheses.
     */
    public static void checkStatement(String sql) {
        SqlCursor cursor = new SqlCursor(sql);
        if (FragmentParser.isEngineStatement(cursor)) {
            FragmentParser.checkSyntax(sql);
            return;
        }
        if (!isVerb(cursor.peek())) {
            throw cursor.unexpected();
        }
        while (!cursor.atEnd()) {
            if (cursor.at("(")) {
                cursor.parenthesized();
            } else if (cursor.next().is(")")) {
                throw cursor.previous().unexpected();
            }
        }
    }

    /**
     * Splits a request into {@code count} statements, or any number for 0. A single statement is returned as it was
     * sent.
     */
    public static List<String> split(String sql, int count) {
        List<String> statements = count == 1 && sql.indexOf(';') < 0 ? List.of(sql) : StatementSplitter.split(sql);
        if (statements.size() > 1 ? count != 0 && count != statements.size() : count > 1) {
            throw new SqlError(
                    8,
                    "0A000",
                    "Actual statement count %d did not match the desired statement count %d."
                            .formatted(statements.size(), count));
        }
        return statements.size() > 1 ? statements : List.of(sql);
    }
}
