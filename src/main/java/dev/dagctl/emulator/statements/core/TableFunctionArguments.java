package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The arguments of a table function, such as those of INFORMATION_SCHEMA. A NULL argument counts as absent. */
public final class TableFunctionArguments {
    private static final int MAX_RESULT_LIMIT = 10_000;
    public static final Duration HISTORY_RETENTION = Duration.ofDays(7);

    private final StatementRequest request;
    private final String function;
    private final List<SqlValue> positional;
    private final Map<String, SqlValue> named;

    public TableFunctionArguments(
            StatementRequest request, String function, List<SqlValue> positional, Map<String, SqlValue> named) {
        this.request = request;
        this.function = function;
        this.positional = positional;
        this.named = new HashMap<>(named);
    }

    /**
     * Declares the function's parameters and rejects any other argument. Positional arguments take these names in
     * order.
     */
    public void declare(String... names) {
        List<String> allowed = List.of(names);
        if (positional.size() > names.length) {
            throw SqlError.compilation(939, "22023", "too many arguments for function [" + function + "]");
        }
        for (int i = 0; i < positional.size(); i++) {
            named.put(names[i], positional.get(i));
        }
        for (String name : named.keySet()) {
            if (!allowed.contains(name)) {
                throw SqlError.compilation(
                        937, "42601", "invalid argument [%s] for function [%s]".formatted(name, function));
            }
        }
    }

    public Optional<String> text(String name) {
        return Optional.ofNullable(named.get(name)).map(SqlValue::content).map(Object::toString);
    }

    public String required(String name) {
        return text(name)
                .orElseThrow(() -> SqlError.compilation(
                        938, "22023", "missing argument [%s] for function [%s]".formatted(name, function)));
    }

    public boolean flag(String name, boolean absent) {
        return valueAs(name, ColumnType.BOOLEAN).map(Boolean.class::cast).orElse(absent);
    }

    /** Whether the argument is absent or names {@code actual}. Documented: it is an unqualified name, in any case. */
    public boolean matches(String name, @Nullable String actual) {
        return text(name)
                .map(given -> actual != null && (given.equalsIgnoreCase(actual) || given.equals('"' + actual + '"')))
                .orElse(true);
    }

    public Optional<Instant> time(String name) {
        return valueAs(name, ColumnType.TIMESTAMP_LTZ).map(Instant.class::cast);
    }

    /** Returns the start of a time range. Documented: it must be within the last seven days. */
    public Instant rangeStart(String name, Duration byDefault) {
        Instant now = request.catalog().now();
        Instant start = time(name).orElse(now.minus(byDefault));
        if (start.isBefore(now.minus(HISTORY_RETENTION))) {
            throw SqlErrors.withUnknownCode("Cannot retrieve data from more than 7 days ago.");
        }
        return start;
    }

    public long limit(long byDefault) {
        long limit = valueAs("RESULT_LIMIT", ColumnType.INTEGER)
                .map(number -> ((BigDecimal) number)
                        .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                        .longValue())
                .orElse(byDefault);
        if (limit > MAX_RESULT_LIMIT) {
            throw SqlErrors.withUnknownCode(
                    "Value for parameter RESULT_LIMIT exceeds maximum allowable value (10,000).");
        }
        if (limit < 1) {
            throw SqlErrors.invalidValue(Long.toString(limit), "RESULT_LIMIT");
        }
        return limit;
    }

    private Optional<Object> valueAs(String name, ColumnType type) {
        return Optional.ofNullable(named.get(name))
                .map(value -> value.type().kind() == type.kind() ? value : request.cast(value, type))
                .map(SqlValue::content);
    }
}
