package dev.dagctl.testing;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds a misspelt data type or date part behind the emulator's refusal of one. Snowflake may know words that the emulator
 * does not, so a word is a mistake only if it starts like a known one and is within a typo of it.
 */
final class KeywordCheck {
    private static final Pattern UNKNOWN_TYPE = Pattern.compile("Unsupported data type '(\\w+)'");
    private static final Pattern UNKNOWN_PART = Pattern.compile("\\['(\\w+)'\\] is not a valid date/time component");

    private static final List<String> TYPES = List.of("""
            ARRAY BIGINT BINARY BOOLEAN CHAR CHARACTER DATE DATETIME DECIMAL DOUBLE FLOAT GEOGRAPHY GEOMETRY INT \
            INTEGER NUMBER NUMERIC OBJECT REAL SMALLINT STRING TEXT TIME TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ \
            TIMESTAMP_TZ TINYINT VARBINARY VARCHAR VARIANT\
            """.split(" ", -1));
    private static final List<String> DATE_PARTS = List.of("""
            YEAR YEARS QUARTER QUARTERS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS \
            MILLISECOND MICROSECOND NANOSECOND DAYOFWEEK DAYOFYEAR EPOCH_SECOND EPOCH_MILLISECOND\
            """.split(" ", -1));

    /** Real parts that only some functions take, and that are close to one of those above. */
    private static final Pattern OTHER_DATE_PARTS =
            Pattern.compile("DAYOF(WEEK(_?ISO)?|YEAR)|DY|EPOCH_(MILLI|MICRO|NANO)?SECONDS?");

    private final CompileUnit unit;
    private final TokenList tokens;

    KeywordCheck(CompileUnit unit) {
        this.unit = unit;
        tokens = new TokenList(unit.sql());
    }

    Optional<SqlMistake> find(String error) {
        Matcher type = UNKNOWN_TYPE.matcher(error);
        if (type.find()) {
            return mistake("data type", type.group(1), TYPES, this::mayBeType);
        }
        Matcher part = UNKNOWN_PART.matcher(error);
        return part.find()
                        && !OTHER_DATE_PARTS
                                .matcher(part.group(1).toUpperCase(Locale.ROOT))
                                .matches()
                ? mistake("date part", part.group(1), DATE_PARTS, this::mayBeDatePart)
                : Optional.empty();
    }

    private Optional<SqlMistake> mistake(String noun, String written, List<String> known, IntPredicate mayBeThere) {
        String word = written.toUpperCase(Locale.ROOT);
        Pattern whole = Pattern.compile("(?i)(?<![a-z_])" + word + "\\b");
        List<Integer> places = IntStream.range(0, tokens.size())
                .filter(index -> whole.matcher(tokens.get(index).text()).find() && !tokens.is(index + 1, "."))
                .boxed()
                .toList();
        Optional<Token> place = places.stream()
                .filter(mayBeThere::test)
                .findFirst()
                .or(() -> places.stream().findFirst())
                .map(tokens::get);
        return SpellingSuggestions.didYouMean(
                        word,
                        known.stream()
                                .filter(other -> other.charAt(0) == word.charAt(0))
                                .toList())
                .flatMap(hint -> place.map(token -> new SqlMistake(
                        Finding.error("unknown %s %s".formatted(noun, word), hint)
                                .withCode("sql-compile"),
                        unit.range().start() + token.start(),
                        unit.range().start() + token.end())));
    }

    private boolean mayBeType(int index) {
        return tokens.is(index - 1, "::") || (tokens.is(index - 1, "AS") && tokens.isAny(index + 1, Set.of("(", ")")));
    }

    private boolean mayBeDatePart(int index) {
        return tokens.isAny(index - 1, Set.of("(", "INTERVAL")) || tokens.is(index + 1, ")");
    }
}
