package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Snowflake's reserved words, and helpers for parsing names and aliases that must avoid them. */
public final class ReservedWords {
    /** From the list of reserved words in Snowflake's documentation. */
    private static final Set<String> RESERVED = words("""
            ALL ALTER AND ANY AS BETWEEN BY CHECK COLUMN CONNECT CREATE CURRENT DELETE DISTINCT DROP ELSE EXISTS
            FOLLOWING FOR FROM GRANT GROUP HAVING ILIKE IN INCREMENT INSERT INTERSECT INTO IS LIKE MINUS NOT NULL OF ON
            OR ORDER QUALIFY REGEXP REVOKE RLIKE ROW ROWS SAMPLE SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER
            UNION UNIQUE UPDATE VALUES WHENEVER WHERE WITH""");

    private static final Set<String> STARTS_A_CLAUSE = words("""
            ASOF CROSS DELETING EXCEPT FETCH FULL INNER JOIN LATERAL LEFT MATCH_CONDITION NATURAL RIGHT USING WHEN""");

    private ReservedWords() {}

    static boolean isName(SqlToken token) {
        return token.kind() == SqlToken.Kind.QUOTED_NAME
                || (token.kind() == SqlToken.Kind.WORD && !RESERVED.contains(token.value()));
    }

    public static String name(SqlCursor cursor) {
        if (!isName(cursor.peek())) {
            throw cursor.unexpected();
        }
        return cursor.identifier();
    }

    /** Consumes an alias, with or without AS, if one is next. */
    static @Nullable String alias(SqlCursor cursor) {
        if (cursor.accept("AS")) {
            return name(cursor);
        }
        SqlToken next = cursor.peek();
        boolean clause = next.kind() == SqlToken.Kind.WORD && STARTS_A_CLAUSE.contains(next.value());
        boolean limit = (next.is("LIMIT") || next.is("OFFSET")) && isCount(cursor.peek(1));
        return isName(next) && !clause && !limit && !cursor.at("DIRECTED", "JOIN") ? cursor.identifier() : null;
    }

    /** Throws an "unsupported feature" error if one of these space-separated token sequences is next. */
    public static void rejectUnsupported(SqlCursor cursor, String... features) {
        for (String feature : features) {
            if (cursor.at(feature.split(" ", -1))) {
                throw SqlError.unsupported(feature.replace(" (", ""));
            }
        }
    }

    private static boolean isCount(SqlToken token) {
        return token.kind() == SqlToken.Kind.NUMBER
                || token.kind() == SqlToken.Kind.VARIABLE
                || token.kind() == SqlToken.Kind.STRING
                || token.is("NULL")
                || token.is("?")
                || token.is(":");
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }
}
