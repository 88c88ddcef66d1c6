package dev.dagctl.emulator.statements.ddl;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.PropertySetting.ValueReader;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.GraphConfig;
import dev.dagctl.emulator.scheduler.TaskSchedule;
import dev.dagctl.emulator.statements.credential.KeyPairTokens;
import dev.dagctl.emulator.statements.credential.PasswordHashes;
import dev.dagctl.emulator.statements.governance.ObjectContacts;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Parses {@code NAME = value} properties. It lists those that each kind of object accepts, besides COMMENT and
 * parameters.
 */
public final class PropertyParser {
    private static final ValueReader NUMBER = PropertySetting.number(0, Integer.MAX_VALUE);

    private static final Map<String, ValueReader> ROUTINE_PROPERTIES = verbatim(
            "RUNTIME_VERSION PACKAGES IMPORTS HANDLER TARGET_PATH EXTERNAL_ACCESS_INTEGRATIONS SECRETS ARTIFACT_REPOSITORY");

    /** The properties that only CREATE can set. */
    private static final Map<CatalogKind, Map<String, ValueReader>> CREATE_ONLY = Map.of(
            CatalogKind.PIPE,
            Map.of(
                    "AUTO_INGEST",
                    PropertySetting::bool,
                    "AWS_SNS_TOPIC",
                    PropertySetting::string,
                    "INTEGRATION",
                    PropertySetting::identifier),
            CatalogKind.STREAM,
            Map.of(
                    "APPEND_ONLY",
                    PropertySetting::bool,
                    "INSERT_ONLY",
                    PropertySetting::bool,
                    "SHOW_INITIAL_ROWS",
                    PropertySetting::bool),
            CatalogKind.FUNCTION,
            ROUTINE_PROPERTIES,
            CatalogKind.PROCEDURE,
            ROUTINE_PROPERTIES,
            CatalogKind.DYNAMIC_TABLE,
            verbatim(String.join(" ", DynamicTableProperties.ICEBERG_STORAGE)),
            CatalogKind.TABLE,
            verbatim(
                    "CATALOG EXTERNAL_VOLUME BASE_LOCATION LOCATION FILE_FORMAT AUTO_REFRESH REFRESH_ON_CREATE PATTERN"));

    private static final Map<CatalogKind, Map<String, ValueReader>> ALTERABLE = Map.of(
            CatalogKind.PIPE,
            Map.of("ERROR_INTEGRATION", PropertySetting::identifier),
            CatalogKind.GIT_REPOSITORY,
            Map.of(
                    "ORIGIN",
                    PropertySetting::string,
                    "API_INTEGRATION",
                    PropertySetting::identifier,
                    "GIT_CREDENTIALS",
                    PropertySetting::text),
            CatalogKind.USER,
            Map.of(
                    "PASSWORD",
                    setting -> PasswordHashes.hash(setting.string()),
                    "LOGIN_NAME",
                    PropertySetting::text,
                    "DEFAULT_ROLE",
                    PropertySetting::identifier,
                    "DEFAULT_WAREHOUSE",
                    PropertySetting::identifier,
                    "DEFAULT_SECONDARY_ROLES",
                    setting -> setting.requireValid(setting.text().matches("(?i)\\s*('ALL')?\\s*")),
                    "TYPE",
                    PropertySetting.keyword("PERSON", "SERVICE", "LEGACY_SERVICE"),
                    "EMAIL",
                    PropertySetting::string,
                    "RSA_PUBLIC_KEY",
                    KeyPairTokens::parsePublicKey,
                    "RSA_PUBLIC_KEY_2",
                    KeyPairTokens::parsePublicKey,
                    "MUST_CHANGE_PASSWORD",
                    PropertySetting.oneOf("FALSE")),
            CatalogKind.WAREHOUSE,
            Map.of(
                    "WAREHOUSE_SIZE",
                    PropertySetting::text,
                    "WAREHOUSE_TYPE",
                    PropertySetting::text,
                    "SCALING_POLICY",
                    PropertySetting.keyword("STANDARD", "ECONOMY"),
                    "AUTO_SUSPEND",
                    NUMBER,
                    "AUTO_RESUME",
                    PropertySetting::bool,
                    "INITIALLY_SUSPENDED",
                    PropertySetting::bool,
                    "MIN_CLUSTER_COUNT",
                    NUMBER,
                    "MAX_CLUSTER_COUNT",
                    NUMBER),
            CatalogKind.CONTACT,
            Map.of(
                    "USERS",
                    ObjectContacts::readUsers,
                    "EMAIL_DISTRIBUTION_LIST",
                    PropertySetting::string,
                    "URL",
                    PropertySetting::string),
            CatalogKind.TABLE,
            Map.of("CHANGE_TRACKING", PropertySetting::bool, "ENABLE_SCHEMA_EVOLUTION", PropertySetting::bool),
            CatalogKind.VIEW,
            Map.of("CHANGE_TRACKING", PropertySetting::bool),
            CatalogKind.DYNAMIC_TABLE,
            Map.of(
                    "TARGET_LAG",
                    DynamicTableProperties::readLag,
                    "SCHEDULER",
                    PropertySetting.keyword("ENABLE", "DISABLE"),
                    "WAREHOUSE",
                    PropertySetting::identifier,
                    "INITIALIZATION_WAREHOUSE",
                    PropertySetting::identifier,
                    "REFRESH_MODE",
                    PropertySetting.keyword("AUTO", "FULL", "INCREMENTAL", "ADAPTIVE", DynamicTableProperties.CUSTOM),
                    "INITIALIZE",
                    PropertySetting.keyword("ON_CREATE", "ON_SCHEDULE")),
            CatalogKind.TASK,
            Map.of(
                    "WAREHOUSE", PropertySetting::identifier,
                    "SCHEDULE", PropertySetting::string,
                    "CONFIG", setting -> GraphConfig.validate(setting.string()),
                    "OVERLAP_POLICY", PropertySetting.keyword("NO_OVERLAP", "ALLOW_CHILD_OVERLAP", "ALLOW_ALL_OVERLAP"),
                    "ALLOW_OVERLAPPING_EXECUTION", PropertySetting::bool,
                    "ERROR_INTEGRATION", PropertySetting::identifier,
                    "SUCCESS_INTEGRATION", PropertySetting::identifier,
                    "FINALIZE", setting -> setting.qualifiedName().toString(),
                    "TARGET_COMPLETION_INTERVAL", PropertyParser::readCompletionInterval));

    private static final String STORAGE_PROPERTIES = """
CATALOG CATALOG_SYNC DATA_METRIC_SCHEDULE DEFAULT_DDL_COLLATION ENABLE_DATA_COMPACTION ERROR_LOGGING EXTERNAL_VOLUME
ICEBERG_DEFAULT_DDL_COLLATION ICEBERG_VERSION PATH_LAYOUT REPLACE_INVALID_CHARACTERS ROW_TIMESTAMP
STORAGE_SERIALIZATION_POLICY TARGET_FILE_SIZE
""";
    private static final String CONTAINER_PROPERTIES = STORAGE_PROPERTIES
            + "CLASSIFICATION_PROFILE EVENT_TABLE LOG_LEVEL METRIC_LEVEL OBJECT_VISIBILITY TRACE_LEVEL";

    /** Properties that Snowflake has and the emulator lacks. Any other unknown name is the user's mistake. */
    private static final Map<CatalogKind, Set<String>> UNSUPPORTED = Map.of(
            CatalogKind.DATABASE, words(CONTAINER_PROPERTIES),
            CatalogKind.SCHEMA, words(CONTAINER_PROPERTIES),
            CatalogKind.TABLE,
                    words(
                            STORAGE_PROPERTIES
                                    + "AWS_SNS_TOPIC CATALOG_NAMESPACE CATALOG_TABLE_NAME INTEGRATION METADATA_FILE_PATH PARTITION_TYPE STAGE_COPY_OPTIONS STAGE_FILE_FORMAT TABLE_FORMAT"),
            CatalogKind.DYNAMIC_TABLE, words(STORAGE_PROPERTIES + "LAG"),
            CatalogKind.WAREHOUSE,
                    words(
                            "ENABLE_QUERY_ACCELERATION GENERATION MAX_CONCURRENCY_LEVEL QUERY_ACCELERATION_MAX_SCALE_FACTOR RESOURCE_CONSTRAINT RESOURCE_MONITOR WAIT_FOR_COMPLETION"),
            CatalogKind.USER,
                    words(
                            "DAYS_TO_EXPIRY DEFAULT_NAMESPACE DISABLED DISPLAY_NAME FIRST_NAME LAST_NAME MIDDLE_NAME NETWORK_POLICY WORKLOAD_IDENTITY"));

    private PropertyParser() {}

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }

    /** Parses the next properties, separated by whitespace or commas, and adds them to {@code values}. */
    public static Map<String, String> read(SqlCursor cursor, CatalogKind kind, Map<String, String> values) {
        while (PropertySetting.isNext(cursor)) {
            PropertySetting setting = PropertySetting.read(cursor);
            if (values.put(setting.name(), valueOf(kind, setting)) != null) {
                throw SqlErrors.withUnknownCode("SQL compilation error:\nduplicate property '%s';", setting.name());
            }
            if (cursor.peek(2).is("=")) {
                cursor.accept(",");
            }
        }
        return values;
    }

    /** Validates one property of this kind of object, and returns the text to store. */
    public static String valueOf(CatalogKind kind, PropertySetting setting) {
        return form(kind, setting.name()).read(setting);
    }

    /** Parses what follows SET, up to the end of the statement. */
    public static Map<String, String> parseSet(SqlCursor cursor, CatalogKind kind) {
        if (!PropertySetting.isNext(cursor)) {
            throw cursor.unexpected();
        }
        Map<String, String> values = read(cursor, kind, new HashMap<>());
        cursor.expectEnd();
        values.keySet().forEach(name -> requireAlterable(kind, name));
        return values;
    }

    /** Parses what follows UNSET, up to the end of the statement. */
    public static List<String> parseUnset(SqlCursor cursor, CatalogKind kind) {
        List<String> names = cursor.commaSeparated(cursor::identifier);
        cursor.expectEnd();
        names.forEach(name -> requireAlterable(kind, name));
        return names;
    }

    private static void requireAlterable(CatalogKind kind, String name) {
        form(kind, name);
        if (CREATE_ONLY.getOrDefault(kind, Map.of()).containsKey(name)) {
            throw SqlErrors.invalidProperty(name, kind.name());
        }
    }

    /** Properties that are kept as they were written. */
    private static Map<String, ValueReader> verbatim(String names) {
        return Stream.of(names.split(" ")).collect(Collectors.toMap(name -> name, name -> PropertySetting::text));
    }

    private static ValueReader form(CatalogKind kind, String name) {
        if (name.equals("COMMENT")) {
            return PropertySetting::string;
        }
        if (kind == CatalogKind.INTEGRATION) {
            // Each integration type and cloud has its own properties, and none has an effect in the emulator.
            return PropertySetting::text;
        }
        return Optional.ofNullable(ALTERABLE.getOrDefault(kind, Map.of()).get(name))
                .or(() -> Optional.ofNullable(
                        CREATE_ONLY.getOrDefault(kind, Map.of()).get(name)))
                .or(() -> ParameterDefinition.find(name)
                        .filter(parameter -> parameter.appliesTo(kind))
                        .map(ParameterDefinition::reader))
                .orElseThrow(() -> UNSUPPORTED.getOrDefault(kind, Set.of()).contains(name)
                        ? SqlError.unsupported("the property " + name)
                        : SqlErrors.invalidProperty(name, kind.name()));
    }

    private static String readCompletionInterval(PropertySetting setting) {
        return setting.requireValid(TaskSchedule.interval(setting.string())
                .filter(length ->
                        length.compareTo(TaskSchedule.SHORTEST) >= 0 && length.compareTo(Duration.ofDays(1)) <= 0)
                .isPresent());
    }
}
