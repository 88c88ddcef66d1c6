package dev.dagctl.sql.lineage;

import static dev.dagctl.sql.parse.TokenList.words;

import dev.dagctl.sql.parse.DdlHeader;
import dev.dagctl.sql.parse.DdlParser;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.StatementOutline;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Finds what in a text could have an effect that its {@link Lineage} does not show. Lineage tolerates what it does not
 * know. This accepts only the statements that it lists, because the text is about to be run.
 */
final class SideEffectCheck {
    private static final int MAX_NESTING = 8;
    private static final Set<String> QUERIES = words("SELECT WITH (");
    private static final Set<String> CONTROL = words("BREAK CLOSE CONTINUE EXIT FETCH ITERATE NULL OPEN RAISE");
    private static final Set<String> TRANSACTION = words("BEGIN COMMIT ROLLBACK START");
    private static final Set<String> TABLE_MODIFIERS = words("GLOBAL LOCAL TEMP TEMPORARY TRANSIENT VOLATILE");
    private static final Set<String> TABLE_ACTIONS = words("ADD ALTER DROP MODIFY RENAME SWAP");
    private static final Set<String> OTHER_OBJECTS = words("CONTACT METRIC POLICY REFERENCES SEARCH TAG TEMPLATE");
    private static final Set<String> VERBS = words("""
        ALTER BEGIN CALL COMMENT COMMIT COPY CREATE DECLARE DELETE DESC DESCRIBE DROP EXPLAIN GET GRANT INSERT LIST LS \
        MERGE PUT REMOVE REVOKE RM ROLLBACK SET SHOW TRUNCATE UNDROP UNSET UPDATE USE""");

    /** These are never a bare name, so each must belong to a statement that was accepted. */
    private static final Set<String> RESERVED_VERBS = words("ALTER CREATE DELETE DROP GRANT INSERT REVOKE UPDATE");

    private static final Set<String> NOTIFICATIONS = words("SYSTEM$SEND_EMAIL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION");
    private static final Set<String> HARMLESS_SYSTEM_CALLS = words("SYSTEM$STREAM_HAS_DATA SYSTEM$TYPEOF");
    private static final Set<String> SESSION_READERS = words("GETVARIABLE LAST_QUERY_ID LAST_TRANSACTION RESULT_SCAN");

    private final TokenList tokens;
    private final List<String> skipReasons = new ArrayList<>();
    private final List<ParsedName> temporaryTables = new ArrayList<>();
    private final Set<Integer> acceptedVerbs = new HashSet<>();
    private boolean controlsTransactions;

    SideEffectCheck(TokenList tokens, boolean isExpression) {
        this.tokens = tokens;
        if (!tokens.isWellFormed(0, tokens.size())) {
            skipReasons.add("has a bracket, quote or comment that is not closed");
            return;
        }
        for (int index = 0; index < tokens.size(); index++) {
            skipReasonAt(index).ifPresent(skipReasons::add);
        }
        if (!isExpression) {
            readStatements();
        } else if (tokens.find(0, tokens.size(), Set.of(";")) < tokens.size()) {
            skipReasons.add("has more than one statement");
        }
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.isAny(index, RESERVED_VERBS)
                    && !acceptedVerbs.contains(index)
                    && !tokens.is(index, "INSERT", "(")) {
                skipReasons.add("has %s where dagctl does not expect it".formatted(tokens.keyword(index)));
            }
        }
    }

    /** Returns the first reason not to run the text, as words that follow "it". */
    Optional<String> skipReason() {
        return skipReasons.stream().findFirst();
    }

    List<ParsedName> temporaryTables() {
        return temporaryTables;
    }

    boolean controlsTransactions() {
        return controlsTransactions;
    }

    private Optional<String> skipReasonAt(int index) {
        Token token = tokens.get(index);
        // Quotes or a qualifier do not change what a system function does.
        String name = token.isName() ? token.identifier().name().toUpperCase(Locale.ROOT) : "";
        boolean isCall = tokens.is(index + 1, "(");
        if (tokens.is(index, "EXECUTE", "IMMEDIATE")) {
            return Optional.of("runs dynamic SQL with EXECUTE IMMEDIATE");
        }
        if (tokens.is(index, "IDENTIFIER", "(")
                || (tokens.is(index, "TABLE", "(") && tokens.get(index + 2).type() == Token.Type.STRING)) {
            return Optional.of("names an object with %s()".formatted(name));
        }
        if (isTableArgument(index)) {
            return Optional.of("passes a table as an argument");
        }
        if (NOTIFICATIONS.contains(name)) {
            return Optional.of("sends a notification");
        }
        if (isCall
                && (SESSION_READERS.contains(name)
                        || (name.startsWith("SYSTEM$") && !HARMLESS_SYSTEM_CALLS.contains(name)))) {
            return Optional.of("calls " + name);
        }
        if (tokens.is(index, "->>")) {
            return Optional.of("uses the pipe operator");
        }
        if (tokens.is(index, "PROCEDURE") && (isCall || tokens.is(index + 2, "("))) {
            return Optional.of("defines a procedure");
        }
        return tokens.keyword(index).matches("\\$[A-Z_].*")
                ? Optional.of("reads the session variable " + token.text())
                : Optional.empty();
    }

    /** Tells {@code f(TABLE(orders))} from a table function in a FROM clause. */
    private boolean isTableArgument(int index) {
        return tokens.is(index, "TABLE")
                && tokens.isAny(index - 1, Set.of("(", ",", "=>"))
                && !(tokens.is(index + 1, "(")
                        && tokens.is(ParsedName.at(tokens, index + 2).to(), "("));
    }

    private void readStatements() {
        StatementOutline outline = new StatementOutline(tokens);
        if (outline.unclosed().isPresent()) {
            skipReasons.add("has a block with no END");
        }
        for (StatementOutline.Part part : outline.parts()) {
            if (part.isStatement()) {
                readStatement(part.span().from(), part.span().to(), 0);
            } else {
                readExpression(part.span().from(), part.span().to(), 0);
            }
        }
    }

    private void readStatement(int from, int to, int nesting) {
        String verb = tokens.is(from + 1, ":=") ? "LET" : tokens.keyword(from);
        acceptedVerbs.add(from);
        switch (verb) {
            case "INSERT", "UPDATE", "DELETE", "CALL" -> {}
            case "MERGE" -> acceptVerbsAfter(Set.of("THEN"), from, to);
            case "LET", "RETURN" -> readExpression(from + 1, to, nesting);
            case "CREATE", "ALTER", "DROP", "TRUNCATE" -> readDdl(from, to);
            default -> {
                controlsTransactions |= TRANSACTION.contains(verb);
                if (!QUERIES.contains(verb) && !CONTROL.contains(verb) && !TRANSACTION.contains(verb)) {
                    skipReasons.add(verb.isEmpty() ? "has a statement that dagctl cannot read" : "runs " + verb);
                }
            }
        }
    }

    private void acceptVerbsAfter(Set<String> words, int from, int to) {
        for (int word = tokens.find(from, to, words); word < to; word = tokens.find(word + 1, to, words)) {
            acceptedVerbs.add(word + 1);
        }
    }

    /** A Scripting expression can hold a statement in parentheses, as in {@code result := (DELETE FROM t)}. */
    private void readExpression(int from, int to, int nesting) {
        for (int open = from; open < to; open++) {
            Token second = tokens.get(open + 2);
            boolean startsStatement = tokens.isAny(open + 1, VERBS) && second.type() != Token.Type.SYMBOL;
            boolean isAssigned = tokens.isAny(open - 1, Set.of(":=", "DEFAULT", "IN", "(", "RETURN", "FOR"));
            if (tokens.is(open, "(") && startsStatement && isAssigned) {
                if (tokens.after(open) == to && nesting < MAX_NESTING) {
                    readStatement(open + 1, to - 1, nesting + 1);
                } else {
                    skipReasons.add("runs %s inside an expression".formatted(tokens.keyword(open + 1)));
                }
                return;
            }
            if (tokens.is(open, "ASYNC", "(")) {
                skipReasons.add("runs ASYNC");
            } else if (tokens.is(open, "FOR")
                    && tokens.isAny(open + 1, VERBS)
                    && tokens.get(open + 2).isName()) {
                skipReasons.add("runs %s in a cursor".formatted(tokens.keyword(open + 1)));
            }
        }
    }

    private void readDdl(int from, int to) {
        TokenCursor cursor = new TokenCursor(tokens, from);
        DdlHeader header = DdlParser.readHeader(cursor).orElseThrow();
        if (!header.objectType().equals("TABLE") || !header.hasOnlyModifiers(TABLE_MODIFIERS)) {
            String type = header.objectType().isEmpty() ? tokens.keyword(from + 1) : header.objectType();
            skipReasons.add("runs "
                    + String.join(" ", tokens.keyword(from), String.join(" ", header.modifiers()), type)
                            .replace("  ", " "));
            return;
        }
        acceptedVerbs.add(tokens.is(from, "CREATE", "OR", "ALTER") ? from + 2 : from);
        ParsedName name = ParsedName.at(tokens, cursor.position());
        if (header.isTemporary()) {
            temporaryTables.add(name);
        }
        if (header.verb() == DdlHeader.Verb.ALTER) {
            if (!tokens.isAny(name.to(), TABLE_ACTIONS)) {
                skipReasons.add("runs ALTER TABLE ... " + tokens.keyword(name.to()));
            }
            for (int index = name.to(); index < to; index++) {
                acceptedVerbs.add(index);
            }
        }
        int query = header.verb().isCreate() ? tokens.find(name.to(), to, Set.of("AS")) : to;
        for (int index = name.to(); index < query; index++) {
            boolean isColumnName = tokens.isAny(index - 1, Set.of("(", ",", "COLUMN")) && !tokens.is(index + 1, "(");
            if (tokens.isAny(index, OTHER_OBJECTS) && !isColumnName) {
                skipReasons.add("defines a table with " + tokens.keyword(index));
            }
            // Lineage does not read the columns, so nothing that they use would be redirected.
            if (tokens.is(index, "SELECT")) {
                skipReasons.add("has SELECT where dagctl does not expect it");
            }
            if (tokens.is(index - 1, ".") && tokens.is(index + 1, "(")) {
                skipReasons.add(
                        "defines a column that calls " + tokens.get(index).text());
            }
        }
    }
}
