package dev.dagctl.model.state;

import dev.dagctl.common.Digest;
import java.util.Locale;

/** Names the DAGCTL_ tables that dagctl keeps for a project. */
public final class StateTableNames {
    private StateTableNames() {}

    /** Whether this is the name of a journal, a lock, a pause note or a backup, of any project. */
    public static boolean isStateTable(String name) {
        return name.matches("DAGCTL_(JOURNAL|LOCK\\d+|PAUSE\\p{XDigit}{12}|BACKUP)_\\w+");
    }

    /** Returns the name of one of a project's tables, such as DAGCTL_JOURNAL_REPORTING. */
    public static String of(String purpose, String project) {
        String folded = project.toLowerCase(Locale.ROOT);
        String plain = folded.replaceAll("[^a-z0-9_]", "_");
        // Add a digest, so that projects whose names differ only in replaced or truncated characters get different
        // tables.
        String suffix = plain.equals(folded) && plain.length() <= 100
                ? plain
                : plain.substring(0, Math.min(100, plain.length())) + "_" + Digest.of(folded, 8);
        return ("DAGCTL_" + purpose + "_" + suffix).toUpperCase(Locale.ROOT);
    }
}
