package dev.dagctl.kinds;

import dev.dagctl.common.DagctlException;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.UserSql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The registry of the kinds that dagctl manages, and the lookup of their capabilities. Where a lookup returns no
 * Optional, a kind without the capability gets neutral answers: no details, no references, no rules, no data to lose.
 */
public final class Kinds {
    public static final TaskKind TASK = new TaskKind();
    public static final TableKind TABLE = new TableKind();
    public static final DynamicTableKind DYNAMIC_TABLE = new DynamicTableKind();

    public static final FileFormatKind FILE_FORMAT = new FileFormatKind();

    public static final List<DataKind> DATA = List.of(
            TABLE,
            DYNAMIC_TABLE,
            new StreamKind(),
            new ViewKind(),
            new MaterializedViewKind(),
            RoutineKind.FUNCTIONS,
            RoutineKind.PROCEDURES,
            new CodeBundleKind(),
            FILE_FORMAT,
            new StageKind(),
            new SequenceKind(),
            new PipeKind());

    public static final List<Kind> ALL =
            Stream.<Kind>concat(Stream.of(TASK), DATA.stream()).toList();

    /** The kinds that can read a dynamic table or a view, or call a function. */
    public static final List<Kind> READERS = ALL.stream()
            .filter(kind -> Stream.of(
                            TaskKind.class,
                            DynamicTableKind.class,
                            StreamKind.class,
                            ViewKind.class,
                            RoutineKind.class,
                            PipeKind.class)
                    .anyMatch(reader -> reader.isInstance(kind)))
            .toList();

    private static final HasDetails NO_DETAILS = new HasDetails() {};
    private static final HasDependencies NO_DEPENDENCIES = new HasDependencies() {};
    private static final HasRules NO_RULES = new HasRules() {};
    private static final HoldsData NO_DATA = new HoldsData() {
        @Override
        public boolean isRecomputable(ObjectSpec object) {
            return true;
        }

        @Override
        public boolean loadsWhenCreated(ObjectSpec object) {
            return false;
        }

        @Override
        public Set<Hazard> hazardsOfDropping() {
            return Set.of();
        }
    };

    private Kinds() {}

    public static Kind of(ObjectId object) {
        return ALL.stream()
                .filter(kind -> kind.type().equals(object.type()))
                .findFirst()
                .orElseThrow(() -> new DagctlException(
                        "this dagctl does not know " + object, "it may have been stored by a newer dagctl; upgrade"));
    }

    public static Optional<QueryBacked> ofQueryBacked(ObjectId object) {
        return capability(object, QueryBacked.class);
    }

    public static DataKind ofData(ObjectId object) {
        return (DataKind) of(object);
    }

    public static Optional<Replaceable> ofReplaceable(ObjectId object) {
        return capability(object, Replaceable.class);
    }

    public static Optional<StoresRows> ofStoresRows(ObjectId object) {
        return capability(object, StoresRows.class);
    }

    /** Whether it holds something that exists nowhere else, so that no rollback can bring it back once it is dropped. */
    public static boolean isIrreplaceable(ObjectSpec object) {
        return !storedData(object.id()).isRecomputable(object)
                && ofReplaceable(object.id()).isEmpty();
    }

    public static Optional<Renamable> ofRenamable(ObjectId object) {
        return capability(object, Renamable.class);
    }

    public static HasDetails details(ObjectId object) {
        return capability(object, HasDetails.class).orElse(NO_DETAILS);
    }

    public static HasDependencies dependencies(ObjectId object) {
        return capability(object, HasDependencies.class).orElse(NO_DEPENDENCIES);
    }

    public static HasRules rules(ObjectId object) {
        return capability(object, HasRules.class).orElse(NO_RULES);
    }

    public static HoldsData storedData(ObjectId object) {
        return capability(object, HoldsData.class).orElse(NO_DATA);
    }

    /** The object's {@link QueryBacked#query}, or empty if its kind has none. */
    public static Optional<UserSql> query(ObjectSpec object) {
        return ofQueryBacked(object.id()).flatMap(kind -> kind.query(object));
    }

    /** The object's {@link HasColumns#columnQuery}, or empty if its kind has no columns. */
    public static Optional<UserSql> columnQuery(ObjectSpec object) {
        return capability(object.id(), HasColumns.class).flatMap(kind -> kind.columnQuery(object));
    }

    private static <T> Optional<T> capability(ObjectId object, Class<T> type) {
        return Optional.of(of(object)).filter(type::isInstance).map(type::cast);
    }

    public static Optional<Suspendable> ofSuspendable(ObjectId object) {
        return capability(object, Suspendable.class);
    }

    public static Optional<LoadsFiles> ofLoadsFiles(ObjectId object) {
        return capability(object, LoadsFiles.class);
    }

    /** False for an object of a kind that cannot be suspended. */
    public static boolean isStarted(ObservedObject object) {
        return ofSuspendable(object.id()).filter(kind -> kind.isStarted(object)).isPresent();
    }
}
