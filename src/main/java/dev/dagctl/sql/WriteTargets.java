package dev.dagctl.sql;

import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.DdlHeader;
import dev.dagctl.sql.parse.DdlParser;
import dev.dagctl.sql.parse.TokenCursor;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the objects that one of dagctl's own statements writes to. The scope guard relies on it, so it accepts only
 * the forms listed here, although the DDL parser can read more.
 */
public final class WriteTargets {
    /** Enough tokens to reach the target of any statement but an ALTER. The body after it need not be tokenized. */
    private static final int HEAD_TOKENS = 24;

    private static final String[] READ_VERBS = {"SHOW", "DESCRIBE", "DESC", "SELECT", "WITH", "EXPLAIN", "LIST", "("};
    private static final Set<String> MODIFIERS = Set.of("SECURE", "AGGREGATE", "TRANSIENT", "RECURSIVE");

    /** Only types whose objects are inside a schema. */
    private static final Set<String> OBJECT_TYPES = Set.of(
            "CODE BUNDLE",
            "DYNAMIC TABLE",
            "FILE FORMAT",
            "FUNCTION",
            "MATERIALIZED VIEW",
            "PIPE",
            "PROCEDURE",
            "SEQUENCE",
            "STAGE",
            "STREAM",
            "TABLE",
            "TASK",
            "TASK GRAPH",
            "VIEW");

    /** These calls are SELECTs, but they change the task that their first argument names. */
    private static final String[] TASK_CALLS = {
        "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS", "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE"
    };

    private final List<QualifiedName> targets = new ArrayList<>();

    private WriteTargets() {}

    /**
     * Returns the statement's targets, which are none for a read. Returns empty if the statement has an unknown form or
     * a target that is not fully qualified.
     */
    public static Optional<List<QualifiedName>> of(Sql statement) {
        String text = statement.toString();
        TokenCursor head = new TokenCursor(new TokenList(text, HEAD_TOKENS), 0);
        WriteTargets reader = new WriteTargets();
        // The last target of an ALTER can follow a signature or a list of any length.
        boolean understood = reader.readStatement(head.at("ALTER") ? new TokenCursor(text) : head);
        return understood ? Optional.of(List.copyOf(reader.targets)) : Optional.empty();
    }

    private boolean readStatement(TokenCursor cursor) {
        if (cursor.accept(TASK_CALLS)) {
            return readName(new TokenCursor(cursor.peek(1).value()));
        }
        if (cursor.accept(READ_VERBS) || cursor.accept("USE WAREHOUSE")) {
            return true;
        }
        if (cursor.accept(
                "INSERT INTO",
                "INSERT OVERWRITE INTO",
                "CREATE OR REPLACE TEMPORARY TABLE",
                "MERGE INTO",
                "DELETE FROM",
                "UPDATE")) {
            return readName(cursor);
        }
        if (cursor.accept("EXECUTE")) {
            return cursor.at("TASK") && readTypeAndName(cursor);
        }
        if (cursor.accept("GRANT", "REVOKE")) {
            while (!cursor.atEnd() && !cursor.at("ON")) {
                cursor.next();
            }
            return cursor.accept("ON") && readTypeAndName(cursor);
        }
        return DdlParser.readHeader(cursor)
                .map(header -> readDdl(header, cursor))
                .orElse(false);
    }

    private boolean readDdl(DdlHeader header, TokenCursor cursor) {
        return header.verb() != DdlHeader.Verb.COMMENT_ON
                && header.hasOnlyModifiers(MODIFIERS)
                && OBJECT_TYPES.contains(header.objectType())
                && readName(cursor)
                && (header.verb() != DdlHeader.Verb.ALTER || readFurtherTargets(cursor));
    }

    private boolean readTypeAndName(TokenCursor cursor) {
        return DdlParser.readObjectType(cursor).filter(OBJECT_TYPES::contains).isPresent() && readName(cursor);
    }

    /** An ALTER can list several dynamic tables, and a rename or a swap writes to both of its names. */
    private boolean readFurtherTargets(TokenCursor cursor) {
        while (cursor.accept(",")) {
            if (!readName(cursor)) {
                return false;
            }
        }
        if (cursor.at("(") && cursor.attempt(TokenCursor::readGroup).isEmpty()) {
            return false;
        }
        return !cursor.accept("RENAME TO", "SWAP WITH") || readName(cursor);
    }

    /** Accepts only a literal three-part name: no IDENTIFIER(), variable or omitted schema. */
    private boolean readName(TokenCursor cursor) {
        List<Identifier> path = new ArrayList<>();
        do {
            if (!cursor.peek(0).isName()) {
                return false;
            }
            path.add(cursor.next().identifier());
        } while (cursor.accept("."));
        return path.size() == 3 && targets.add(new SchemaName(path.get(0), path.get(1)).object(path.get(2)));
    }
}
