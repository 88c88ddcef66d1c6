package dev.dagctl.preview;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.pipeline.Definition;

/** Shows what a change does to the data, without writing outside its scratch schemas. */
public final class Preview {
    /**
     * Prepares a preview.
     *
     * @param transport a session with a warehouse and without the project's scope guard. The preview adds a guard that
     *     allows only its scratch schemas
     */
    public Preview(Transport transport, Timer timer, InterruptSignal interrupt, PreviewListener listener) {}

    /** Runs the preview. A new version that fails to build is a result, and not an exception. */
    public PreviewResult run(Definition definition, PreviewOptions options) {
        throw new DagctlException("this build cannot run a preview");
    }
}
