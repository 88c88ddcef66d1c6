package dev.dagctl.sql;

import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.TokenList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A data type under the name that Snowflake reports for it, so that INT and NUMBER(38, 0) are equal.
 *
 * @param parameters the text in parentheses, or empty if the type has its default size
 */
public record DataType(String base, String parameters) {
    public static final int MAX_PRECISION = 38;

    private static final Pattern PARTS = Pattern.compile("([^(]*+)(?:\\((.*)\\))?", Pattern.DOTALL);

    /** Each line has Snowflake's own name for a type, followed by its synonyms. */
    private static final Map<String, String> NAMES = names("""
            NUMBER,DECIMAL,DEC,NUMERIC,INT,INTEGER,BIGINT,SMALLINT,TINYINT,BYTEINT
            FLOAT,FLOAT4,FLOAT8,DOUBLE,DOUBLE PRECISION,REAL
            VARCHAR,STRING,TEXT,CHAR,CHARACTER,NCHAR,NVARCHAR,NVARCHAR2,VARCHAR2,CHAR VARYING,NCHAR VARYING,CHARACTER VARYING
            BINARY,VARBINARY
            TIMESTAMP_NTZ,TIMESTAMP,DATETIME,TIMESTAMPNTZ,TIMESTAMP WITHOUT TIME ZONE
            TIMESTAMP_LTZ,TIMESTAMPLTZ,TIMESTAMP WITH LOCAL TIME ZONE
            TIMESTAMP_TZ,TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE
            """);

    private static final Pattern SIZED = Pattern.compile("NUMBER|VARCHAR|BINARY|TIME|TIMESTAMP_\\w+|DECFLOAT");
    private static final Pattern OTHERS =
            Pattern.compile("FLOAT|BOOLEAN|DATE|VARIANT|OBJECT|ARRAY|MAP|VECTOR|GEOGRAPHY|GEOMETRY|FILE|UUID");
    private static final Pattern DEFAULT_SIZES = Pattern.compile(
            "NUMBER 38,0|VARCHAR (16777216|134217728)|BINARY (8388608|67108864)|TIME\\w* 9|DECFLOAT 38");

    private static final Set<String> STRUCTURED = Set.of("ARRAY", "OBJECT", "MAP");
    private static final int MAX_NESTING = 50;

    /** Parses any text without failing. Use {@link #isKnown} to check that it was a type. */
    public static DataType parse(String written) {
        return parse(written, 0);
    }

    private static DataType parse(String written, int depth) {
        TokenList tokens = new TokenList(written);
        if (depth < MAX_NESTING
                && tokens.isAny(0, STRUCTURED)
                && tokens.is(1, "(")
                && tokens.isGroup(1)
                && tokens.after(1) == tokens.size()) {
            String elements = written.substring(
                    tokens.get(1).end(), tokens.get(tokens.size() - 1).start());
            return new DataType(
                    tokens.keyword(0),
                    CommaSplitter.split(elements).stream()
                            .map(item -> element(item, tokens.is(0, "OBJECT"), depth + 1))
                            .collect(Collectors.joining(",")));
        }
        String text = compact(written).replaceFirst("^TIMESTAMP(\\(\\d\\))(WITH.*)", "TIMESTAMP $2$1");
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            return new DataType(text, "");
        }
        String base = NAMES.getOrDefault(parts.group(1), parts.group(1));
        String parameters =
                Objects.requireNonNullElse(parts.group(2), parts.group(1).matches("N?CHAR|CHARACTER") ? "1" : "");
        parameters += base.equals("NUMBER") && parameters.matches("\\d+") ? ",0" : "";
        return new DataType(base, DEFAULT_SIZES.matcher(base + " " + parameters).matches() ? "" : parameters);
    }

    /** Returns a type as DESCRIBE reports it, without the collation that may follow. */
    public static String withoutCollation(String described) {
        return described.replaceFirst("(?is)\\s++COLLATE\\s.*", "");
    }

    /** Normalizes one element of a structured type. An OBJECT's keys are case-sensitive, so they keep their case. */
    private static String element(String written, boolean hasKey, int depth) {
        TokenList tokens = new TokenList(written);
        boolean required = tokens.is(tokens.size() - 2, "NOT", "NULL");
        int from = hasKey ? tokens.get(0).end() : 0;
        int to = required ? tokens.get(tokens.size() - 2).start() : written.length();
        return (hasKey ? tokens.get(0).text() + " " : "")
                + parse(written.substring(Math.min(from, to), to), depth)
                + (required ? " NOT NULL" : "");
    }

    private static String compact(String written) {
        return new UserSql(written).normalized().replaceAll(" ?([(),]) ?", "$1");
    }

    /**
     * Whether the type contains a plain TIMESTAMP, which can be any of three types depending on the parameter
     * TIMESTAMP_TYPE_MAPPING.
     */
    public static boolean dependsOnTimestampMapping(String written) {
        return compact(written).matches("(?s).*\\bTIMESTAMP(\\(\\d\\))?([,)].*| ?NOT NULL.*)?");
    }

    public boolean isKnown() {
        return SIZED.matcher(base).matches()
                ? parameters.matches("(\\d+(,\\d+)?)?")
                : OTHERS.matcher(base).matches() && parameters.matches("[\\w ,()]*");
    }

    /** Returns the type without its size, which is how Snowflake compares the signatures of routines. */
    public DataType withoutSize() {
        return SIZED.matcher(base).matches()
                ? new DataType(base, "")
                : new DataType(base, parameters.replaceAll("\\(\\d+(,\\d+)?\\)", ""));
    }

    /** Returns the type without its size and without the types of its elements. */
    public DataType family() {
        return STRUCTURED.contains(base) ? new DataType(base, "") : withoutSize();
    }

    public boolean isSemiStructured() {
        return base.equals("VARIANT") || STRUCTURED.contains(base);
    }

    /** The number of digits of a NUMBER. */
    public int precision() {
        return parameters.isEmpty()
                ? MAX_PRECISION
                : Integer.parseInt(parameters.split(",", -1)[0]);
    }

    /** The number of digits that a NUMBER has after the decimal point. */
    public int scale() {
        return parameters.isEmpty() ? 0 : Integer.parseInt(parameters.split(",", -1)[1]);
    }

    public Sql sql() {
        return Sql.fromUser(new UserSql(toString()));
    }

    /** Returns NULL cast to this type. Call it only if {@link #isKnown}. */
    public Sql typedNull() {
        return Sql.of("NULL::%s", sql());
    }

    private static Map<String, String> names(String table) {
        Map<String, String> names = new HashMap<>();
        table.lines()
                .map(line -> List.of(line.split(",", -1)))
                .forEach(line -> line.forEach(name -> names.put(name, line.get(0))));
        return names;
    }

    @Override
    public String toString() {
        return parameters.isEmpty() ? base : base + "(" + parameters + ")";
    }
}
