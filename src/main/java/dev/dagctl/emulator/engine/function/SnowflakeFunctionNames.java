package dev.dagctl.emulator.engine.function;

import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The names of Snowflake's built-in functions, from its SQL reference. They tell a misspelt name, which is the user's
 * mistake, from a function that the emulator lacks. Functions that {@link BuiltinFunctions} has need not be listed.
 */
public final class SnowflakeFunctionNames {
    /** Large families that grow with each release. Any name in one of them is taken to exist. */
    private static final Pattern FAMILIES = Pattern.compile(
            "(SYSTEM\\$|ST_|H3_|AI_|FL_|VECTOR_|BITMAP_|DATASKETCHES_|MODEL_MONITOR_|DP_INTERVAL_|IPADDRESS_).*");

    private static final String SCALAR = """
            ACCUMULATE AGG ALL_USER_NAMES APPLICATION_JSON APPROXIMATE_COUNT_DISTINCT APPROXIMATE_JACCARD_INDEX
            APPROXIMATE_SIMILARITY APPROX_PERCENTILE_ACCUMULATE APPROX_PERCENTILE_COMBINE APPROX_PERCENTILE_ESTIMATE
            APPROX_TOP_K APPROX_TOP_K_ACCUMULATE APPROX_TOP_K_COMBINE APPROX_TOP_K_ESTIMATE ARRAYS_TO_OBJECT ARRAYS_ZIP
            ARRAY_CONSTRUCT_STRUCTURED ARRAY_EXCEPT ARRAY_FLATTEN ARRAY_INSERT ARRAY_INTERSECTION ARRAY_MAX ARRAY_MIN
            ARRAY_REMOVE ARRAY_REMOVE_AT ARRAY_REPEAT ARRAY_REVERSE ARRAY_SORT ARRAY_SUM ARRAY_UNION_AGG AS_ARRAY
            AS_BINARY AS_BOOLEAN AS_CHAR AS_DATE AS_DECIMAL AS_DOUBLE AS_INTEGER AS_NUMBER AS_OBJECT AS_REAL AS_TIME
            AS_TIMESTAMP_LTZ AS_TIMESTAMP_NTZ AS_TIMESTAMP_TZ AS_VARCHAR BUILD_SCOPED_FILE_URL BUILD_STAGE_FILE_URL
            CHECK_JSON CHECK_XML COLLATE COLLATION COMPRESS CURRENT_ACCOUNT CURRENT_ACCOUNT_NAME CURRENT_AVAILABLE_ROLES
            CURRENT_CLIENT CURRENT_DATABASE CURRENT_IP_ADDRESS CURRENT_ORGANIZATION_NAME CURRENT_ORGANIZATION_USER
            CURRENT_REGION CURRENT_ROLE CURRENT_ROLE_TYPE CURRENT_SCHEMA CURRENT_SCHEMAS CURRENT_SECONDARY_ROLES
            CURRENT_SESSION CURRENT_STATEMENT CURRENT_TRANSACTION CURRENT_USER CURRENT_VERSION CURRENT_WAREHOUSE
            DECOMPRESS_BINARY DECOMPRESS_STRING DECRYPT DECRYPT_RAW EMAIL_INTEGRATION_CONFIG ENCRYPT ENCRYPT_RAW
            ESTIMATE_HYBRID_TABLE_STORAGE_USAGE EXPLAIN_GRANTABLE_PRIVILEGES EXPLAIN_PRIVILEGES
            EXTRACT_SEMANTIC_CATEGORIES FILTER GENERATE_COLUMN_DESCRIPTION GENERATE_POSTGRES_ACCESS_TOKEN_FOR_USER
            GETVARIABLE GET_ABSOLUTE_PATH GET_CONDITION_QUERY_UUID GET_CONFIGURATION_VALUE GET_DDL GET_IGNORE_CASE
            GET_PRESIGNED_URL GET_PYTHON_PROFILER_OUTPUT GET_RELATIVE_PATH GET_STAGE_LOCATION HAVERSINE HLL_ACCUMULATE
            HLL_COMBINE HLL_ESTIMATE HLL_EXPORT HLL_IMPORT INTEGRATION INTERPOLATE_BFILL INTERPOLATE_FFILL
            INTERPOLATE_LINEAR INVOKER_ROLE INVOKER_SHARE IS_APPLICATION_ROLE_IN_SESSION IS_BINARY IS_CHAR
            IS_CONFIGURATION_SET IS_DATABASE_ROLE_IN_SESSION IS_DATE IS_DATE_VALUE IS_DECIMAL IS_DOUBLE
            IS_GRANTED_TO_INVOKER_ROLE IS_INSTANCE_ROLE_IN_SESSION IS_ORGANIZATION_USER IS_ORGANIZATION_USER_GROUP
            IS_ORGANIZATION_USER_GROUP_IN_SESSION IS_REAL IS_ROLE_IN_SESSION IS_TIME IS_TIMESTAMP_LTZ IS_TIMESTAMP_NTZ
            IS_TIMESTAMP_TZ LAST_QUERY_ID LAST_SUCCESSFUL_SCHEDULED_TIME LAST_TRANSACTION MAP_CAT MAP_CONSTRUCT
            MAP_CONTAINS_KEY MAP_DELETE MAP_ENTRIES MAP_INSERT MAP_KEYS MAP_PICK MAP_SIZE MINHASH MINHASH_COMBINE
            OBJECT_CONSTRUCT_KEEP_NULL_STRUCTURED OBJECT_INSERT OBJECT_PICK PARSE_XML POLICY_CONTEXT PROMPT REDUCE
            SANITIZE_WEBHOOK_CONTENT SCHEDULED_TIME SEARCH SEARCH_IP SET_SYS_CONTEXT SOUNDEX SOUNDEX_P123 SYS_CONNECT_BY_PATH
            SYS_CONTEXT TEXT_HTML TEXT_PLAIN TO_DECFLOAT TO_FILE TO_GEOGRAPHY TO_GEOMETRY TO_IPADDRESS TO_UUID TO_XML
            TRANSFORM TRY_DECRYPT TRY_DECRYPT_RAW TRY_TO_DECFLOAT TRY_TO_FILE TRY_TO_GEOGRAPHY TRY_TO_GEOMETRY
            TRY_TO_IPADDRESS TRY_TO_UUID XMLGET ZIPF""";

    /** The table functions that are called without a schema. Those of INFORMATION_SCHEMA are taken to exist. */
    private static final String TABULAR = """
            DIRECTORY ESTIMATE_REMAINING_DP_AGGREGATES EXPLAIN_JSON GETNEXTVAL GET_OBJECT_REFERENCES
            GET_QUERY_OPERATOR_STATS INFER_SCHEMA TO_QUERY VALIDATE VALIDATE_PIPE_LOAD""";

    private SnowflakeFunctionNames() {}

    /** Returns the error for a scalar or aggregate function that neither the emulator nor the user has defined. */
    public static SqlError notFound(QualifiedName name) {
        return isSnowflakes(name, SCALAR)
                ? SqlError.unsupported("function " + name)
                : SqlError.compilation(2140, "42601", "Unknown function " + name);
    }

    public static SqlError tableFunctionNotFound(QualifiedName name) {
        List<String> parts = name.parts();
        return isSnowflakes(name, TABULAR)
                        || (parts.size() > 1 && parts.get(parts.size() - 2).equals("INFORMATION_SCHEMA"))
                ? SqlError.unsupported("table function " + name)
                : SqlError.compilation(2143, "42601", "Unknown table function " + name);
    }

    private static boolean isSnowflakes(QualifiedName name, String listed) {
        if (name.parts().size() > 1) {
            return name.parts().size() == 3 && name.parts().get(0).equals("SNOWFLAKE");
        }
        return FAMILIES.matcher(name.name()).matches()
                || Set.of(listed.split("\\s+", -1)).contains(name.name());
    }
}
