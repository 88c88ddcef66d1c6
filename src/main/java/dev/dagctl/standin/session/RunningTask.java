package dev.dagctl.standin.session;

import dev.dagctl.standin.catalog.Entry;
import dev.dagctl.standin.result.Value;
import java.util.List;

/** The task run that a session was opened for. */
public interface RunningTask {
    Entry task();

    /** Answers one of the SYSTEM$ functions that only a task may call. */
    Value call(String function, List<String> arguments);
}
