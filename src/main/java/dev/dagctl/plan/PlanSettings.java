package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The command-line options that affect a plan.
 *
 * @param strategy overrides the strategy of every graph, but never converts one to or from the atomic strategy
 * @param adopt whether unmanaged objects that have declared names may be taken over
 * @param rebuild the names given to --rebuild: objects to replace even if they could be altered
 */
public record PlanSettings(
        Optional<DeployStrategy> strategy, boolean adopt, Set<Removal> removals, List<String> rebuild) {
    public static final PlanSettings DEFAULT = new PlanSettings(Optional.empty(), false, Set.of(), List.of());

    /** What a plan may drop, in addition to the tasks that were removed from a declared graph. */
    public enum Removal {
        UNDECLARED_GRAPHS,
        UNDECLARED_DATA,
        /** Grants that an earlier release declared and the files no longer do. */
        UNDECLARED_GRANTS,
        DECLARED
    }

    public PlanSettings {
        removals = SortedCollections.set(removals);
        rebuild = List.copyOf(rebuild);
    }

    /** Whether a name from the command line, of one to three parts, refers to this object. */
    public static boolean refersTo(String written, ObjectId object) {
        return object.name().schema().resolve(Identifier.parsePath(written)).equals(object.name());
    }
}
