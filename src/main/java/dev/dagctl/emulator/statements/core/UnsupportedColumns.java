package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.result.SqlError;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns that Snowflake has and the emulator lacks, in the INFORMATION_SCHEMA views and functions that one statement
 * reads. Naming one is valid SQL, so it is refused as unsupported and not as an invalid identifier.
 */
final class UnsupportedColumns {
    private static final String QUERY_HISTORY = """
            QUERY_TYPE SESSION_ID USER_NAME USER_TYPE USER_DATABASE_NAME USER_SCHEMA_NAME WAREHOUSE_TYPE CLUSTER_NUMBER
            BYTES_SCANNED ROWS_PRODUCED ROWS_INSERTED ROWS_WRITTEN_TO_RESULT BYTES_WRITTEN_TO_RESULT COMPILATION_TIME
            QUEUED_PROVISIONING_TIME QUEUED_REPAIR_TIME QUEUED_OVERLOAD_TIME TRANSACTION_BLOCKED_TIME TRANSACTION_ID
            OUTBOUND_DATA_TRANSFER_CLOUD OUTBOUND_DATA_TRANSFER_REGION OUTBOUND_DATA_TRANSFER_BYTES
            INBOUND_DATA_TRANSFER_CLOUD INBOUND_DATA_TRANSFER_REGION INBOUND_DATA_TRANSFER_BYTES
            LIST_EXTERNAL_FILE_TIME CREDITS_USED_CLOUD_SERVICES RELEASE_VERSION EXTERNAL_FUNCTION_TOTAL_INVOCATIONS
            EXTERNAL_FUNCTION_TOTAL_SENT_ROWS EXTERNAL_FUNCTION_TOTAL_RECEIVED_ROWS EXTERNAL_FUNCTION_TOTAL_SENT_BYTES
            EXTERNAL_FUNCTION_TOTAL_RECEIVED_BYTES IS_CLIENT_GENERATED_STATEMENT QUERY_HASH QUERY_HASH_VERSION
            QUERY_PARAMETERIZED_HASH QUERY_PARAMETERIZED_HASH_VERSION QUERY_ACCELERATION_BYTES_SCANNED
            QUERY_ACCELERATION_PARTITIONS_SCANNED QUERY_ACCELERATION_UPPER_LIMIT_SCALE_FACTOR QUERY_RETRY_TIME
            QUERY_RETRY_CAUSE FAULT_HANDLING_TIME BIND_VALUES""";

    private static final Map<String, String> BY_SOURCE = Map.of(
            "TABLES",
            """
            CLUSTERING_KEY BYTES RETENTION_TIME SELF_REFERENCING_COLUMN_NAME REFERENCE_GENERATION
            USER_DEFINED_TYPE_CATALOG USER_DEFINED_TYPE_SCHEMA USER_DEFINED_TYPE_NAME IS_INSERTABLE_INTO IS_TYPED
            COMMIT_ACTION LAST_ALTERED LAST_DDL LAST_DDL_BY AUTO_CLUSTERING_ON IS_TEMPORARY IS_ICEBERG IS_IMMUTABLE
            IS_HYBRID""",
            "QUERY_HISTORY",
            QUERY_HISTORY,
            "QUERY_HISTORY_BY_USER",
            QUERY_HISTORY,
            "QUERY_HISTORY_BY_SESSION",
            QUERY_HISTORY,
            "DYNAMIC_TABLES",
            "EXECUTING_REFRESH_QUERY_ID",
            "NOTIFICATION_HISTORY",
            "ID");

    private final Map<String, String> sourceByColumn = new HashMap<>();

    /** Records that the statement reads this view or function. */
    void addSource(String name) {
        Stream.of(BY_SOURCE.getOrDefault(name, "").split("\\s+", -1))
                .filter(column -> !column.isEmpty())
                .forEach(column -> sourceByColumn.put(column, name));
    }

    void refuse(String column) {
        String source = sourceByColumn.get(column);
        if (source != null) {
            throw SqlError.unsupported("the column %s of INFORMATION_SCHEMA.%s".formatted(column, source));
        }
    }
}
