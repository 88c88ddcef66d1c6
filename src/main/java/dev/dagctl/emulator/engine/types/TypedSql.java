package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An expression in DuckDB's SQL, with its Snowflake type. User text enters DuckDB's SQL only through this class, as a
 * quoted literal.
 *
 * @param literal the value, if it is known without running anything
 * @param random whether evaluating it twice may give different values
 */
public record TypedSql(
        String sql, ColumnType type, @Nullable SqlValue literal, boolean random) {
    /** The type of an untyped NULL, which converts to any other type. */
    public static final ColumnType UNTYPED = ColumnType.text(0);

    /** The widest integer type that fits in 64 bits, used for counts, positions and lengths. */
    public static final ColumnType COUNT = ColumnType.number(18, 0);

    public static final TypedSql NULL = of(new SqlValue(UNTYPED, null));

    private static final int MAX_SQL_LENGTH = 32_000_000;
    private static final int MAX_REPEATED_LENGTH = 4_000;
    private static final int MAX_REPEATED_BESIDE_SUBQUERY = 100_000;
    private static final Pattern PLACEHOLDER = Pattern.compile("#(\\d+)");

    public TypedSql {
        if (sql.length() > MAX_SQL_LENGTH) {
            throw SqlError.unsupported("an expression of this size");
        }
    }

    public static TypedSql of(SqlValue value) {
        return new TypedSql(DuckTypeMapping.literal(value), value.type(), value, false);
    }

    public static TypedSql text(String text) {
        return of(SqlValue.text(text));
    }

    public static TypedSql integer(long number) {
        return of(new SqlValue(COUNT, BigDecimal.valueOf(number)));
    }

    /**
     * Fills {@code #0}, {@code #1} and so on in a template. The template must come from this code, never from user
     * input.
     */
    public static TypedSql of(ColumnType type, String template, TypedSql... arguments) {
        return of(type, template, List.of(arguments));
    }

    /**
     * Fills a template. A random or long argument that the template repeats is evaluated only once, through a lambda.
     */
    public static TypedSql of(ColumnType type, String template, List<TypedSql> arguments) {
        int[] uses = new int[arguments.size()];
        PLACEHOLDER.matcher(template).results().forEach(found -> uses[Integer.parseInt(found.group(1))]++);
        List<String> fillings = new ArrayList<>();
        String opening = "";
        String closing = "";
        for (int index = 0; index < uses.length; index++) {
            TypedSql argument = arguments.get(index);
            boolean once = uses[index] > 1 && (argument.random || isTooLongToRepeat(argument, arguments));
            fillings.add(once ? "once" + index : argument.sql);
            if (once) {
                opening += "list_transform([" + argument.sql + "], lambda once" + index + ": ";
                closing += ")[1]";
            }
        }
        String body = PLACEHOLDER
                .matcher(template)
                .replaceAll(found -> Matcher.quoteReplacement(fillings.get(Integer.parseInt(found.group(1)))));
        return new TypedSql(
                "(" + opening + body + closing + ")",
                type,
                null,
                arguments.stream().anyMatch(TypedSql::random));
    }

    /** DuckDB allows no subquery in a lambda, so next to one an argument is repeated up to a much greater length. */
    private static boolean isTooLongToRepeat(TypedSql argument, List<TypedSql> all) {
        int length = argument.sql.length();
        return length > MAX_REPEATED_BESIDE_SUBQUERY
                || (length > MAX_REPEATED_LENGTH
                        && all.stream().noneMatch(other -> !other.equals(argument) && other.sql.contains("SELECT ")));
    }

    /** Joins the placeholders from index {@code from} up to, but excluding, {@code to}. */
    public static String placeholders(int from, int to, String separator) {
        return IntStream.range(from, to).mapToObj(index -> "#" + index).collect(Collectors.joining(separator));
    }

    public static String list(List<TypedSql> expressions) {
        return expressions.stream().map(TypedSql::sql).collect(Collectors.joining(", "));
    }

    /** Returns the same SQL with another type, which must have the same representation in DuckDB. */
    public TypedSql withType(ColumnType other) {
        return new TypedSql(sql, other, null, random);
    }

    public ColumnType.Kind kind() {
        return type.kind();
    }

    public boolean isUntyped() {
        return type.equals(UNTYPED);
    }

    public boolean isSemiStructured() {
        return DuckTypeMapping.isJson(type);
    }

    public boolean isTimestamp() {
        return kind() == ColumnType.Kind.TIMESTAMP_NTZ
                || kind() == ColumnType.Kind.TIMESTAMP_LTZ
                || kind() == ColumnType.Kind.TIMESTAMP_TZ;
    }

    public boolean hasDate() {
        return kind() == ColumnType.Kind.DATE || isTimestamp();
    }

    /**
     * Returns the value of a text literal, and throws for anything else; {@code role} names the argument in the error.
     */
    public String constantText(String role) {
        if (literal != null && literal.content() instanceof String text) {
            return text;
        }
        throw SqlError.unsupported(role + " that is not a text literal");
    }

    public int constantInteger(String role) {
        if (literal != null
                && literal.content() instanceof BigDecimal number
                && number.scale() == 0
                && number.toBigInteger().bitLength() < Integer.SIZE) {
            return number.intValue();
        }
        throw SqlError.unsupported(role + " that is not a small whole number");
    }

    /** The expression to sort and compare by. Variants sort by type first, and then by value rather than as JSON text. */
    public TypedSql sortKey() {
        return isSemiStructured() ? VariantConverter.call(ColumnType.TEXT, VariantOperation.SORT_KEY, this) : this;
    }
}
