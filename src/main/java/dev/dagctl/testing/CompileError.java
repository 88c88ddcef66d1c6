package dev.dagctl.testing;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.release.compile.SqlCompiler;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The emulator's refusal of a statement, with the name and the position that its message gives. */
final class CompileError {
    private static final int NOT_GROUPED = 979;
    private static final int AMBIGUOUS_COLUMN = 2028;
    private static final int UNKNOWN_FUNCTION = 2140;
    private static final int UNKNOWN_TABLE_FUNCTION = 2143;

    /**
     * Errors that Snowflake would give too: too few or too many arguments, a column that is not grouped, a wrong number
     * of columns in a UNION or an INSERT, a position beyond the select list, and a duplicate column. Errors about types
     * are left out, because the emulator converts fewer values implicitly.
     */
    private static final Set<Integer> STRUCTURAL =
            Set.of(938, 939, NOT_GROUPED, 1789, 2020, 2024, 2025, AMBIGUOUS_COLUMN);

    private static final Pattern POSITION = Pattern.compile("line (\\d{1,7}) at position (\\d{1,7})");
    private static final Pattern PREFIX =
            Pattern.compile("^SQL compilation error:\\s*(error line \\d+ at position \\d+\\s*)?");
    private static final Pattern SUBJECT = Pattern.compile(
            "(?:unexpected|identifier|column name) '(.+)'|Unknown [\\w -]*function (\\S+?)\\.?(?:\\s|$)|\\[(.+?)\\]");

    private final SqlErrorException error;
    private final String sent;

    CompileError(SqlErrorException error, String sent) {
        this.error = error;
        this.sent = sent;
    }

    String message() {
        return Messages.joinLines(
                        PREFIX.matcher(error.reason()).replaceFirst("").replaceFirst(" ?" + POSITION.pattern(), ":"))
                .replaceFirst("\\.$", "");
    }

    Optional<Identifier> missingColumn() {
        return SqlCompiler.missingColumn(error);
    }

    boolean isSyntaxError() {
        return error.code() == SqlErrorException.SYNTAX_ERROR;
    }

    String hint() {
        if (isSyntaxError()) {
            return "look for a missing or stray word, comma or bracket, here or just before";
        }
        return switch (error.code()) {
            case AMBIGUOUS_COLUMN -> "put its table's name or alias before it";
            case NOT_GROUPED -> "add it to GROUP BY, or aggregate it";
            default -> "if a source has changed, update it with dagctl sources";
        };
    }

    boolean isAmbiguousColumn() {
        return error.code() == AMBIGUOUS_COLUMN;
    }

    boolean isAtEnd() {
        return error.reason().contains("'<EOF>'");
    }

    boolean isUnknownFunction() {
        return error.code() == UNKNOWN_FUNCTION || error.code() == UNKNOWN_TABLE_FUNCTION;
    }

    boolean isMissingObject() {
        return error.isAccessError();
    }

    /** Whether the SQL itself is at fault, and not a limit of the emulator or an object that is missing there. */
    boolean isMistake() {
        return missingColumn().isPresent() || isSyntaxError() || STRUCTURAL.contains(error.code());
    }

    /** The tokens of the name or symbol that the message is about. */
    List<Token> subject() {
        Matcher found = SUBJECT.matcher(error.reason());
        return !found.find()
                ? List.of()
                : Stream.of(1, 2, 3)
                        .flatMap(group -> Stream.ofNullable(found.group(group)))
                        .flatMap(text -> Lexer.tokens(text).stream())
                        .toList();
    }

    /**
     * Finds the cause in the text from which the statement was made. That text may be embedded in
     * the statement, or have been rewritten. Returns empty if the message names nothing that is in it.
     */
    Optional<Finding.PropertyLocation> locate(CompileUnit unit) {
        String key = unit.range().key();
        int from = unit.range().start();
        int to = unit.range().end();
        String written = unit.sql();
        List<Token> subject = isAtEnd() ? List.of() : subject();
        boolean isPath = subject.size() > 1 && subject.get(1).is(".");
        List<Token> wanted = isPath || subject.isEmpty() ? subject : subject.subList(0, 1);
        List<List<Token>> matches = occurrences(written, wanted);
        if (matches.isEmpty() && isPath) {
            matches = occurrences(written, wanted.subList(wanted.size() - 1, wanted.size()));
        }
        if (matches.isEmpty()) {
            return isAtEnd() && to > from
                    ? Optional.of(new Finding.PropertyLocation(key, to - 1, to))
                    : Optional.empty();
        }
        List<Token> match = atPosition(written, wanted, matches).orElse(matches.get(0));
        return Optional.of(new Finding.PropertyLocation(
                key,
                from + match.get(0).start(),
                from + match.get(match.size() - 1).end()));
    }

    private Optional<List<Token>> atPosition(String written, List<Token> wanted, List<List<Token>> matches) {
        Matcher position = POSITION.matcher(error.reason());
        if (!position.find()) {
            return Optional.empty();
        }
        int line = Integer.parseInt(position.group(1));
        int column = Integer.parseInt(position.group(2));
        int inSent = offset(sent, line, column);
        int embedded = sent.lastIndexOf(written);
        List<List<Token>> sentMatches = occurrences(sent, wanted);
        if (embedded < 0 && sentMatches.size() == matches.size()) {
            return IntStream.range(0, matches.size())
                    .filter(index -> sentMatches.get(index).get(0).start() >= inSent)
                    .mapToObj(matches::get)
                    .findFirst();
        }
        // In a quoted body, lines are counted from the opening quote, which has a line of its own.
        return Stream.of(
                        inSent - Math.max(0, embedded),
                        offset(written, line - 1, column),
                        offset(written, line, column))
                .flatMap(start -> matches.stream().filter(match -> match.get(0).start() == start))
                .findFirst()
                .or(() -> matches.stream()
                        .filter(match -> match.get(0).start() >= offset(written, line, 0))
                        .findFirst());
    }

    private static int offset(String text, int line, int column) {
        return Stream.of(text.split("\n", -1))
                        .limit(Math.max(0, line - 1))
                        .mapToInt(earlier -> earlier.length() + 1)
                        .sum()
                + column;
    }

    private static List<List<Token>> occurrences(String text, List<Token> wanted) {
        List<Token> tokens = Lexer.tokens(text);
        return IntStream.rangeClosed(0, wanted.isEmpty() ? -1 : tokens.size() - wanted.size())
                .filter(start -> IntStream.range(0, wanted.size())
                        .allMatch(index -> isSame(tokens.get(start + index), wanted.get(index))))
                .mapToObj(start -> tokens.subList(start, start + wanted.size()))
                .toList();
    }

    private static boolean isSame(Token one, Token other) {
        return (one.isName() && other.isName())
                ? one.identifier().equals(other.identifier())
                : one.text().equals(other.text());
    }
}
