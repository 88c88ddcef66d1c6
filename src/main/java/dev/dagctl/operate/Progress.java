package dev.dagctl.operate;

import java.time.Instant;

/** Hears how a run goes. */
public interface Progress {
    /** Called often, also when nothing has changed. */
    void update(Run run, Instant now);

    void note(String text);

    void warn(String text);
}
