package dev.dagctl.operate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.kinds.SignalTasks;

/**
 * The config of one run: the graph's own, merged with what the run was given.
 *
 * @param json a JSON object on one line, without dagctl's mark for a backfill; empty if the run had no config
 */
public record RunConfig(String json) {
    static final RunConfig NONE = new RunConfig("");

    static RunConfig parse(String reported) {
        try {
            if (!reported.isBlank() && Json.parse(reported) instanceof ObjectNode config) {
                config.remove(SignalTasks.BACKFILL_KEY);
                return config.isEmpty() ? NONE : new RunConfig(config.toString());
            }
            return NONE;
        } catch (DagctlException unreadable) {
            // The history is still of use without it.
            return NONE;
        }
    }
}
