package dev.dagctl.release.journal;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.JournalTable;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ForeignJournal;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.JournalEntry.Outcome;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads a project's journals in all its schemas as one history. Each journal holds its own schema's part of every
 * release. A release is numbered only against those in its own schemas, so numbers can repeat, and the history is
 * ordered by time.
 */
public final class JournalReader {
    private final Transport transport;
    private final DesiredState scope;
    private final SortedSet<SchemaName> tableSchemas;
    private final SortedMap<SchemaName, JournalHead> heads;
    private final List<ForeignJournal> foreign;
    private final Map<SchemaName, List<JournalEntry>> entriesRead = new HashMap<>();
    private final Map<SchemaName, List<JournalEntry>> finishers = new HashMap<>();

    public JournalReader(
            Transport transport,
            DesiredState scope,
            SortedMap<SchemaName, JournalHead> heads,
            List<ForeignJournal> foreign) {
        this.transport = transport;
        this.scope = scope.only(spec -> false);
        this.tableSchemas = scope.tableSchemas();
        this.heads = heads;
        this.foreign = List.copyOf(foreign);
    }

    /** Reads the journal heads. Only the project and the schemas of the desired state are used. */
    public static JournalReader read(Transport transport, DesiredState scope) {
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        List<ForeignJournal> foreign = new ArrayList<>();
        for (SchemaName schema : scope.schemas()) {
            StateTables stateTables = StateTables.read(transport, scope.project(), schema);
            stateTables.head().ifPresent(head -> heads.put(schema, head));
            stateTables.foreignJournal().ifPresent(foreign::add);
        }
        return new JournalReader(transport, scope, heads, foreign);
    }

    /** Like {@link #read}, but includes each schema that still exists and in which the graphs have ever had a table. */
    public static JournalReader readWithTableSchemas(Transport transport, DesiredState files) {
        JournalReader named = read(transport, files);
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>(named.heads);
        for (SchemaName schema : unnamedTableSchemas(files, named.heads)) {
            SqlErrorException.unlessMissing(() -> StateTables.read(transport, files.project(), schema))
                    .flatMap(StateTables::head)
                    .ifPresent(head -> heads.put(schema, head));
        }
        return new JournalReader(transport, files.withTableSchemas(heads.keySet()), heads, named.foreign);
    }

    private static SortedSet<SchemaName> unnamedTableSchemas(DesiredState files, Map<SchemaName, JournalHead> heads) {
        return SortedCollections.set(files.fileSchemas().stream()
                .flatMap(schema ->
                        heads.getOrDefault(schema, JournalHead.EMPTY).crossSchemaTables().bySchema().keySet().stream())
                .filter(schema -> !files.schemas().contains(schema)));
    }

    /**
     * Throws if a table schema has an open release that other files began. A release opens the journal of a graph's
     * schema first and closes it last, so one of these files' own would be open there too.
     */
    public static void requireNoOtherOpenRelease(Set<SchemaName> tableSchemas, Map<SchemaName, JournalHead> heads) {
        SortedSet<SchemaName> open = SortedCollections.set(heads.keySet().stream()
                .filter(schema ->
                        heads.getOrDefault(schema, JournalHead.EMPTY).open().isPresent()));
        if (!open.isEmpty() && tableSchemas.containsAll(open)) {
            throw new DagctlException(
                    "a release of other files of this project is open in %s; nothing was changed"
                            .formatted(Messages.list(open)),
                    "wait for it to end, or finish or undo it with the files that began it");
        }
    }

    /** The schemas whose journals are read only for the tables that {@code table_schema} put there. */
    public SortedSet<SchemaName> tableSchemas() {
        return tableSchemas;
    }

    /**
     * Like {@link #read}, but includes each moved_from schema whose latest release moved objects to or from the files'
     * schemas. Any other journal in such a schema belongs to another environment.
     */
    public static JournalReader readForRollback(Transport transport, DesiredState files) {
        List<SchemaName> left = files.formerNames().formerSchemas().stream()
                .filter(schema -> !files.fileSchemas().contains(schema))
                .filter(schema -> SqlErrorException.unlessMissing(() -> read(
                                        transport,
                                        DesiredState.of(
                                                files.project(), List.of(schema), Stream.empty(), Stream.empty()))
                                .entries())
                        .flatMap(entries -> entries.stream()
                                .filter(entry -> entry.outcome() != Outcome.UNDONE)
                                .reduce((earlier, later) -> later))
                        .filter(latest -> !Collections.disjoint(
                                files.schemas(),
                                latest.renames()
                                        .plus(latest.renames().reversed())
                                        .formerSchemas()))
                        .isPresent())
                .toList();
        JournalReader journals = readWithTableSchemas(transport, files.withSchemas(left));
        requireNoOtherOpenRelease(journals.tableSchemas, journals.heads);
        return journals;
    }

    /** The project and the schemas that these journals belong to. */
    public DesiredState scope() {
        return scope;
    }

    /**
     * Returns the heads with their grants. Format 1 kept none in the head, so those are read from the latest
     * definition.
     */
    public SortedMap<SchemaName, JournalHead> headsWithGrants() {
        SortedMap<SchemaName, JournalHead> complete = new TreeMap<>(heads);
        if (heads.values().stream().anyMatch(head -> head.granted().isEmpty())) {
            DesiredState present = currentDefinition();
            complete.replaceAll((schema, head) -> head.granted().isPresent()
                    ? head
                    : head.withGranted(present.in(schema).grants()));
        }
        return complete;
    }

    /** Returns the renames that restore the names that objects had after the given release. */
    public FormerNames renamesBackTo(JournalEntry release) {
        List<JournalEntry> history = entries();
        return history.subList(history.indexOf(release) + 1, history.size()).stream()
                .filter(later -> later.outcome() == Outcome.DONE)
                .map(JournalEntry::renames)
                .reduce(FormerNames.NONE, FormerNames::followedBy)
                .reversed();
    }

    /** Returns notes about the journals that are ignored because they were written for other schemas. */
    public List<Finding> notes() {
        return ForeignJournal.notes(foreign);
    }

    JournalTable in(SchemaName schema) {
        return new JournalTable(transport, scope.project(), schema);
    }

    JournalHead head(SchemaName schema) {
        return heads.getOrDefault(schema, JournalHead.EMPTY);
    }

    /** Returns the highest release number in any of the schemas. */
    int highestNumber() {
        return heads.values().stream().mapToInt(JournalHead::lastRelease).max().orElse(0);
    }

    public Optional<OpenRelease> openRelease() {
        return AccountSnapshot.EMPTY.with(heads).openRelease();
    }

    /** Whether a release died after closing some of its journals. The closed ones no longer record what it touched. */
    public boolean isPartlyClosed() {
        if (heads.values().stream().allMatch(head -> head.open().isPresent())) {
            return false;
        }
        return parts().filter(part -> part.outcome() == Outcome.OPEN)
                .anyMatch(open -> parts().filter(open::isSameRelease)
                        .anyMatch(part -> part.outcome() == Outcome.DONE || part.outcome() == Outcome.UNDONE));
    }

    /** Returns the releases, oldest first. A release counts as open if it is open in any schema. */
    public List<JournalEntry> entries() {
        Map<List<Object>, JournalEntry> releases = new LinkedHashMap<>();
        parts().sorted(Comparator.comparingInt(JournalEntry::number))
                .forEach(part -> releases.merge(
                        List.of(part.number(), part.actor()), withFinalOutcome(part), JournalEntry::plus));
        // Each process only estimates the account's clock, so within a schema the numbers override the times.
        Map<SchemaName, Instant> latest = new HashMap<>();
        SortedMap<Instant, List<JournalEntry>> byTime = new TreeMap<>();
        for (JournalEntry release : releases.values()) {
            Instant begun = release.schemas().stream()
                    .flatMap(schema -> Stream.ofNullable(latest.get(schema)))
                    .reduce(release.actor().at(), BinaryOperator.maxBy(Comparator.naturalOrder()));
            release.schemas().forEach(schema -> latest.put(schema, begun));
            byTime.computeIfAbsent(begun, unused -> new ArrayList<>()).add(release);
        }
        // A release that reached only table schemas was made from other files.
        return byTime.values().stream()
                .flatMap(List::stream)
                .filter(release -> !tableSchemas.containsAll(release.schemas()))
                .toList();
    }

    /** Returns every schema's entries, so a release appears once for each of its schemas. */
    private Stream<JournalEntry> parts() {
        return heads.keySet().stream().flatMap(schema -> entries(schema).stream());
    }

    private List<JournalEntry> entries(SchemaName schema) {
        return head(schema).lastRelease() == 0
                ? List.of()
                : entriesRead.computeIfAbsent(schema, unused -> in(schema).entries(head(schema)));
    }

    /** A release that a later one took over counts as interrupted, even if it got as far as writing its outcome. */
    private JournalEntry withFinalOutcome(JournalEntry part) {
        boolean takenOver = finishers
                .computeIfAbsent(
                        part.schemas().first(),
                        schema -> entries(schema).stream()
                                .filter(entry -> entry.finishes() != 0)
                                .toList())
                .stream()
                .filter(later -> later.finishes() == part.number())
                .anyMatch(later -> !finishesAnotherRelease(later, part));
        return takenOver ? part.with(Outcome.INTERRUPTED) : part;
    }

    /**
     * Whether the later release finished another one with the same number. Format 1 wrote that number into all of its
     * schemas, including those where it belongs to a different release.
     */
    private boolean finishesAnotherRelease(JournalEntry later, JournalEntry part) {
        return parts().filter(later::isSameRelease)
                .flatMap(finisher -> entries(finisher.schemas().first()).stream())
                .anyMatch(other -> other.number() == part.number()
                        && other.outcome() == Outcome.INTERRUPTED
                        && !other.isSameRelease(part));
    }

    /** Returns the objects that the open release touches, as they were before it. */
    public DesiredState before() {
        return heads.entrySet().stream()
                .flatMap(head -> head.getValue().open().stream()
                        .map(open -> in(head.getKey())
                                .before(open.number())
                                .only(spec -> open.affected().contains(spec.id()))))
                .reduce(scope, DesiredState::plus);
    }

    /** Returns the project's definition after all releases so far. */
    DesiredState currentDefinition() {
        return after(entries());
    }

    /** Returns the project's definition right after the given one of the {@link #entries}. */
    public DesiredState asOf(JournalEntry release) {
        List<JournalEntry> history = entries();
        return after(history.subList(0, history.indexOf(release) + 1));
    }

    private DesiredState after(List<JournalEntry> history) {
        Map<SchemaName, Integer> reached = new HashMap<>();
        history.forEach(release -> release.schemas().forEach(schema -> reached.put(schema, release.number())));
        return heads.keySet().stream()
                .flatMap(schema -> entries(schema).stream()
                        .filter(part -> part.number() <= reached.getOrDefault(schema, 0))
                        .filter(part -> withFinalOutcome(part).outcome() == Outcome.DONE)
                        .max(Comparator.comparingInt(JournalEntry::number))
                        .map(part -> in(schema).after(part.number()))
                        .map(part -> tableSchemas.contains(schema) ? onlyTablesFromElsewhere(part) : part)
                        .stream())
                .reduce(scope, DesiredState::plus);
    }

    private static DesiredState onlyTablesFromElsewhere(DesiredState part) {
        return part.only(spec -> !spec.graph().isEmpty() && !part.declaresGraphOf(spec));
    }

    /** Returns the latest successful release whose definition differs from the current one. */
    public JournalEntry previous() {
        DesiredState present = currentDefinition();
        boolean closedInPart = isPartlyClosed();
        List<JournalEntry> latestFirst = new ArrayList<>(entries());
        Collections.reverse(latestFirst);
        return latestFirst.stream()
                .filter(release -> release.outcome() == Outcome.DONE)
                .filter(release -> closedInPart || !asOf(release).equals(present))
                .findFirst()
                .orElseThrow(() -> notFound("earlier release to return to"));
    }

    /** Returns the successful release with this number. If several have it, the schema picks one. */
    public JournalEntry successfulRelease(int number, Optional<SchemaName> schema) {
        List<JournalEntry> matches = entries().stream()
                .filter(release -> release.number() == number)
                .filter(release -> schema.map(release.schemas()::contains).orElse(true))
                .toList();
        if (matches.size() > 1) {
            throw new DagctlException(
                    "project %s has %s releases numbered %s, because its schemas were deployed separately"
                            .formatted(scope.project(), matches.size(), number),
                    matches.stream()
                            .map(release -> "%s for the one by %s"
                                    .formatted(
                                            Messages.command(
                                                    "rollback",
                                                    "--to",
                                                    number,
                                                    "--in",
                                                    release.schemas().first()),
                                            release.actor()))
                            .collect(Collectors.joining("; ")));
        }
        return matches.stream()
                .filter(release -> release.outcome() == Outcome.DONE)
                .findAny()
                .orElseThrow(() -> notFound("successful release %s%s"
                        .formatted(number, schema.map(name -> " in " + name).orElse(""))));
    }

    private DagctlException notFound(String what) {
        return new DagctlException(
                Stream.concat(
                                Stream.of("project %s has no %s".formatted(scope.project(), what)),
                                notes().stream().map(Finding::message))
                        .collect(Collectors.joining("; ")),
                Messages.command("releases") + " lists them");
    }
}
