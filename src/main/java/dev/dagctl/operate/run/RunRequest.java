package dev.dagctl.operate.run;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The options of a manual run.
 *
 * @param retry whether to continue from the failed nodes of the last run, instead of starting a new one
 * @param config a JSON object that is merged into the graph's config for this run
 * @param follow false to return as soon as Snowflake has accepted the run
 * @param timeout when to stop waiting; the run itself continues
 * @param signalledAt when the caller's own run of an upstream graph began to send its signal. The run that this signal
 *     starts is then the requested one
 */
public record RunRequest(
        boolean retry,
        @Nullable String config,
        boolean follow,
        @Nullable Duration timeout,
        @Nullable Instant signalledAt) {
    public static final RunRequest DEFAULT = new RunRequest(false, null, true, null);

    public RunRequest(boolean retry, @Nullable String config, boolean follow, @Nullable Duration timeout) {
        this(retry, config, follow, timeout, null);
    }

    public RunRequest {
        if (config != null && retry) {
            throw new DagctlException(
                    "--config cannot go with --retry", "a retry keeps the config of the run that it continues");
        }
        if (timeout != null && !follow) {
            throw new DagctlException(
                    "--timeout cannot go with --no-wait", "--timeout limits how long dagctl waits for the run");
        }
        if (config != null && !Json.parse(config).isObject()) {
            throw new DagctlException(
                    "--config is not a JSON object", "write it as in --config '{\"day\": \"2026-01-31\"}'");
        }
    }
}
