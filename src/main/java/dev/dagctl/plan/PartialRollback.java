package dev.dagctl.plan;

import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectDiff;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableRollback;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.Backup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Limits a rollback to what it can do without losing a value that someone has written since, and names what it leaves. A
 * deploy passes through it unchanged.
 */
final class PartialRollback {
    private final String project;
    private final Direction direction;
    private final AccountSnapshot account;
    private final PendingRenames renames;
    private final TableContents contents;
    private final List<Finding> warnings = new ArrayList<>();

    PartialRollback(
            String project,
            Direction direction,
            AccountSnapshot account,
            PendingRenames renames,
            TableContents contents) {
        this.project = project;
        this.direction = direction;
        this.account = account;
        this.renames = renames;
        this.contents = contents;
    }

    /** Returns the definition that is closest to the earlier one, and that the object can be given. */
    ObjectSpec closestTo(ObjectSpec earlier) {
        ObjectId id = earlier.id();
        ObjectSpec observed = account.spec(id).orElse(null);
        if (id.isTask() || direction instanceof Direction.Forward) {
            return earlier;
        }
        if (observed == null) {
            if (TableColumns.areDeclaredBy(id) && !GraphSignal.isSignal(id)) {
                warn("%s comes back without its rows".formatted(id), restoreHint(id));
            }
            return earlier;
        }
        Set<String> oneWay = Kinds.ofData(id).oneWayKeys(observed, earlier);
        oneWay.forEach(key -> warn(
                "%s keeps its %s, which Snowflake cannot alter back".formatted(id, key),
                "keep the new value in the definition"));
        ObjectSpec closest = earlier.withProperties(
                observed.withoutProperties(key -> !oneWay.contains(key)).properties());
        if (TableColumns.areDeclaredBy(id)) {
            ObjectId listed = renames.currentId(id);
            TableRollback table = new TableRollback(
                    observed,
                    column -> contents.isEmpty(listed, column),
                    column -> contents.hasNoNulls(listed, column),
                    restoreHint(id));
            closest = table.closestTo(closest);
            warnings.addAll(table.warnings());
        }
        ObjectSpec complete =
                Objects.requireNonNull(UndeclaredSettings.addTo(List.of(closest), account, unused -> false)
                        .get(id));
        if (hasNoOtherWay(observed) && Kinds.ofData(id).diff(observed, complete) instanceof ObjectDiff.Refuse refusal) {
            warn(
                    "%s keeps its present definition: %s".formatted(id, refusal.reason()),
                    "declare that definition in the files");
            return observed;
        }
        return closest;
    }

    /** A backup has the name that its table had at the time, which may be either side of a rename. */
    private String restoreHint(ObjectId table) {
        List<String> names = account.backups().stream()
                .filter(backup -> backup.isOf(project, table.name())
                        || backup.isOf(project, renames.currentId(table).name()))
                .sorted(Comparator.comparing(Backup::created).reversed())
                .map(backup -> backup.name().toString())
                .toList();
        return switch (names.size()) {
            case 0 -> "no backup has this table's name; an empty table gets none, and backups expire";
            case 1 -> "copy them from its backup, " + names.get(0);
            default -> "copy them from one of its backups, newest first: " + String.join(", ", names);
        };
    }

    /** An undo must get the graphs running again. Otherwise a refusal stands, if the user can ask for a rebuild instead. */
    private boolean hasNoOtherWay(ObjectSpec observed) {
        return direction instanceof Direction.Undo undo
                ? !undo.open().rebuilt().contains(renames.currentId(observed.id()))
                : Kinds.ofReplaceable(observed.id()).isEmpty();
    }

    /** Returns those of the new objects that an undo must keep: the ones that hold data, and what kept objects need. */
    List<ObjectSpec> toKeep(Set<ObjectId> created, List<ObjectSpec> restored) {
        List<ObjectSpec> candidates = created.stream()
                .filter(id -> !id.isTask())
                .flatMap(id -> account.spec(id).stream())
                .toList();
        List<ObjectSpec> kept = new ArrayList<>(candidates.stream()
                .filter(object -> Kinds.isIrreplaceable(object) && !contents.isEmpty(object.id()))
                .toList());
        ObjectIndex index = new ObjectIndex(candidates.stream());
        Stream.concat(
                        kept.stream(),
                        restored.stream().filter(object -> !object.id().isTask() && Kinds.isIrreplaceable(object)))
                .flatMap(user -> index.transitiveSources(index.lineage(user).references()).stream())
                .distinct()
                .toList()
                .stream()
                .filter(source -> !kept.contains(source))
                .forEach(kept::add);
        kept.forEach(object -> warn(
                "the new %s is kept, since it may be in use or hold data".formatted(object.id()),
                "the next deploy keeps it if the files declare it; otherwise --prune drops it"));
        return kept;
    }

    List<Finding> warnings() {
        return List.copyOf(warnings);
    }

    private void warn(String message, String hint) {
        warnings.add(Finding.warning(message, hint).withCode(TableRollback.CODE));
    }
}
