package dev.dagctl.emulator.parsing;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Syntax that Snowflake accepts, or may accept, and that the emulator's parsers do not know. A parser that stops at one
 * of these forms reports an unsupported feature, because a syntax error would blame the user.
 */
final class UnsupportedSyntax {
    /**
     * Each line has a feature and its forms. In a form, {@code ^} comes before the token at which the parser stops,
     * {@code _} is any token, {@code $} is a session variable, {@code '} is a string, and a slash separates alternatives.
     */
    private static final String FORMS = """
        a session variable in this place; = ^ $; BETWEEN/AND/ROWS/RANGE ^ $; LIKE/WITH/COMMENT/IS ^ $
        a bind variable in this place; = ^ : _; LIKE/WITH/COMMENT/IS ^ : _; : _ ^ . _
        IDENTIFIER in this place; IDENTIFIER ( _ ) ^ (/.; IDENTIFIER ( : _ ) ^ (/.; TABLE ( IDENTIFIER ( _ ) ^ ); = IDENTIFIER ^ (
        TABLE in this place; INTO/UPDATE/FROM/(/,/=> ^ TABLE (
        the pipe operator; ^ -> >
        the spread operator; ^ * *
        a method call; ^ ! _ (
        a wildcard in this place; { ^ *; { ^ _ . *; . ^ * )
        a typed lambda argument; (/, _ ^ _ ->; ( _ ^ _ , _ _ ) ->; , _ ^ _ ) ->
        a structured type; ARRAY/OBJECT ^ (; ^ RENAME/ADD FIELDS
        an interval type; YEAR/DAY/HOUR/MINUTE ^ TO MONTH/HOUR/MINUTE/SECOND; INTERVAL _ _ ^ (
        a typed literal; DECFLOAT/UUID/DATETIME ^ _
        this form of SET; SET ^ ( _ ,
        this operator; ^ ^ =; =/<>/!= ^ NOT; IS NULL ^ ||
        a subquery without its own parentheses; (/,/=>/:=/DEFAULT/RETURN ^ SELECT/WITH; UNION/ALL/EXCEPT/MINUS/INTERSECT ^ WITH
        this window; OVER ( ^ ROWS/RANGE; ) ^ OVER (
        DATE_PART with FROM; DATE_PART ( _ ^ FROM
        RESAMPLE; RESAMPLE ( ^ USING; RESAMPLE ( USING ^ _; ^ RESAMPLE (
        SEMANTIC_VIEW; SEMANTIC_VIEW ^ (
        a table function without TABLE; FLATTEN/SPLIT_TO_TABLE/STRTOK_SPLIT_TO_TABLE/GENERATOR ^ (
        a name with an empty schema; . ^ . _
        this WITH clause; AS ^ PROCEDURE/MODEL/FUNCTION; , RECURSIVE ^ _
        WHERE before CONNECT BY; ^ START WITH; ^ CONNECT BY
        this form of GROUP BY; ^ WITH ROLLUP/CUBE
        a string as an alias in UNPIVOT or PIVOT; , _ AS ^ ' ,/); IN ( _ AS ^ ' ,/)
        this target of DML; MERGE INTO ^ (; UPDATE ^ (; TRUNCATE MATERIALIZED ^ VIEW
        a join as the source of MERGE; USING _ ^ JOIN/INNER/LEFT; USING _ _ ^ JOIN/INNER/LEFT; USING _ AS _ ^ JOIN/INNER/LEFT
        asynchronous statements; ^ ASYNC (
        this form of RETURN; RETURN ^ ;; RETURN TABLE ( SELECT/WITH ^ _
        CALL in an expression; ( CALL ^ _
        a variable without a type; DECLARE/LET _ ^ ;
        EXECUTE IMMEDIATE FROM; IMMEDIATE ^ FROM
        this kind of policy; ^ WITH AGGREGATION/JOIN/PROJECTION/PRIVACY POLICY; ^ AGGREGATION/JOIN/PROJECTION/PRIVACY POLICY; ^ WITH STORAGE LIFECYCLE; ^ STORAGE LIFECYCLE
        a data metric function; ^ WITH DATA METRIC; ^ DATA METRIC
        USING TEMPLATE; ^ USING TEMPLATE
        a virtual column; ^ GENERATED ALWAYS
        this form of an external table; ^ PARTITION BY (; ) ^ NOT NULL ,/)
        a list of columns in parentheses; ADD/DROP/COLUMN ^ ( _
        a comment without an equals sign; ^ COMMENT '
        a stream on a directory table; ON ^ DIRECTORY (
        DESCRIBE with TYPE; ^ TYPE = COLUMNS/STAGE
        """;

    private record Form(String feature, int before, List<List<String>> tokens) {}

    private static final List<Form> ALL =
            FORMS.lines().flatMap(UnsupportedSyntax::formsOf).toList();

    private UnsupportedSyntax() {}

    /** Returns the feature that the token at this index is part of, if it is a known one. */
    static Optional<String> at(List<SqlToken> tokens, int index) {
        return ALL.stream()
                .filter(form -> index >= form.before()
                        && index - form.before() + form.tokens().size() <= tokens.size())
                .filter(form -> IntStream.range(0, form.tokens().size())
                        .allMatch(offset -> form.tokens().get(offset).stream()
                                .anyMatch(word -> matches(tokens.get(index - form.before() + offset), word))))
                .map(Form::feature)
                .findFirst();
    }

    private static boolean matches(SqlToken token, String word) {
        return switch (word) {
            case "_" -> token.kind() != SqlToken.Kind.END;
            case "$" -> token.kind() == SqlToken.Kind.VARIABLE;
            case "'" -> token.kind() == SqlToken.Kind.STRING;
            default -> token.is(word);
        };
    }

    private static Stream<Form> formsOf(String line) {
        List<String> parts = List.of(line.split("; ", -1));
        return parts.stream().skip(1).map(form -> {
            List<String> words = new ArrayList<>(List.of(form.split(" ", -1)));
            int before = words.indexOf("^");
            words.remove(before);
            return new Form(
                    parts.get(0),
                    before,
                    words.stream().map(word -> List.of(word.split("/", -1))).toList());
        });
    }
}
