package dev.dagctl.testing;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.release.compile.SqlCompiler;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The emulator's refusal of a statement, with the name and the position that its message gives. */
final class CompileError {
    private static final int NOT_GROUPED = 979;
    private static final int TOO_FEW_ARGUMENTS = 938;
    private static final int TOO_MANY_ARGUMENTS = 939;
    private static final int ARGUMENT_TYPES = 1044;
    private static final int UNION_WIDTH = 1789;
    private static final int BAD_POSITION = 2024;
    private static final int DUPLICATE_COLUMN = 2025;
    private static final int UNORDERED_WINDOW = 2061;
    private static final int UNKNOWN_TABLE_FUNCTION = 2143;

    private static final String COUNT_COLUMNS = "look for a missing comma, or a * whose table has changed";

    /**
     * The errors that Snowflake would give too, each with its hint. Errors about types are left out, because the emulator
     * converts fewer values implicitly.
     */
    private static final Map<Integer, String> STRUCTURAL = Map.of(
            TOO_FEW_ARGUMENTS,
            "look for a missing comma or a misplaced bracket",
            TOO_MANY_ARGUMENTS,
            "look for a stray comma or a misplaced bracket",
            NOT_GROUPED,
            "add it to GROUP BY, or aggregate it",
            UNION_WIDTH,
            COUNT_COLUMNS,
            SqlErrorException.INSERT_WIDTH,
            COUNT_COLUMNS,
            BAD_POSITION,
            "a number there is a position in the select list",
            DUPLICATE_COLUMN,
            "remove one, or give it another name with AS",
            SqlErrorException.AMBIGUOUS_COLUMN,
            "put its table's name or alias before it",
            UNORDERED_WINDOW,
            "add ORDER BY inside OVER (...)");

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
        return STRUCTURAL.getOrDefault(
                error.code(), "look for a missing or stray word, comma or bracket, here or just before");
    }

    boolean isAboutArguments() {
        return error.code() == ARGUMENT_TYPES;
    }

    /** Returns the calls that WHERE cannot contain, if that is what the error is about. */
    List<SqlMistake> misplacedInWhere(CompileUnit unit) {
        return error.reason().contains("WHERE clause cannot contain")
                ? new ErrorLocator(unit).misplacedInWhere()
                : List.of();
    }

    boolean isAmbiguousColumn() {
        return error.code() == SqlErrorException.AMBIGUOUS_COLUMN;
    }

    boolean isAtEnd() {
        return error.reason().contains("'<EOF>'");
    }

    boolean isUnknownFunction() {
        return error.code() == SqlErrorException.UNKNOWN_FUNCTION || error.code() == UNKNOWN_TABLE_FUNCTION;
    }

    boolean isMissingObject() {
        return error.isAccessError();
    }

    /** Whether the SQL itself is at fault, and not a limit of the emulator or an object that is missing there. */
    boolean isMistake() {
        return missingColumn().isPresent() || isSyntaxError() || STRUCTURAL.containsKey(error.code());
    }

    /** The tokens of the name or symbol that the message is about. */
    List<Token> subject() {
        if (error.code() == SqlErrorException.INSERT_WIDTH) {
            return Lexer.tokens("INSERT");
        }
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
        List<List<Token>> whole = occurrences(written, wanted);
        // The message qualifies an ungrouped column even if the query does not.
        List<List<Token>> matches = isPath && (whole.isEmpty() || error.code() == NOT_GROUPED)
                ? occurrences(written, wanted.subList(wanted.size() - 1, wanted.size()))
                : whole;
        if (matches.isEmpty()) {
            return isAtEnd() && to > from
                    ? Optional.of(new Finding.PropertyLocation(key, to - 1, to))
                    : Optional.empty();
        }
        List<Token> match = atPosition(written, wanted, matches)
                .or(() -> likeliest(unit, Stream.concat(whole.stream(), matches.stream())))
                .orElse(matches.get(0));
        return Optional.of(new Finding.PropertyLocation(
                key,
                from + match.get(0).start(),
                from + match.get(match.size() - 1).end()));
    }

    private Optional<List<Token>> likeliest(CompileUnit unit, Stream<List<Token>> matches) {
        ErrorLocator places = new ErrorLocator(unit);
        IntPredicate isLikely = switch (error.code()) {
            case SqlErrorException.AMBIGUOUS_COLUMN -> places::mayBeAmbiguous;
            case NOT_GROUPED -> places::mayBeUngrouped;
            case UNORDERED_WINDOW -> places::isUnordered;
            default -> offset -> true;
        };
        return matches.filter(match -> isLikely.test(match.get(0).start())).findFirst();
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
        boolean isQuoted =
                embedded < 0 || sent.substring(0, embedded).stripTrailing().endsWith("$$");
        return Stream.of(
                        inSent - Math.max(0, embedded),
                        offset(written, isQuoted ? line - 1 : line, column),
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
