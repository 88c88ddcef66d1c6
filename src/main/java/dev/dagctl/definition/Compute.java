package dev.dagctl.definition;

import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Schedule;
import dev.dagctl.model.Value;
import java.time.Duration;
import java.util.List;

/** Settles whether a task runs on a warehouse or is serverless, by Snowflake's rules for the two. */
final class Compute {
    static final String TARGET_INTERVAL = "serverless.target_completion_interval";

    static final String SERVERLESS = "serverless";
    private static final List<String> SIZE_KEYS =
            List.of("serverless.min_size", "serverless.initial_size", "serverless.max_size");
    private static final List<String> SIZES = List.of("XSMALL", "SMALL", "MEDIUM", "LARGE", "XLARGE", "XXLARGE");
    private static final Duration LONGEST_TARGET = Duration.ofHours(24);

    private Compute() {}

    static void read(Fields node, Scope scope, PropertyValues task, Diagnostics diagnostics) {
        Entry entry = node.get(SERVERLESS).orElse(null);
        boolean detailed = entry != null && entry.value() instanceof Yaml.Mapping;
        boolean serverless = entry != null && (detailed || entry.truth().orElse(!node.has(TaskKind.WAREHOUSE)));
        Value inherited = scope.warehouse();
        if (!serverless && !node.has(TaskKind.WAREHOUSE) && inherited != null) {
            task.set(TaskKind.WAREHOUSE, inherited);
        }
        if (entry == null) {
            return;
        }
        if (serverless && node.has(TaskKind.WAREHOUSE)) {
            entry.error(
                    "conflict",
                    "a node has a warehouse or is serverless, not both",
                    "a serverless node's dynamic table takes the warehouse of its graph or file");
        } else if (!serverless && !node.has(TaskKind.WAREHOUSE) && inherited == null) {
            entry.error(
                    "missing-key",
                    "a node that is not serverless needs a warehouse",
                    "set \"warehouse\" on the node, the graph or the file");
        }
        if (detailed) {
            task.readUnder(SERVERLESS, entry);
            List<Integer> sizes = SIZE_KEYS.stream()
                    .flatMap(key -> task.value(key).stream())
                    .map(size -> SIZES.indexOf(size.text()))
                    .toList();
            if (!sizes.equals(sizes.stream().sorted().toList())) {
                entry.error(
                        "conflict",
                        "these sizes are out of order",
                        "Snowflake wants min_size <= initial_size <= max_size");
            }
            if (task.value(TARGET_INTERVAL)
                    .filter(target -> !isWithinADay(target))
                    .isPresent()) {
                Place place = task.entry(TARGET_INTERVAL).orElseThrow().value().place();
                diagnostics.error(
                        "invalid-value",
                        place,
                        "a target completion interval is from 10 seconds to 24 hours",
                        "write a duration such as 15m");
            }
        }
    }

    private static boolean isWithinADay(Value target) {
        return Schedule.parse(target.text()) instanceof Schedule.Interval interval
                && interval.amount().duration().compareTo(LONGEST_TARGET) <= 0;
    }
}
