package dev.dagctl.model.pipeline;

import dev.dagctl.common.Digest;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The names of the tasks and objects that dagctl generates for a graph, such as {@code DAGCTL_ROOT_LOAD}. The name is
 * what marks a task as generated: users cannot declare one with this prefix, and it is all that a row of the task
 * history has. Deployed tasks have these names, so the scheme must never change.
 */
public final class GeneratedNames {
    private static final String PREFIX = "DAGCTL_";
    private static final int MAX_LABEL = 80;
    private static final Pattern UNSAFE = Pattern.compile("[^a-z0-9_]");

    private GeneratedNames() {}

    /**
     * Returns a name that needs no quotes.
     *
     * @param purpose one upper-case word, such as {@code ROOT}
     * @param label the graph's name, followed by anything that tells several of one purpose apart; any text
     */
    public static Identifier of(String purpose, String label) {
        String lower = label.toLowerCase(Locale.ROOT);
        String safe = UNSAFE.matcher(lower).replaceAll("_");
        if (!safe.equals(lower) || safe.length() > MAX_LABEL) {
            safe = safe.substring(0, Math.min(safe.length(), MAX_LABEL)) + "_" + Digest.of(lower, 8);
        }
        return new Identifier(PREFIX + purpose + "_" + safe.toUpperCase(Locale.ROOT));
    }

    public static boolean isGenerated(QualifiedName name) {
        return name.name().name().startsWith(PREFIX);
    }

    public static boolean isGenerated(ObjectId id) {
        return isGenerated(id.name());
    }

    public static boolean hasPurpose(QualifiedName name, String purpose) {
        return name.name().name().startsWith(PREFIX + purpose + "_");
    }
}
