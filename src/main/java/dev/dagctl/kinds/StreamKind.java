package dev.dagctl.kinds;

import static dev.dagctl.kinds.property.Property.Trait.AT_CREATION;
import static dev.dagctl.kinds.property.Property.Trait.NEEDS_REBUILD;
import static dev.dagctl.kinds.property.Property.Trait.REQUIRED;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.QualifiedNameFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The kind for streams. A stream's offset cannot be restored, so every statement that moves it is a hazard. */
public final class StreamKind
        implements DataKind, HasColumns, HoldsData, HasDependencies, HasRules, Replaceable, Renamable {
    public static final ObjectType TYPE = new ObjectType("STREAM");
    public static final String SOURCE = "source";
    public static final String SOURCE_TYPE = "source_type";
    static final String APPEND_ONLY = "append_only";
    static final String INSERT_ONLY = "insert_only";
    private static final String INITIAL_ROWS = "show_initial_rows";

    // spotless:off
    private static final List<Property> PROPERTIES = List.of(
            Property.of(SOURCE_TYPE,      "ON",                "source_type", ValueFormats.choice("table", "view", "dynamic_table=DYNAMIC TABLE",
                    "stage", "external_table=EXTERNAL TABLE", "event_table=EVENT TABLE"), AT_CREATION),
            Property.of(SOURCE,           "ON",                "",            QualifiedNameFormat.OBJECT, REQUIRED, NEEDS_REBUILD),
            Property.of(APPEND_ONLY,      "APPEND_ONLY",       "",            ValueFormats.FLAG,     NEEDS_REBUILD),
            Property.of(INSERT_ONLY,      "INSERT_ONLY",       "",            ValueFormats.FLAG,     NEEDS_REBUILD),
            Property.of(INITIAL_ROWS,     "SHOW_INITIAL_ROWS", "",            ValueFormats.FLAG,     AT_CREATION),
            Property.of(Property.COMMENT, "COMMENT",           "comment",     ValueFormats.TEXT));
    // spotless:on

    /** The source types for which Snowflake documents AT (STREAM => ...). */
    private static final Set<String> OFFSET_CAN_BE_KEPT = Set.of("TABLE", "VIEW", "EXTERNAL TABLE");

    StreamKind() {}

    @Override
    public ObjectType type() {
        return TYPE;
    }

    @Override
    public ObjectReference.Namespace namespace() {
        return ObjectReference.Namespace.TABLE;
    }

    @Override
    public List<Property> properties() {
        return PROPERTIES;
    }

    @Override
    public ShowListing listing() {
        return ShowListing.of(type(), "created_on", "owner", "table_name", "source_type", "mode", "stale");
    }

    @Override
    public List<String> privileges() {
        return List.of("SELECT");
    }

    @Override
    public ObservedObject read(Row row) {
        QualifiedName name = row.qualifiedName();
        boolean orphaned = row.text("table_name").startsWith("No privilege or ");
        ObjectSpec stream = ShowRowReader.with(
                ShowRowReader.read(this, row, TaskEdges.NONE),
                Map.of(
                        SOURCE,
                                orphaned
                                        ? ""
                                        : QualifiedNameFormat.OBJECT.qualifyReported(
                                                row.text("table_name"), name.schema()),
                        APPEND_ONLY, String.valueOf(row.text("mode").equalsIgnoreCase(APPEND_ONLY)),
                        INSERT_ONLY, String.valueOf(row.text("mode").equalsIgnoreCase(INSERT_ONLY))));
        ObservedObject observed = new ObservedObject(stream, row.text("owner"), true, null);
        // "Stale" means only "may be stale": a read can succeed until Snowflake has really dropped the old data.
        if (row.text("stale").equalsIgnoreCase("true")) {
            return observed.withDefect(
                    "is marked stale, so its unconsumed changes may be lost",
                    "it may still be readable, so consume it now; only if that fails, " + rebuildHint(name));
        }
        return orphaned
                ? observed.withDefect(
                        "has a source that was dropped or replaced, or that this role cannot see", rebuildHint(name))
                : observed;
    }

    @Override
    public List<Finding> validate(ObjectSpec stream, ObjectIndex index) {
        return StreamRules.validate(stream, index);
    }

    @Override
    public List<Finding> preflight(ObjectSpec stream, Function<Sql, List<Row>> show) {
        return StreamRules.preflight(stream, show);
    }

    private static String rebuildHint(QualifiedName stream) {
        return Messages.command("deploy", "--rebuild", stream, "--allow", Hazard.STREAM_RESET)
                + " recreates it; then backfill the changes that it missed";
    }

    @Override
    public String sqlKey() {
        return SOURCE;
    }

    @Override
    public Lineage lineage(ObjectSpec stream) {
        return source(stream)
                .map(source -> isOnStage(stream)
                        ? Lineage.ofUses(List.of(new ObjectReference(ObjectReference.Namespace.STAGE, source)))
                        : Lineage.ofTableRead(source))
                .orElse(Lineage.UNKNOWN);
    }

    @Override
    public boolean canBeCreated(ObjectSpec stream) {
        return source(stream).isPresent();
    }

    @Override
    public Optional<UserSql> columnQuery(ObjectSpec stream) {
        return source(stream)
                .filter(source -> bindsEarly(stream))
                .map(source -> new UserSql(Sql.selectWithChangeColumns(source).toString()));
    }

    @Override
    public boolean loadsWhenCreated(ObjectSpec stream) {
        return stream.text(INITIAL_ROWS).isPresent();
    }

    @Override
    public boolean isRecomputable(ObjectSpec stream) {
        return false;
    }

    @Override
    public boolean isRenamedByCloning() {
        return true;
    }

    @Override
    public ObjectReference.Namespace sourceNamespace(ObjectSpec stream) {
        return isOnStage(stream) ? ObjectReference.Namespace.STAGE : ObjectReference.Namespace.TABLE;
    }

    @Override
    public ObjectSpec afterRenames(ObjectSpec stream, Map<QualifiedName, QualifiedName> newNames) {
        return source(stream)
                .map(newNames::get)
                .map(source -> ShowRowReader.with(
                        stream, Map.of(SOURCE, Sql.name(source).toString())))
                .orElse(stream);
    }

    /** False for a stream on a stage, whose source cannot be looked up like a table. */
    @Override
    public boolean bindsEarly(ObjectSpec stream) {
        return !isOnStage(stream);
    }

    static boolean isOnStage(ObjectSpec stream) {
        return sourceType(stream).equals("STAGE");
    }

    @Override
    public ObjectSpec withDerivedProperties(ObjectSpec stream, ObjectIndex index) {
        return source(stream)
                .filter(source -> !isOnStage(stream))
                .flatMap(index::table)
                .map(source -> ShowRowReader.with(
                        stream, Map.of(SOURCE_TYPE, source.id().type().keywords())))
                .orElse(stream);
    }

    /**
     * The documentation is contradictory on whether a stream survives a new query of its source, so assume that it does
     * not.
     */
    @Override
    public boolean breaksWith(ObjectSpec stream, ObjectSpec source, boolean replaced) {
        if (TableKind.isTable(source.id()) && !replaced) {
            // A stream on a plain table follows its columns, and keeps its offset.
            return false;
        }

        return (replaced || !isOnStage(stream))
                && Kinds.ofData(source.id()).namespace().equals(sourceNamespace(stream));
    }

    @Override
    public ObjectDiff diff(ObjectSpec observed, ObjectSpec desired) {
        return PropertyDiff.alteringOnlyComment(this, observed, desired);
    }

    @Override
    public Sql create(ObjectSpec stream) {
        return statement(Sql.of("CREATE %s", stream.id().sql()), stream, Sql.EMPTY);
    }

    /**
     * Keeps the offset where possible. It cannot be kept with {@code show_initial_rows}, because nothing reports
     * whether the initial rows have been consumed.
     */
    @Override
    public Alteration replace(ObservedObject observed, ObjectSpec desired, boolean fromScratch) {
        Sql header = Sql.of("CREATE OR REPLACE %s COPY GRANTS", desired.id().sql());
        boolean keepsOffset = !fromScratch
                && observed.defect().isEmpty()
                && source(observed.spec()).equals(source(desired))
                && OFFSET_CAN_BE_KEPT.contains(sourceType(desired))
                && desired.text(INITIAL_ROWS).isEmpty();
        Sql offset =
                Sql.of("AT (STREAM => %s)", Sql.literal(Sql.name(desired.name()).toString()));
        return keepsOffset
                ? Alteration.of(statement(header, desired, offset))
                : Alteration.of(statement(header, desired, Sql.EMPTY), Hazard.STREAM_RESET);
    }

    @Override
    public boolean copiesGrants() {
        return true;
    }

    @Override
    public Set<Hazard> hazardsOfBreaking() {
        return Set.of(Hazard.STREAM_RESET);
    }

    static Optional<QualifiedName> source(ObjectSpec stream) {
        try {
            return stream.text(SOURCE).map(QualifiedName::parse);
        } catch (InvalidTextException unknownFormat) {
            return Optional.empty();
        }
    }

    static String sourceType(ObjectSpec stream) {
        return stream.text(SOURCE_TYPE).orElse("TABLE");
    }

    private static Sql statement(Sql header, ObjectSpec stream, Sql offset) {
        List<Sql> lines = new ArrayList<>(List.of(DdlClauses.words(
                Sql.of("ON"), Sql.keywords(sourceType(stream)), DdlClauses.value(stream, SOURCE), offset)));
        lines.addAll(DdlClauses.of(stream, property -> !property.keyword().equals("ON")));
        return DdlClauses.lines(header, lines);
    }
}
