package dev.dagctl.model.run;

import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One run of a task, as a row of TASK_HISTORY reports it.
 *
 * @param rootId the root task's id at the time; it changes whenever the root is recreated. For a run of a
 *     TASK GRAPH object, it identifies that object
 * @param group the graph run's id, which all of its tasks and attempts share
 * @param attempt starts at 1; a retry reruns only the tasks that failed or did not run
 * @param origin what started this attempt, such as {@link #MANUAL}
 * @param returnValue the task's return value, or empty
 * @param config the run's config as JSON, or empty
 */
public record TaskRun(
        QualifiedName task,
        String rootId,
        String group,
        int attempt,
        String origin,
        RunState state,
        Instant scheduled,
        @Nullable Instant started,
        @Nullable Instant completed,
        String error,
        String returnValue,
        String config) {
    public static final String MANUAL = "EXECUTE TASK";
    public static final String TRIGGER = "TRIGGER";
    public static final String MANUAL_RETRY = "MANUAL RETRY";

    /**
     * Orders runs from oldest to newest. After an internal failure, Snowflake may list a task twice in one attempt, and
     * the later row is the one that counts.
     */
    public static final Comparator<TaskRun> ORDER =
            Comparator.comparingInt(TaskRun::attempt).thenComparing(TaskRun::scheduled);

    /** Whether the run was cancelled before it started, for example by a suspension or a later EXECUTE TASK. */
    public boolean wasCancelledBeforeStart() {
        return state == RunState.CANCELLED && started == null;
    }
}
