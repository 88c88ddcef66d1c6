package dev.dagctl.model.state;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The observed state of some schemas in an account: their objects, journals and pause notes.
 *
 * @param missingSchemas the schemas that do not exist, or that the role may not use
 * @param heads the head of the project's journal in each schema where the role can see one
 * @param foreignJournals journals that were written for another schema; each has an empty head in {@code heads}
 */
public record AccountSnapshot(
        SortedMap<ObjectId, ObservedObject> objects,
        SortedSet<SchemaName> missingSchemas,
        SortedMap<SchemaName, JournalHead> heads,
        List<PauseNote> pauseNotes,
        List<ForeignJournal> foreignJournals,
        List<Backup> backups) {
    public static final AccountSnapshot EMPTY =
            new AccountSnapshot(new TreeMap<>(), new TreeSet<>(), new TreeMap<>(), List.of(), List.of(), List.of());

    public Optional<ObservedObject> find(ObjectId id) {
        return Optional.ofNullable(objects.get(id));
    }

    public Optional<ObjectSpec> spec(ObjectId id) {
        return find(id).map(ObservedObject::spec);
    }

    public Stream<ObjectSpec> specs() {
        return objects.values().stream().map(ObservedObject::spec);
    }

    public boolean started(ObjectId task) {
        return find(task).filter(ObservedObject::started).isPresent();
    }

    public JournalHead head(SchemaName schema) {
        return heads.getOrDefault(schema, JournalHead.EMPTY);
    }

    /** Whether the role can see a journal that records what was deployed in this schema. */
    public boolean hasOwnJournal(SchemaName schema) {
        return heads.containsKey(schema)
                && foreignJournals.stream()
                        .noneMatch(foreign -> foreign.schema().equals(schema));
    }

    /** Returns the fingerprint that the object had when it was last deployed, or empty if it never was. */
    public Optional<String> deployedFingerprint(ObjectId id) {
        return Optional.ofNullable(head(id.name().schema()).deployed().get(id));
    }

    /**
     * Returns the object's values that the journal knows Snowflake to reformat, even if the open release has renamed
     * the object.
     */
    public SortedSet<ReformattedValue> reformattedValues(ObjectId id) {
        return SortedCollections.set(Stream.concat(
                        Stream.of(id),
                        head(id.name().schema()).open().stream()
                                .map(open -> open.data().renames().formerId(id)))
                .flatMap(name -> Stream.ofNullable(
                        head(name.name().schema()).reformattedValues().get(name)))
                .flatMap(Set::stream));
    }

    /**
     * Replaces the values that Snowflake reformatted with the values that were sent, where the definitions still
     * declare those.
     */
    public ObservedObject withValuesAsSent(ObservedObject observed, DesiredState definitions) {
        SortedSet<ReformattedValue> known = reformattedValues(observed.id());
        return known.isEmpty()
                ? observed
                : definitions
                        .declarationOf(observed.id())
                        .or(() -> definitions.declarationOf(
                                openDataChanges().renames().formerId(observed.id())))
                        .map(declared -> observed.with(ReformattedValue.restore(observed.spec(), declared, known)))
                        .orElse(observed);
    }

    /** Returns the journal's record of the last ALTER of this table, if the table has not been refreshed since. */
    public Optional<AlteredTable> awaitingRefresh(ObservedObject table, ObjectId recordedAs) {
        return Optional.ofNullable(head(recordedAs.name().schema()).altered().get(recordedAs))
                .filter(altered -> altered.awaitsRefresh(table.dataTimestamp()));
    }

    /** Returns what the open release has recorded about a TASK GRAPH object. */
    public StagedGraph openStaging(ObjectId graph) {
        return head(graph.name().schema())
                .open()
                .map(open -> open.staging().get(graph))
                .orElse(StagedGraph.NONE);
    }

    /** Returns the data changes of the open release, or none if no release is open. */
    public DataChanges openDataChanges() {
        return openRelease().map(OpenRelease::data).orElse(DataChanges.NONE);
    }

    /** Returns the part of the snapshot that is in these schemas. */
    public AccountSnapshot in(Set<SchemaName> schemas) {
        SortedMap<SchemaName, JournalHead> kept = new TreeMap<>(heads);
        kept.keySet().retainAll(schemas);
        return new AccountSnapshot(
                SortedCollections.index(
                        objects.values().stream()
                                .filter(observed ->
                                        schemas.contains(observed.id().name().schema())),
                        ObservedObject::id),
                SortedCollections.set(missingSchemas.stream().filter(schemas::contains)),
                kept,
                pauseNotes,
                foreignJournals.stream()
                        .filter(foreign -> schemas.contains(foreign.schema()))
                        .toList(),
                backups.stream()
                        .filter(backup -> schemas.contains(backup.name().schema()))
                        .toList());
    }

    /** Returns a copy with the function applied to each object. The function may change an object's id. */
    public AccountSnapshot map(UnaryOperator<ObservedObject> change) {
        return new AccountSnapshot(
                SortedCollections.index(objects.values().stream().map(change), ObservedObject::id),
                missingSchemas,
                heads,
                pauseNotes,
                foreignJournals,
                backups);
    }

    /** Returns the open release, merged from the parts that each schema's journal records. */
    public Optional<OpenRelease> openRelease() {
        return heads.values().stream()
                .flatMap(head -> head.open().stream())
                .sorted(Comparator.comparing((OpenRelease open) -> open.actor().at())
                        .thenComparingInt(OpenRelease::number))
                .reduce(OpenRelease::followedBy);
    }

    /** Returns a copy in which these objects replace their less detailed versions. */
    public AccountSnapshot with(Collection<ObservedObject> detailed) {
        return new AccountSnapshot(
                SortedCollections.index(
                        Stream.concat(objects.values().stream(), detailed.stream()), ObservedObject::id),
                missingSchemas,
                heads,
                pauseNotes,
                foreignJournals,
                backups);
    }

    public AccountSnapshot with(Map<SchemaName, JournalHead> newHeads) {
        return new AccountSnapshot(
                objects, missingSchemas, SortedCollections.map(newHeads), pauseNotes, foreignJournals, backups);
    }

    /** Whether the journal of one of these schemas lists the table as one that its graphs keep in another schema. */
    public boolean listsAsElsewhere(ObjectId table) {
        return heads.values().stream().anyMatch(head -> head.crossSchemaTables().contains(table));
    }
}
