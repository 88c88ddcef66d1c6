package dev.dagctl.preview;

import java.util.List;

/** Receives the progress of a preview. Calls come from several threads, but never two at once. */
public interface PreviewListener {
    /**
     * Names the tables that the change reaches, before anything is created. Those below an identical table will not be
     * built. It is not called if the change reaches nothing.
     */
    default void planned(List<String> tables) {}

    /** Reports a step as one line, such as "Building creator". */
    default void progress(String message) {}
}
