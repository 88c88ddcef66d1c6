package dev.dagctl.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.model.Durations;
import dev.dagctl.model.Json;
import dev.dagctl.model.Schedule;
import dev.dagctl.model.Value;
import dev.dagctl.model.Words;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The normal forms that properties have. */
public final class Forms {
    public static final NormalForm TEXT = new Simple(Value::exactly, Value::exactly, Forms::literal);

    public static final NormalForm NAME = new Simple(
            written -> Value.exactly(Identifier.parse(written).name()),
            Value::exactly,
            value -> Sql.name(new Identifier(value.text())));

    /** SQL that the user wrote. */
    public static final NormalForm SQL =
            new Simple(Forms::sql, Forms::sql, value -> Sql.written(new UserSql(value.text())));

    public static final NormalForm SCHEDULE = new Simple(Forms::schedule, Forms::schedule, Forms::literal);

    /** Written in YAML as a map, which the loader hands over as JSON text, or as that text. */
    public static final NormalForm JSON_OBJECT = new Simple(Forms::jsonObject, Forms::jsonObject, Forms::literal);

    /** A dynamic table's target lag; {@code none} turns its scheduler off. */
    public static final NormalForm LAG = new Simple(Forms::lag, Forms::lag, Forms::literal);

    /** Off unless it is set. */
    public static final NormalForm FLAG = new Flag();

    /** A routine's body in any language. Only line ends and the blank space around it do not count. */
    public static final NormalForm CODE = new Simple(Forms::code, Forms::code, value -> Sql.code(value.text()));

    /** A number, a truth value or text, whichever it looks like. */
    static final NormalForm SCALAR = new Simple(Forms::scalar, Forms::scalar, Forms::scalarSql);

    /** Text whose case does not count. */
    public static final NormalForm WORD = new Simple(Forms::word, Forms::word, Forms::literal);

    /** A duration that Snowflake takes in milliseconds. */
    public static final NormalForm TIMEOUT = new Timeout();

    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,18}");

    private Forms() {}

    static NormalForm count(int most) {
        Function<String, Value> read = written -> {
            if (!written.strip().matches("\\d{1,9}") || Integer.parseInt(written.strip()) > most) {
                throw new InvalidText(
                        "\"%s\" is not a whole number from 0 to %s".formatted(written, most),
                        "write it without a unit");
            }
            return scalar(written.strip());
        };
        return new Simple(read, Forms::scalar, Forms::scalarSql);
    }

    /** One of a few keywords, each given as {@code yaml=KEYWORD} or in one spelling. The first is the default. */
    public static NormalForm choice(String... choices) {
        Map<String, String> keywords = new LinkedHashMap<>();
        for (String choice : choices) {
            String[] spellings = choice.split("=", -1);
            keywords.put(spellings[0], spellings[spellings.length - 1].toUpperCase(Locale.ROOT));
        }
        return new Choice(keywords);
    }

    /** A warehouse size, which Snowflake spells in several ways. */
    static NormalForm size() {
        Function<String, Value> read = written -> {
            String size =
                    written.toUpperCase(Locale.ROOT).replaceAll("[-_ ]", "").replaceAll("^(X2|2X)", "XX");
            if (!size.matches("XSMALL|SMALL|MEDIUM|LARGE|XLARGE|XXLARGE")) {
                throw new InvalidText(
                        "\"%s\" is not a size".formatted(written),
                        "use xsmall, small, medium, large, xlarge or xxlarge");
            }
            return Value.exactly(size);
        };
        return new Simple(read, read, Forms::literal);
    }

    private static Value sql(String written) {
        UserSql sql = new UserSql(written);
        return new Value(sql.text(), sql.meaning());
    }

    private static Value schedule(String written) {
        Schedule schedule = Schedule.parse(written);
        return new Value(schedule.text(), schedule.meaning());
    }

    private static Value lag(String written) {
        if (written.strip().equalsIgnoreCase("none")) {
            return Value.exactly("");
        }
        if (written.strip().equalsIgnoreCase(DynamicTableKind.DOWNSTREAM)) {
            return Value.exactly(DynamicTableKind.DOWNSTREAM);
        }
        Durations.Amount lag = Durations.amount(written);
        if (lag.duration().toSeconds() < 60 || lag.unit() == ChronoUnit.MILLIS) {
            throw new InvalidText(
                    "a target lag is at least 60 seconds, in whole seconds", "write 1m or more, or downstream");
        }
        String unit = lag.unit().name().toLowerCase(Locale.ROOT);
        return new Value(
                Words.count(lag.count(), unit.substring(0, unit.length() - 1)),
                lag.duration().toString());
    }

    private static Value code(String written) {
        return Value.exactly(
                written.replace("\r\n", "\n").replaceFirst("\\A\\s*\\n", "").stripTrailing());
    }

    private static Value jsonObject(String written) {
        JsonNode json = Json.parse(written);
        if (!json.isObject()) {
            throw new InvalidText("this is not a JSON object", "write a map, such as {region: eu}");
        }
        return new Value(json.toString(), withSortedKeys(json).toString());
    }

    private static JsonNode withSortedKeys(JsonNode json) {
        if (json.isArray()) {
            return Json.array(json.valueStream().toList(), Forms::withSortedKeys);
        }
        if (!json.isObject()) {
            return json;
        }
        ObjectNode sorted = Json.object();
        json.propertyStream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(entry -> sorted.set(entry.getKey(), withSortedKeys(entry.getValue())));
        return sorted;
    }

    private static Value word(String written) {
        return new Value(written, written.toUpperCase(Locale.ROOT));
    }

    private static Value scalar(String written) {
        return WHOLE_NUMBER.matcher(written).matches()
                ? Value.exactly(Long.toString(Long.parseLong(written)))
                : word(written);
    }

    private static Sql scalarSql(Value value) {
        if (WHOLE_NUMBER.matcher(value.text()).matches()) {
            return Sql.number(Long.parseLong(value.text()));
        }
        return value.meaning().matches("TRUE|FALSE") ? Sql.keywords(value.meaning()) : literal(value);
    }

    private static Sql literal(Value value) {
        return Sql.literal(value.text());
    }

    /** Not a record: two forms are the same only if they are one. */
    private static final class Simple implements NormalForm {
        private final Function<String, Value> yaml;
        private final Function<String, Value> show;
        private final Function<Value, Sql> sql;

        Simple(Function<String, Value> yaml, Function<String, Value> show, Function<Value, Sql> sql) {
            this.yaml = yaml;
            this.show = show;
            this.sql = sql;
        }

        @Override
        public Optional<Value> fromYaml(String written) {
            return Optional.of(yaml.apply(written))
                    .filter(value -> !value.text().isEmpty());
        }

        @Override
        public Optional<Value> fromShow(String shown) {
            if (shown.isEmpty()) {
                return Optional.empty();
            }
            try {
                return Optional.of(show.apply(shown))
                        .filter(value -> !value.text().isEmpty());
            } catch (InvalidText unknownSpelling) {
                // Snowflake took it, so it is valid. It differs from whatever we would write.
                return Optional.of(Value.exactly(shown));
            }
        }

        @Override
        public Sql toSql(Value value) {
            return sql.apply(value);
        }
    }

    private record Choice(Map<String, String> keywords) implements NormalForm {
        @Override
        public List<String> choices() {
            return List.copyOf(keywords.keySet());
        }

        @Override
        public Optional<Value> fromYaml(String written) {
            return fromShow(keywords.entrySet().stream()
                    .filter(choice -> choice.getKey().equalsIgnoreCase(written.strip())
                            || choice.getValue().equalsIgnoreCase(written.strip()))
                    .findFirst()
                    .orElseThrow(() -> new InvalidText(
                            "\"%s\" is not one of the choices".formatted(written),
                            "use one of: " + String.join(", ", keywords.keySet())))
                    .getValue());
        }

        @Override
        public Optional<Value> fromShow(String shown) {
            boolean isDefault = shown.isEmpty()
                    || shown.equalsIgnoreCase(keywords.values().iterator().next());
            return isDefault ? Optional.empty() : Optional.of(Value.exactly(shown.toUpperCase(Locale.ROOT)));
        }

        @Override
        public Sql toSql(Value value) {
            return Sql.keywords(value.text());
        }

        @Override
        public String display(Value value) {
            return keywords.entrySet().stream()
                    .filter(choice -> choice.getValue().equals(value.text()))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(value.text());
        }
    }

    private record Flag() implements NormalForm {
        private static final NormalForm WRITTEN = choice("false", "true");

        @Override
        public Optional<Value> fromYaml(String written) {
            return WRITTEN.fromYaml(written);
        }

        @Override
        public Optional<Value> fromShow(String shown) {
            return WRITTEN.fromShow(String.valueOf(shown.matches("(?i)true|y|on")));
        }

        @Override
        public Sql toSql(Value value) {
            return WRITTEN.toSql(value);
        }

        @Override
        public String display(Value value) {
            return WRITTEN.display(value);
        }
    }

    private record Timeout() implements NormalForm {
        private static final Duration LONGEST = Duration.ofDays(7);

        @Override
        public Optional<Value> fromYaml(String written) {
            Duration timeout = Durations.parse(written);
            if (timeout.compareTo(LONGEST) > 0) {
                throw new InvalidText("a timeout is at most 7 days", "write 7d or less");
            }
            return fromShow(Long.toString(timeout.toMillis()));
        }

        @Override
        public Optional<Value> fromShow(String shown) {
            return SCALAR.fromShow(shown);
        }

        @Override
        public Sql toSql(Value value) {
            return SCALAR.toSql(value);
        }

        @Override
        public String display(Value value) {
            return Durations.format(Duration.ofMillis(Long.parseLong(value.text())));
        }
    }
}
