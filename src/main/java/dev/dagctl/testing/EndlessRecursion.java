package dev.dagctl.testing;

/** The emulator's error for a recursive query that passes its limit. It fails a test, and is never an expected failure. */
public final class EndlessRecursion {
    private EndlessRecursion() {}

    /** Goes by the text, because a refresh reports the error under a code of its own. */
    public static boolean isCauseOf(String error) {
        return error.contains("The local emulator stopped a recursive query");
    }
}
