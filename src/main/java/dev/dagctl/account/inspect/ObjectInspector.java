package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.DatabaseListing;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.HasDetails;
import dev.dagctl.kinds.HasSchemaDetails;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.OptionalKinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads objects from an account. It uses only SHOW and DESCRIBE, so it never resumes a warehouse. */
public final class ObjectInspector {
    /** The most rows that SHOW returns at once. */
    private static final int PAGE_ROWS = 10_000;

    private final Transport transport;

    public ObjectInspector(Transport transport) {
        this.transport = transport;
    }

    /**
     * Lists the objects in the project's schemas, without details and grants. Tasks are always listed. Other kinds are
     * listed where they are declared or were deployed, or everywhere if {@code everyKind} is set. Of the {@link OptionalKinds}, only
     * the objects that the project declares or has deployed are returned. A marker alone does not make such an object
     * the project's, because a copy of a table has the comment of the original.
     */
    public AccountSnapshot snapshot(DesiredState desired, boolean everyKind) {
        return snapshot(desired, everyKind, new StateListing(transport, desired.schemas()));
    }

    /** The same, with a listing of the state tables that the caller shares with other steps. */
    public AccountSnapshot snapshot(DesiredState desired, boolean everyKind, StateListing stateListing) {
        String project = desired.project();
        Set<SchemaName> schemas = desired.schemas();
        SortedMap<SchemaName, StateTables> stateTables = stateListing.visible(project, schemas);
        Set<ObjectId> known = Stream.concat(
                        desired.objects().keySet().stream(),
                        stateTables.values().stream()
                                .flatMap(tables -> tables.head().stream())
                                .flatMap(JournalHead::objects))
                .filter(id -> stateTables.containsKey(id.name().schema()))
                .collect(Collectors.toCollection(TreeSet::new));
        // In a clone, no journal says which schema a table with table_schema may have to leave.
        boolean mayMoveTables = !desired.tableSchemas().isEmpty()
                || desired.objects().values().stream().anyMatch(desired::isElsewhere);
        List<Kind> always = mayMoveTables ? List.of(Kinds.TASK, Kinds.DYNAMIC_TABLE) : List.of(Kinds.TASK);
        List<Kind> everywhere = everyKind ? OptionalKinds.removeUnused(Kinds.ALL, known.stream()) : always;
        Set<ObjectId> former = SortedCollections.set(
                desired.formerNames().objects().values().stream().flatMap(Collection::stream));
        SortedMap<ObjectId, ObservedObject> objects = SortedCollections.index(
                list(
                                Stream.concat(
                                        Listing.all(everywhere, stateTables.keySet()),
                                        known.stream().map(Listing::of)),
                                task -> task.belongsTo(project) || known.contains(task.id()))
                        .values()
                        .stream()
                        .filter(observed ->
                                !OptionalKinds.contains(observed.id().type())
                                        || known.contains(observed.id())
                                        || former.contains(observed.id())),
                ObservedObject::id);
        Map<SchemaName, List<ObservedObject>> tasks = objects.values().stream()
                .filter(observed -> observed.id().isTask())
                .collect(Collectors.groupingBy(observed -> observed.id().name().schema()));
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        stateTables.forEach((schema, tables) -> tables.headWithReasons(tasks.getOrDefault(schema, List.of()))
                .ifPresent(head -> heads.put(schema, head)));
        return new AccountSnapshot(
                objects,
                SortedCollections.set(schemas.stream().filter(schema -> !stateTables.containsKey(schema))),
                heads,
                stateTables.values().stream()
                        .flatMap(tables -> tables.pauseNotes().stream())
                        .toList(),
                stateTables.values().stream()
                        .flatMap(tables -> tables.foreignJournal().stream())
                        .toList(),
                stateTables.values().stream()
                        .flatMap(tables -> tables.backups().stream())
                        .toList());
    }

    /** Lists these objects, if they exist, along with all other objects of the same kinds in the same schemas. */
    public SortedMap<ObjectId, ObservedObject> listWithSiblings(Collection<ObjectId> objects) {
        Set<ObjectId> wanted = Set.copyOf(objects);
        return list(objects.stream().map(Listing::of), task -> wanted.contains(task.id()));
    }

    /**
     * Like {@link #listWithSiblings}, but returns the rows of SHOW, and does not support overloads. A schema that the role
     * cannot see has no rows.
     */
    public Map<ObjectId, Row> rowsWithSiblings(Collection<ObjectId> objects) {
        Map<ObjectId, Row> rows = new HashMap<>();
        objects.stream()
                .map(Listing::of)
                .distinct()
                .forEach(listing -> SqlErrorException.unlessMissing(
                                () -> show(listing.kind().listing().plural(), listing.schema()))
                        .orElse(List.of())
                        .forEach(row -> rows.put(new ObjectId(listing.kind().type(), row.qualifiedName()), row)));
        return rows;
    }

    /** One SHOW statement: all objects of a kind in a schema. */
    private record Listing(Kind kind, SchemaName schema) {
        static Listing of(ObjectId id) {
            return new Listing(Kinds.of(id), id.name().schema());
        }

        boolean isOfTasks() {
            return kind.equals(Kinds.TASK);
        }

        static Stream<Listing> all(List<? extends Kind> kinds, Collection<SchemaName> schemas) {
            return schemas.stream().flatMap(schema -> kinds.stream().map(kind -> new Listing(kind, schema)));
        }
    }

    private SortedMap<ObjectId, ObservedObject> list(Stream<Listing> listings, Predicate<ObjectSpec> wanted) {
        List<Listing> distinct = listings.distinct().toList();
        // Every schema's tasks are listed. Other kinds are rarer in a project, and may be many more in its database.
        Map<SchemaName, List<Row>> tasks = DatabaseListing.bySchema(
                transport,
                Kinds.TASK.listing().plural(),
                distinct.stream()
                        .filter(Listing::isOfTasks)
                        .map(Listing::schema)
                        .toList());
        Function<Listing, Collection<Row>> rows = listing -> listing.isOfTasks() && tasks.containsKey(listing.schema())
                ? tasks.get(listing.schema())
                : rows(listing.kind(), listing.schema());
        return SortedCollections.index(
                ParallelRequests.map(
                                distinct,
                                listing -> read(listing.kind(), listing.schema(), rows.apply(listing), wanted))
                        .stream()
                        .flatMap(List::stream),
                ObservedObject::id);
    }

    /** Lists the objects of one kind, without details and grants. */
    public List<ObservedObject> list(Kind kind, SchemaName schema) {
        return list(kind, schema, task -> task.marker() != null);
    }

    /** The same, with the choice of the tasks whose TASK GRAPH objects are read, which takes more requests. */
    public List<ObservedObject> list(Kind kind, SchemaName schema, Predicate<ObjectSpec> wanted) {
        return read(kind, schema, rows(kind, schema), wanted);
    }

    private Collection<Row> rows(Kind kind, SchemaName schema) {
        return kind.listing().paged()
                ? show(kind.listing().plural(), schema)
                : transport
                        .execute(Sql.of("SHOW %s IN SCHEMA %s", kind.listing().plural(), Sql.name(schema)))
                        .rows();
    }

    private List<ObservedObject> read(
            Kind kind, SchemaName schema, Collection<Row> rows, Predicate<ObjectSpec> wanted) {
        String statement = "SHOW " + kind.listing().plural();
        List<String> required = kind.listing().requiredColumns();
        rows.forEach(row -> row.require(statement, required));
        List<ObservedObject> listed = rows.stream()
                .filter(kind.listing()::includes)
                .map(row -> kind.read(row).createdAt(row.instant("created_on").orElse(Instant.EPOCH)))
                .toList();
        if (kind instanceof TaskKind) {
            return new GraphObjectInspector(transport).withGraphObjects(schema, listed, wanted);
        }
        return kind instanceof HasSchemaDetails detailed
                ? detailed.withSchemaDetails(
                        schema, listed, show -> transport.execute(show).rows())
                : listed;
    }

    /** Reads one object with its details. The name is compared here, because LIKE would also match similar names. */
    public Optional<ObservedObject> find(ObjectId id) {
        return list(Kinds.of(id), id.name().schema(), task -> task.id().equals(id)).stream()
                .filter(observed -> observed.id().equals(id))
                .findAny()
                .map(this::withDetails);
    }

    /** Runs SHOW page by page, and returns all rows. */
    public Collection<Row> show(Sql plural, SchemaName schema) {
        // It is not certain whether a page repeats the row that it starts from, so deduplicate by name.
        Map<String, Row> rows = new LinkedHashMap<>();
        Sql from = Sql.EMPTY;
        while (true) {
            List<Row> page = transport
                    .execute(Sql.of(
                            "SHOW %s IN SCHEMA %s LIMIT %s%s", plural, Sql.name(schema), Sql.number(PAGE_ROWS), from))
                    .rows();
            int known = rows.size();
            page.forEach(row -> row.require("SHOW " + plural, List.of("name")));
            page.forEach(row -> rows.put(row.text("name"), row));
            if (page.size() < PAGE_ROWS) {
                return rows.values();
            }
            if (rows.size() == known) {
                throw new DagctlException(
                        "the account does not list %s in %s beyond the first %s".formatted(plural, schema, known));
            }
            from = Sql.of(" FROM %s", Sql.literal(page.get(page.size() - 1).text("name")));
        }
    }

    /** Adds everything that SHOW omits from the definition, such as a task's parameters or a routine's body. */
    public ObservedObject withDetails(ObservedObject listed) {
        return withManualSettings(withComparisonDetails(listed));
    }

    /** Adds the details that are needed to compare the object with its desired state. */
    public ObservedObject withComparisonDetails(ObservedObject listed) {
        return new GraphObjectInspector(transport)
                .withCounts(with(listed, Kinds.details(listed.id()).details(listed)));
    }

    /** Also adds the details that are compared only if the object's definition declares them. */
    public ObservedObject withComparisonDetails(ObservedObject listed, Optional<ObjectSpec> declared) {
        return new GovernanceInspector(transport).withAttachments(withComparisonDetails(listed), declared);
    }

    /** Adds the remaining details that {@link #withComparisonDetails} omits: the settings that may have been set manually. */
    public ObservedObject withManualSettings(ObservedObject comparable) {
        return with(comparable, Kinds.details(comparable.id()).manualSettings(comparable));
    }

    private ObservedObject with(ObservedObject observed, Optional<HasDetails.Query> request) {
        return request.map(details -> readDetail(observed, details.statement(), details.read()))
                .orElse(observed);
    }

    /** Adds the grants on the object, and its owner if SHOW did not report one. A root has those of its TASK GRAPH object too. */
    public ObservedObject withGrants(ObservedObject observed) {
        return readDetail(observed, Sql.of("SHOW GRANTS ON %s", observed.id().sql()), rows -> {
            rows.forEach(row -> row.require("SHOW GRANTS", List.of("privilege", "granted_to", "grantee_name")));
            Predicate<Row> owns = row -> row.text("privilege").equals("OWNERSHIP");
            ObservedObject granted = observed.with(observed.spec()
                    .withGrants(
                            Stream.concat(rows.stream(), new GraphObjectInspector(transport).grants(observed).stream())
                                    .filter(row -> !owns.test(row)
                                            && !row.text("is_inherited").equalsIgnoreCase("true"))
                                    .map(ObjectInspector::grant)
                                    .toList()));
            return rows.stream()
                    .filter(row -> owns.test(row) && observed.owner().isEmpty())
                    .findAny()
                    .map(row -> granted.ownedBy(row.text("grantee_name")))
                    .orElse(granted);
        });
    }

    private static Grant grant(Row row) {
        String type = row.text("granted_to").replace('_', ' ');
        String grantee = row.text("grantee_name");
        List<Identifier> name;
        if (type.equals("SHARE")) {
            // SHOW prefixes a share with its account's name, which GRANT does not accept.
            name = List.of(
                    new Identifier(grantee.replaceFirst("^([\\w-]+\\.)*", "").replaceAll("^\"|\"$", "")));
        } else if (type.equals("DATABASE ROLE") || type.equals("APPLICATION ROLE") || grantee.startsWith("\"")) {
            name = Identifier.parsePath(grantee);
        } else {
            name = List.of(new Identifier(grantee));
        }
        if (type.equals("DATABASE ROLE") && name.size() == 1) {
            // A database role has privileges only in its own database, so SHOW may omit the database.
            name = List.of(Identifier.parsePath(row.text("name")).get(0), name.get(0));
        }
        return new Grant(
                row.text("privilege"), type, name, row.text("grant_option").equalsIgnoreCase("true"));
    }

    /**
     * If the role may not read the details, the object is marked unreadable rather than treated as having no parameters
     * or grants.
     */
    private ObservedObject readDetail(ObservedObject observed, Sql show, Function<List<Row>, ObservedObject> read) {
        return SqlErrorException.unlessMissing(() -> transport.execute(show).rows())
                .map(read)
                .orElse(observed.unreadable());
    }
}
