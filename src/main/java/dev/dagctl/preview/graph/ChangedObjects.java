package dev.dagctl.preview.graph;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.QueryBacked;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the objects whose two versions could give different rows from the same inputs. A new comment or schedule cannot. */
final class ChangedObjects {
    private static final Set<String> QUERY_KEYS = Set.of("query", "columns");
    private static final Set<String> ROUTINE_KEYS =
            Set.of("body", "args", "returns", "language", "null_input", "execute_as", "handler", "imports", "packages");
    private static final Pattern SESSION_PARAMETER =
            Pattern.compile("parameters\\.(?!QUERY_TAG|LOG_|TRACE_|METRIC_|LOCK_|STATEMENT_|USER_TASK_|USE_CACHED).*");

    private ChangedObjects() {}

    static SortedSet<ObjectReference> between(VersionGraph base, VersionGraph files) {
        SortedSet<ObjectReference> changed = new TreeSet<>();
        Set<ObjectReference> keys = SortedCollections.set(
                Stream.of(base, files).flatMap(side -> side.version().specs().map(side::keyOf)));
        for (ObjectReference key : keys) {
            // A table, stream or sequence that leaves the files stays in the account as it is.
            boolean onlyLeaves = files.version().declared(key).isEmpty()
                    && base.version().declared(key).stream()
                            .allMatch(spec -> !spec.id().isTask()
                                    && (Kinds.isIrreplaceable(spec)
                                            || spec.id().type().equals(StreamKind.TYPE)));
            if (!onlyLeaves
                    && !contents(base, key).equals(contents(files, key))
                    && !isEquivalentTable(base, files, key)) {
                changed.add(key);
            }
        }
        files.steps().stream()
                .filter(step -> changesPlaces(step, base, files))
                .map(BuildStep::key)
                .forEach(changed::add);
        // A table keeps its frozen region if the files leave it out.
        differingIn(base, files, spec -> spec.text(DynamicTableKind.FROZEN).map(text -> new UserSql(text).normalized()))
                .stream()
                .filter(key -> files.version().declared(key).stream()
                        .anyMatch(table -> table.text(DynamicTableKind.FROZEN).isPresent()))
                .forEach(changed::add);
        return changed;
    }

    /** Returns the objects that both versions have, with different values of this setting. */
    static List<ObjectReference> differingIn(
            VersionGraph base, VersionGraph files, Function<ObjectSpec, Object> setting) {
        return files.version()
                .specs()
                .filter(spec -> base.version().declared(base.version().ownName(files.keyOf(spec))).stream()
                        .anyMatch(old -> !setting.apply(old).equals(setting.apply(spec))))
                .map(files::keyOf)
                .toList();
    }

    /** A deployed table may have columns that a load added, or other differences that a deploy leaves alone. */
    private static boolean isEquivalentTable(VersionGraph base, VersionGraph files, ObjectReference key) {
        return base.version().declared(key).stream()
                .filter(old -> TableKind.isTable(old.id()) && !base.version().isUnreadable(old))
                .anyMatch(old -> files.version().declared(key).stream()
                        .filter(table -> table.id().equals(old.id()))
                        .anyMatch(table -> definition(old)
                                .equals(definition(Kinds.of(old.id()).keepEquivalentValues(old, table)))));
    }

    private static boolean changesPlaces(BuildStep step, VersionGraph base, VersionGraph files) {
        ObjectReference key = step.key();
        return base.step(key).isPresent()
                && !step.isView()
                && files.conflicts(step)
                        .map(BuildStep::key)
                        .filter(other -> base.step(other).isPresent())
                        .filter(other -> base.runsBefore(key, other) != files.runsBefore(key, other))
                        .anyMatch(other -> files.after(key).contains(other)
                                || files.after(other).contains(key));
    }

    private static Set<Object> contents(VersionGraph side, ObjectReference key) {
        Set<Object> contents = new HashSet<>();
        for (ObjectSpec spec : side.version().declared(side.version().ownName(key))) {
            if (side.version().isUnreadable(spec)) {
                contents.add("unreadable");
            } else if (spec.id().isTask()) {
                side.step(key)
                        .ifPresent(step -> contents.add(List.of(
                                spec.name().schema(),
                                side.version().body(spec).normalized(),
                                sessionParameters(spec))));
            } else {
                contents.add(List.of(spec.id(), definition(spec)));
            }
        }
        return contents;
    }

    private static Object definition(ObjectSpec spec) {
        if (TableKind.isTable(spec.id())) {
            return SortedCollections.set(TableColumns.of(spec).stream().map(ChangedObjects::definition));
        }
        Kind kind = Kinds.of(spec.id());
        Predicate<String> matters;
        if (kind instanceof QueryBacked) {
            matters = QUERY_KEYS::contains;
        } else if (kind instanceof RoutineKind) {
            matters = ROUTINE_KEYS::contains;
        } else {
            matters = key -> !key.equals(Property.COMMENT)
                    && !Governance.isKey(key)
                    && !kind.property(key).keepsLiveValue()
                    && !kind.property(key).is(Property.Trait.AT_CREATION);
        }
        return spec.withoutProperties(matters.negate()).properties();
    }

    private static String definition(TableColumn column) {
        return TableColumns.value(List.of(column.withComment("").withCollation("")))
                .orElseThrow()
                .normalized();
    }

    /** Returns the parameters of a task that can change what its SQL computes, such as the time zone. */
    static Map<String, PropertyValue> sessionParameters(ObjectSpec task) {
        return task.withoutProperties(key -> !SESSION_PARAMETER.matcher(key).matches())
                .properties();
    }
}
