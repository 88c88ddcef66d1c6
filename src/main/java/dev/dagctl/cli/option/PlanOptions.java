package dev.dagctl.cli.option;

import dev.dagctl.common.DagctlException;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.plan.PlanSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that affect a plan, shared by the commands that make one. */
public final class PlanOptions {
    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            description =
                    "Deploy every graph that is not atomic with this strategy: replace or in-place. Default: each graph's own.")
    private @Nullable DeployStrategy strategy;

    @Option(names = "--adopt", description = "Take over existing unmanaged objects that have the declared names.")
    private boolean adopt;

    @Option(names = "--prune", description = "Drop the project's graphs and other objects that are no longer declared.")
    private boolean prune;

    @Option(
            names = "--revoke",
            description = "Revoke grants that an earlier definition declared and this one does not.")
    private boolean revoke;

    @Option(
            names = "--rebuild",
            paramLabel = "TABLE",
            description = "Recreate this table, stream or other object even if no change requires it; repeatable.")
    private List<String> rebuild = new ArrayList<>();

    @Option(
            names = "--allow",
            paramLabel = "HAZARD[:OBJECT]",
            split = ",",
            description =
                    "Allow a hazard (rebuild, drop-data, stream-reset, queued-files, broken-reader or move) on all objects or on one; repeatable.")
    private List<AllowOption> allowOptions = new ArrayList<>();

    @Option(names = "--brief", description = "Show what changes and why, but not the statements.")
    private boolean brief;

    /**
     * Returns the settings that these options give.
     *
     * @param removals what the command removes even without {@code --prune}
     */
    public PlanSettings planSettings(Definition definition, PlanSettings.Removal... removals) {
        Set<PlanSettings.Removal> all = new TreeSet<>(List.of(removals));
        if (prune) {
            requirePrunable(definition);
            all.addAll(List.of(PlanSettings.Removal.UNDECLARED_GRAPHS, PlanSettings.Removal.UNDECLARED_DATA));
        }
        if (revoke) {
            all.add(PlanSettings.Removal.UNDECLARED_GRANTS);
        }
        return new PlanSettings(Optional.ofNullable(strategy), adopt, all, rebuild);
    }

    public List<AllowOption> allowOptions() {
        return allowOptions;
    }

    public boolean brief() {
        return brief;
    }

    public boolean affectsPlan() {
        return strategy != null || adopt || prune || revoke || !rebuild.isEmpty();
    }

    private static void requirePrunable(Definition definition) {
        if (definition.project().equalsIgnoreCase(Definition.DEFAULT_PROJECT)) {
            throw new DagctlException(
                    "--prune needs a named project: all definitions that name none share \"default\"",
                    "add project: NAME to a file");
        }
        if (!definition.wholeFolder()) {
            throw new DagctlException(
                    "--prune needs a whole folder: it would drop what the other files declare",
                    "name the folder instead of its files");
        }
    }
}
