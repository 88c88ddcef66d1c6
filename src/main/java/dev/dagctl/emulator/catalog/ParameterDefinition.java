package dev.dagctl.emulator.catalog;

import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The definition of a Snowflake parameter, with its documented default. Most parameters are only stored and shown; the
 * manual lists those that have an effect.
 */
public record ParameterDefinition(
        String name, Scope scope, String type, PropertySetting.ValueReader reader, String defaultValue) {
    public static final long MAX_TIMEOUT_MS = 604_800_000;
    public static final List<String> WAREHOUSE_SIZES =
            List.of("XSMALL", "SMALL", "MEDIUM", "LARGE", "XLARGE", "XXLARGE");

    /** What a parameter configures, which decides where it may be set. */
    public enum Scope {
        SESSION,
        TASK,
        TABLE,
        PIPE
    }

    /** A parameter's effective value. The level is the kind of object on which it was set, or empty for the default. */
    public record EffectiveValue(ParameterDefinition parameter, String value, String level) {}

    /** These would change results, but the emulator has only their default behavior. */
    public static final List<String> DEFAULT_ONLY = List.of(
            "DEFAULT_NULL_ORDERING",
            "ROWS_PER_RESULTSET",
            "SEARCH_PATH",
            "STRICT_JSON_OUTPUT",
            "TRANSACTION_ABORT_ON_ERROR");

    private static final Map<String, ParameterDefinition> ALL = new TreeMap<>();

    static {
        defineFlags("true", "AUTOCOMMIT ERROR_ON_NONDETERMINISTIC_MERGE USE_CACHED_RESULT NOORDER_SEQUENCE_AS_DEFAULT");
        defineFlags(
                "true", "JDBC_TREAT_DECIMAL_AS_INT JDBC_USE_SESSION_TIMEZONE ENABLE_UNLOAD_PHYSICAL_TYPE_OPTIMIZATION");
        defineFlags("false", "ABORT_DETACHED_QUERY CLIENT_SESSION_KEEP_ALIVE ERROR_ON_NONDETERMINISTIC_UPDATE");
        defineFlags("false", "QUOTED_IDENTIFIERS_IGNORE_CASE STRICT_JSON_OUTPUT TRANSACTION_ABORT_ON_ERROR");
        defineFlags("false", "JDBC_TREAT_TIMESTAMP_NTZ_AS_UTC TIMESTAMP_DAY_IS_ALWAYS_24H");
        Map.of(
                        "DATE_OUTPUT_FORMAT", "YYYY-MM-DD",
                        "TIME_OUTPUT_FORMAT", "HH24:MI:SS",
                        "TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
                        "TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3",
                        "TIMESTAMP_LTZ_OUTPUT_FORMAT", "",
                        "TIMESTAMP_TZ_OUTPUT_FORMAT", "",
                        "QUERY_TAG", "",
                        "SEARCH_PATH", "$current, $public")
                .forEach((name, value) -> defineText(name, Scope.SESSION, PropertySetting::string, value));
        for (String name : List.of("DATE_INPUT_FORMAT", "TIME_INPUT_FORMAT", "TIMESTAMP_INPUT_FORMAT")) {
            defineText(name, Scope.SESSION, PropertySetting::string, "AUTO");
        }
        defineText("TIMEZONE", Scope.SESSION, PropertySetting::timeZone, "America/Los_Angeles");
        defineChoice("BINARY_INPUT_FORMAT", "HEX", "BASE64", "UTF8", "UTF-8");
        defineChoice("BINARY_OUTPUT_FORMAT", "HEX", "BASE64");
        defineChoice("DEFAULT_NULL_ORDERING", "LAST", "FIRST");
        defineChoice("GEOGRAPHY_OUTPUT_FORMAT", "GEOJSON", "WKT", "WKB", "EWKT", "EWKB");
        defineChoice("JDBC_QUERY_RESULT_FORMAT", "ARROW", "JSON");
        defineChoice("LOG_LEVEL", "OFF", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL");
        defineChoice("TIMESTAMP_TYPE_MAPPING", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ");
        defineChoice("TRACE_LEVEL", "OFF", "ALWAYS", "ON_EVENT");
        defineChoice("TRANSACTION_DEFAULT_ISOLATION_LEVEL", "READ COMMITTED");
        defineChoice("UNSUPPORTED_DDL_ACTION", "IGNORE", "FAIL");
        defineNumber("JSON_INDENT", Scope.SESSION, 0, 16, 2);
        defineNumber("LOCK_TIMEOUT", Scope.SESSION, 0, Integer.MAX_VALUE, 43_200);
        defineNumber("MULTI_STATEMENT_COUNT", Scope.SESSION, 0, Integer.MAX_VALUE, 1);
        defineNumber("ROWS_PER_RESULTSET", Scope.SESSION, 0, Integer.MAX_VALUE, 0);
        defineNumber("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", Scope.SESSION, 0, Integer.MAX_VALUE, 0);
        defineNumber("STATEMENT_TIMEOUT_IN_SECONDS", Scope.SESSION, 0, 604_800, 172_800);
        defineNumber("TWO_DIGIT_CENTURY_START", Scope.SESSION, 1900, 2100, 1970);
        defineNumber("WEEK_OF_YEAR_POLICY", Scope.SESSION, 0, 1, 0);
        defineNumber("WEEK_START", Scope.SESSION, 0, 7, 0);

        PropertySetting.ValueReader size =
                setting -> setting.requireValid(WAREHOUSE_SIZES.contains(normalizeSize(setting.text())));
        defineText("SERVERLESS_TASK_MAX_STATEMENT_SIZE", Scope.TASK, size, "X2Large");
        defineText("SERVERLESS_TASK_MIN_STATEMENT_SIZE", Scope.TASK, size, "XSMALL");
        defineText("USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", Scope.TASK, size, "Medium");
        defineNumber("SUSPEND_TASK_AFTER_NUM_FAILURES", Scope.TASK, 0, Integer.MAX_VALUE, 10);
        defineNumber("TASK_AUTO_RETRY_ATTEMPTS", Scope.TASK, 0, 30, 0);
        defineNumber("USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", Scope.TASK, 10, 604_800, 30);
        defineNumber("USER_TASK_TIMEOUT_MS", Scope.TASK, 0, MAX_TIMEOUT_MS, 3_600_000);

        defineNumber("DATA_RETENTION_TIME_IN_DAYS", Scope.TABLE, 0, 90, 1);
        defineNumber("MAX_DATA_EXTENSION_TIME_IN_DAYS", Scope.TABLE, 0, 90, 14);
        ALL.put(
                "PIPE_EXECUTION_PAUSED",
                new ParameterDefinition(
                        "PIPE_EXECUTION_PAUSED", Scope.PIPE, "BOOLEAN", PropertySetting::bool, "false"));
    }

    public static Optional<ParameterDefinition> find(String name) {
        return Optional.ofNullable(ALL.get(name));
    }

    public static ParameterDefinition named(String name) {
        return find(name).orElseThrow();
    }

    /** All parameters, sorted by name. */
    public static List<ParameterDefinition> all() {
        return List.copyOf(ALL.values());
    }

    /** Normalizes a warehouse size to the format of {@link #WAREHOUSE_SIZES}. */
    public static String normalizeSize(String typed) {
        return typed.toUpperCase(Locale.ROOT).replace("-", "").replaceFirst("^(X2|2X)", "XX");
    }

    public boolean appliesTo(CatalogKind kind) {
        return switch (kind) {
            case ACCOUNT -> true;
            case DATABASE -> scope == Scope.TASK || scope == Scope.TABLE;
            case SCHEMA -> scope != Scope.SESSION;
            case TASK -> scope == Scope.SESSION || scope == Scope.TASK;
            case PIPE -> scope == Scope.PIPE;
            case TABLE -> scope == Scope.TABLE;
            case DYNAMIC_TABLE -> scope == Scope.TABLE || name.equals("LOG_LEVEL");
            case FUNCTION, PROCEDURE -> name.equals("LOG_LEVEL") || name.equals("TRACE_LEVEL");
            case USER -> scope == Scope.SESSION;
            default -> false;
        };
    }

    /** Returns the value in effect for an object. Documented: it inherits from its schema, database and account. */
    public EffectiveValue effectiveOn(CatalogEntry entry, ObjectCatalog catalog) {
        String own = entry.property(name);
        if (own != null) {
            return new EffectiveValue(this, own, entry.key().kind().name());
        }
        if (entry.key().kind() == CatalogKind.ACCOUNT) {
            return new EffectiveValue(this, defaultValue, "");
        }
        return effectiveOn(catalog.find(entry.key().parent()).orElseGet(() -> catalog.get(ObjectKey.ACCOUNT)), catalog);
    }

    /** Throws if statements that run under this value would get results that differ from Snowflake's. */
    public void requireSupported(String value) {
        if (DEFAULT_ONLY.contains(name) && !value.replace(" ", "").equalsIgnoreCase(defaultValue.replace(" ", ""))) {
            throw SqlError.unsupported(name + " = " + value);
        }
    }

    public long numberOn(CatalogEntry entry, ObjectCatalog catalog) {
        return Long.parseLong(effectiveOn(entry, catalog).value());
    }

    private static void defineFlags(String byDefault, String names) {
        for (String name : names.split(" ", -1)) {
            ALL.put(name, new ParameterDefinition(name, Scope.SESSION, "BOOLEAN", PropertySetting::bool, byDefault));
        }
    }

    private static void defineText(String name, Scope scope, PropertySetting.ValueReader form, String byDefault) {
        ALL.put(name, new ParameterDefinition(name, scope, "STRING", form, byDefault));
    }

    /** Defines a parameter with a fixed set of values, of which the first is the default. */
    private static void defineChoice(String name, String... words) {
        defineText(name, Scope.SESSION, PropertySetting.oneOf(words), words[0]);
    }

    private static void defineNumber(String name, Scope scope, long min, long max, long byDefault) {
        ALL.put(
                name,
                new ParameterDefinition(
                        name, scope, "NUMBER", PropertySetting.number(min, max), Long.toString(byDefault)));
    }
}
