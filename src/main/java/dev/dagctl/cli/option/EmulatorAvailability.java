package dev.dagctl.cli.option;

import dev.dagctl.common.DagctlException;

/** The check for whether this installation can run the local emulator. The slim archive cannot: it has no DuckDB. */
public final class EmulatorAvailability {
    public static final String HINT =
            "install the full archive, dagctl-VERSION.zip, instead of dagctl-VERSION-slim.zip";

    private EmulatorAvailability() {}

    public static boolean isInstalled() {
        return EmulatorAvailability.class.getResource("/org/duckdb/DuckDBDriver.class") != null;
    }

    /** Fails if the emulator is missing, naming the command or option that needs it. */
    public static void require(String neededBy) {
        if (!isInstalled()) {
            throw new DagctlException(neededBy + " needs the local emulator, which the slim archive leaves out", HINT);
        }
    }
}
