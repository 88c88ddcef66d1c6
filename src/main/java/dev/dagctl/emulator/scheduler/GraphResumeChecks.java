package dev.dagctl.emulator.scheduler;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.SqlTokenizer;
import dev.dagctl.emulator.result.SqlError;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The checks on a task graph that Snowflake makes only at RESUME and EXECUTE TASK. The errors were recorded by others.
 */
public final class GraphResumeChecks {
    private GraphResumeChecks() {}

    /** Checks the root's graph and gives it a new version if it has changed. Returns the updated root. */
    public static CatalogEntry checkAndCommit(ObjectCatalog catalog, CatalogEntry root) {
        TaskLinks links = new TaskLinks(catalog, root.key().parent());
        List<CatalogEntry> members = links.withDownstream(root);
        members.forEach(task -> requireOutsideGraphObject(catalog, task));
        checkShape(links, root);
        requireOwnerMayRun(catalog, root);
        String signature = signature(members);
        TaskDetail.Version old = root.task().version();
        if (old != null && old.signature().equals(signature)) {
            return root;
        }
        int number = old == null ? 1 : old.number() + 1;
        CatalogEntry committed =
                root.withDetail(root.task().withVersion(new TaskDetail.Version(number, signature, catalog.now())));
        catalog.put(committed);
        return committed;
    }

    /** Checks the links and conditions of a root's graph. */
    public static void checkShape(TaskLinks links, CatalogEntry root) {
        requireOneRootAndNoCycle(links, links.withDownstream(root));
        if (!root.hasProperty("WAREHOUSE")
                && !root.hasProperty("SCHEDULE")
                && root.task().condition() != null
                && !root.hasProperty("TARGET_COMPLETION_INTERVAL")) {
            throw new SqlError(
                    91865,
                    "55000",
                    "TARGET_COMPLETION_INTERVAL must be set for serverless triggered task %s to resume or execute."
                            .formatted(root.key()));
        }
        // The rule is documented; the wording of the error is a guess.
        if (conditionCalls(root, "SYSTEM$TASK_COMPLETION_STATE")
                || conditionCalls(root, "SYSTEM$PREDECESSORS_STATE")
                || links.finalizer(root)
                        .filter(finalizer -> conditionCalls(finalizer, "SYSTEM$PREDECESSORS_STATE"))
                        .isPresent()) {
            throw SqlErrors.withUnknownCode(
                    "A task without predecessors in graph %s has a condition on the state of other tasks.", root.key());
        }
    }

    /** A guess: a member of a graph object cannot be resumed or executed by itself. */
    public static void requireOutsideGraphObject(ObjectCatalog catalog, CatalogEntry task) {
        TaskGraphMembers.graphOf(catalog, task).ifPresent(graph -> {
            throw controlledByGraph(task, graph);
        });
    }

    public static SqlError controlledByGraph(CatalogEntry task, CatalogEntry graph) {
        return SqlErrors.withUnknownCode(
                "Task %s is a member of task graph %s. Use ALTER TASK GRAPH or EXECUTE TASK GRAPH instead.",
                task.key(), graph.key());
    }

    /** Checks the owner's privileges. Each run repeats this, because a privilege may have been revoked. */
    public static void requireOwnerMayRun(ObjectCatalog catalog, CatalogEntry task) {
        RoleAccess owner = RoleAccess.ofRole(catalog, task.owner());
        String warehouse = task.property("WAREHOUSE");
        if (!owner.hasOnAccount("EXECUTE TASK")) {
            throw missingOwnerPrivilege("EXECUTE TASK privilege");
        }
        if (warehouse == null && !owner.hasOnAccount("EXECUTE MANAGED TASK")) {
            throw missingOwnerPrivilege("EXECUTE MANAGED TASK privilege");
        }
        if (warehouse != null && !owner.mayUseWarehouse(warehouse)) {
            throw missingOwnerPrivilege("USAGE privilege on the task's warehouse");
        }
    }

    private static SqlError missingOwnerPrivilege(String privilege) {
        return new SqlError(91089, "23001", "Cannot execute task, " + privilege + " must be granted to owner role");
    }

    static boolean conditionCalls(CatalogEntry task, String function) {
        String condition = task.task().condition();
        return condition != null && SqlTokenizer.tokenize(condition).stream().anyMatch(token -> token.is(function));
    }

    /**
     * Fingerprints a graph. Taking the stricter reading of the documentation, any edit modifies it, and so does
     * suspending or resuming a child task.
     */
    static String signature(List<CatalogEntry> members) {
        String all = members.stream()
                .map(task -> task.id()
                        + task.task().revision()
                        + (TaskLinks.isRoot(task) || task.task().started()))
                .collect(Collectors.joining());
        return UUID.nameUUIDFromBytes(all.getBytes(StandardCharsets.UTF_8)).toString();
    }

    private static void requireOneRootAndNoCycle(TaskLinks links, List<CatalogEntry> members) {
        Map<String, Integer> parentsLeft = new HashMap<>();
        members.forEach(
                task -> parentsLeft.put(task.name(), task.task().predecessors().size()));
        for (CatalogEntry task : links.connectedTasks(members.get(0))) {
            if (!parentsLeft.containsKey(task.name())) {
                throw new SqlError(
                        91419,
                        "22000",
                        "Unreachable task %s found. The graph has more than one root task (one without predecessors)."
                                .formatted(task.key()));
            }
        }
        Deque<CatalogEntry> ready = new ArrayDeque<>(List.of(members.get(0)));
        while (!ready.isEmpty()) {
            for (CatalogEntry child : links.children(ready.remove())) {
                if (parentsLeft.merge(child.name(), -1, Integer::sum) == 0) {
                    ready.add(child);
                }
            }
        }
        for (CatalogEntry task : members) {
            if (parentsLeft.getOrDefault(task.name(), 0) > 0 && isOwnAncestor(links, task)) {
                throw new SqlError(91445, "22000", "Graph has at least one cycle containing task " + task.name() + ".");
            }
        }
    }

    private static boolean isOwnAncestor(TaskLinks links, CatalogEntry task) {
        return links.withUpstream(task).stream()
                .anyMatch(upstream -> upstream.task().predecessors().contains(task.name()));
    }
}
