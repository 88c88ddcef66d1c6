package dev.dagctl.operate.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.kinds.SignalTasks;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The days of a backfill, both ends included.
 *
 * @param key the key of the config that gets each day
 */
public record BackfillRange(LocalDate from, LocalDate to, long stepDays, String key) {
    public static final String DEFAULT_KEY = "date";
    public static final int MAX_RUNS = 1000;

    public BackfillRange {
        if (to.isBefore(from)) {
            throw new DagctlException("--to %s is before --from %s".formatted(to, from), "swap them");
        }
        // SYSTEM$GET_TASK_GRAPH_CONFIG reads its argument as a path, and could not find other keys.
        if (!key.matches("[\\w-]+(\\.[\\w-]+)*") || key.length() > 200 || key.startsWith(SignalTasks.BACKFILL_KEY)) {
            throw new DagctlException(
                    "--key \"%s\" cannot be a key of the config".formatted(key),
                    "use letters, digits and underscores, and dots for a nested key");
        }
        long runs = ChronoUnit.DAYS.between(from, to) / stepDays + 1;
        if (runs > MAX_RUNS) {
            throw new DagctlException(
                    "this backfill has %s runs, and the limit is %s".formatted(runs, MAX_RUNS),
                    "check the years, or split the range");
        }
    }

    public static BackfillRange parse(String from, String to, Duration step, String key) {
        if (step.toDays() < 1 || !step.equals(Duration.ofDays(step.toDays()))) {
            throw new DagctlException("--step must be a whole number of days", "write it as in --step 7d");
        }
        return new BackfillRange(day("--from", from), day("--to", to), step.toDays(), key);
    }

    private static LocalDate day(String option, String written) {
        try {
            return LocalDate.parse(written.strip());
        } catch (DateTimeParseException invalid) {
            throw new DagctlException(
                    "%s \"%s\" is not a day".formatted(option, written),
                    "write year, month and day, as in 2026-03-01",
                    invalid);
        }
    }

    public List<LocalDate> days() {
        return LongStream.rangeClosed(0, ChronoUnit.DAYS.between(from, to) / stepDays)
                .mapToObj(index -> from.plusDays(index * stepDays))
                .toList();
    }

    /**
     * Returns what Snowflake merges into the graph's config for one day.
     *
     * @param sendsSignals whether other graphs run after this one, so that its finalizer must be told not to start them
     */
    public String config(LocalDate day, boolean sendsSignals) {
        ObjectNode config = Json.object();
        List<String> path = List.of(key.split("\\.", -1));
        ObjectNode parent = config;
        for (String name : path.subList(0, path.size() - 1)) {
            parent = parent.putObject(name);
        }
        parent.put(path.get(path.size() - 1), day.toString());
        return (sendsSignals ? config.put(SignalTasks.BACKFILL_KEY, true) : config).toString();
    }

    /** Returns the command that does the rest of this backfill, starting with the given day. */
    public String command(String graph, LocalDate next) {
        List<Object> words = new ArrayList<>(List.of("backfill", graph, "--from", next, "--to", to));
        if (!key.equals(DEFAULT_KEY)) {
            words.addAll(List.of("--key", key));
        }
        if (stepDays != 1) {
            words.addAll(List.of("--step", stepDays + "d"));
        }
        return Messages.command(words.toArray());
    }
}
