package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Converts between the three timestamp types and wall-clock time, using the session's time zone. */
public record TimeZoneConverter(ZoneId sessionZone) {
    private static final ColumnType NTZ = ColumnType.TIMESTAMP_NTZ;

    /**
     * The wall-clock time of a date or timestamp: at its own offset if it has one, otherwise in the session's time
     * zone.
     */
    public TypedSql wallClock(TypedSql dateTime) {
        if (dateTime.kind() == ColumnType.Kind.TIMESTAMP_TZ) {
            return TypedSql.of(NTZ, "CAST(#0.utc AS TIMESTAMP) + CAST(to_minutes(#0.shift) AS INTERVAL)", dateTime);
        }
        if (dateTime.kind() == ColumnType.Kind.TIMESTAMP_LTZ) {
            return isUtc() ? dateTime.withType(NTZ) : wallClockIn(zoneName(), dateTime);
        }
        return TypedSql.of(NTZ, "CAST(#0 AS TIMESTAMP)", dateTime);
    }

    /** Converts a date or timestamp to TIMESTAMP_LTZ. One without a time zone is taken to be in the session's. */
    public TypedSql instant(TypedSql dateTime) {
        if (dateTime.kind() == ColumnType.Kind.TIMESTAMP_TZ) {
            return TypedSql.of(ColumnType.TIMESTAMP_LTZ, "#0.utc", dateTime);
        }
        if (dateTime.kind() == ColumnType.Kind.TIMESTAMP_LTZ) {
            return dateTime;
        }
        return isUtc()
                ? wallClock(dateTime).withType(ColumnType.TIMESTAMP_LTZ)
                : instantIn(zoneName(), wallClock(dateTime));
    }

    /** Converts a date or timestamp to TIMESTAMP_TZ. */
    public TypedSql withOffset(TypedSql dateTime) {
        return dateTime.kind() == ColumnType.Kind.TIMESTAMP_TZ
                ? dateTime
                : withOffset(instant(dateTime), wallClock(dateTime));
    }

    /** Converts a wall-clock time to the type and offset of {@code original}. */
    public TypedSql toTypeOf(TypedSql original, TypedSql wallClock) {
        if (original.kind() == ColumnType.Kind.TIMESTAMP_TZ) {
            return withOffset(
                    TypedSql.of(
                            NTZ, "CAST(#0 AS TIMESTAMP) - CAST(to_minutes(#1.shift) AS INTERVAL)", wallClock, original),
                    wallClock);
        }
        return original.kind() == ColumnType.Kind.TIMESTAMP_LTZ
                ? instant(wallClock)
                : TypedSql.of(
                        original.type(), "CAST(#0 AS " + DuckTypeMapping.duckType(original.type()) + ")", wallClock);
    }

    /** Subtracts elapsed time from a timestamp. {@code interval} is a template over its wall-clock time. */
    TypedSql movedBack(TypedSql timestamp, String interval) {
        TypedSql span = TypedSql.of(NTZ, "CAST(" + interval + " AS INTERVAL)", wallClock(timestamp));
        return timestamp.kind() == ColumnType.Kind.TIMESTAMP_TZ
                ? toTypeOf(timestamp, TypedSql.of(NTZ, "#0 - #1", wallClock(timestamp), span))
                : TypedSql.of(timestamp.type(), "CAST(#0 AS TIMESTAMP) - #1", timestamp, span);
    }

    public static TypedSql withOffset(TypedSql instant, TypedSql wallClock) {
        return TypedSql.of(
                ColumnType.TIMESTAMP_TZ,
                "CASE WHEN #0 IS NOT NULL AND #1 IS NOT NULL THEN {utc: #0, shift: date_diff('minute', #0, #1)} END",
                instant,
                wallClock);
    }

    public static TypedSql wallClockIn(TypedSql zone, TypedSql instant) {
        return TypedSql.of(NTZ, "timezone(#0, timezone('UTC', #1))", zone, instant);
    }

    /**
     * Converts a wall-clock time to an instant. Documented: a time that occurs twice is the earlier one. DuckDB takes the
     * later, so the time is also converted at the offset of an hour before.
     */
    public static TypedSql instantIn(TypedSql zone, TypedSql wallClock) {
        return TypedSql.of(
                ColumnType.TIMESTAMP_LTZ,
                "least(timezone('UTC', timezone(#0, #1)), timezone('UTC', timezone(#0, #1 - INTERVAL 1 HOUR)) + INTERVAL 1 HOUR)",
                zone,
                wallClock);
    }

    private boolean isUtc() {
        return sessionZone.normalized().equals(ZoneOffset.UTC);
    }

    TypedSql zoneName() {
        return TypedSql.text(sessionZone.getId());
    }
}
