package dev.dagctl.release;

import dev.dagctl.account.Journal;
import dev.dagctl.account.Ledger;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.JournalEntry;
import dev.dagctl.model.JournalHead;
import dev.dagctl.model.OpenRelease;
import dev.dagctl.model.Snapshot;
import dev.dagctl.sql.SchemaName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A project's journals in all its schemas, read as one. Each keeps its own schema's part of every release. */
public final class Journals {
    private final Transport transport;
    private final Blueprint scope;
    private final SortedMap<SchemaName, JournalHead> heads;
    private final Map<SchemaName, List<JournalEntry>> entriesRead = new HashMap<>();

    Journals(Transport transport, Blueprint scope, SortedMap<SchemaName, JournalHead> heads) {
        this.transport = transport;
        this.scope = scope.only(resource -> false);
        this.heads = heads;
    }

    /** Of the blueprint, only the project and its schemas count. */
    public static Journals read(Transport transport, Blueprint scope) {
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        scope.schemas()
                .forEach(schema -> Ledger.read(transport, scope.project(), schema)
                        .head()
                        .ifPresent(head -> heads.put(schema, head)));
        return new Journals(transport, scope, heads);
    }

    Journal in(SchemaName schema) {
        return new Journal(transport, scope.project(), schema);
    }

    int last() {
        return heads.values().stream().mapToInt(JournalHead::last).max().orElse(0);
    }

    Optional<OpenRelease> open() {
        return Snapshot.EMPTY.with(heads).openRelease();
    }

    /** Whether the open release died between closing two journals. What it held in the closed ones is forgotten. */
    boolean isClosedInPart() {
        return open().isPresent()
                && heads.values().stream()
                        .anyMatch(head -> head.last() == last() && head.open().isEmpty());
    }

    /** The oldest first. A release that is open in one schema is open. */
    public List<JournalEntry> entries() {
        return heads.keySet().stream()
                .flatMap(schema -> entries(schema).stream())
                .sorted(Comparator.comparingInt(JournalEntry::number).thenComparing(JournalEntry::outcome))
                .collect(Collectors.toMap(
                        entry -> entry.number() + " " + entry.actor().tag(),
                        entry -> entry,
                        (first, other) -> first,
                        LinkedHashMap::new))
                .values()
                .stream()
                .toList();
    }

    private List<JournalEntry> entries(SchemaName schema) {
        JournalHead head = Objects.requireNonNull(heads.get(schema));
        return head.last() == 0
                ? List.of()
                : entriesRead.computeIfAbsent(schema, unused -> in(schema).entries(head));
    }

    /** The objects that the open release holds, as it found them. */
    Blueprint before() {
        return heads.entrySet().stream()
                .flatMap(head -> head.getValue().open().stream()
                        .map(open -> in(head.getKey())
                                .before(open.number())
                                .only(resource -> open.held().contains(resource.id()))))
                .reduce(scope, Blueprint::plus);
    }

    /** The project's definition as it stood when the given release had ended. */
    Blueprint asOf(int number) {
        return heads.keySet().stream()
                .flatMap(schema -> entries(schema).stream()
                        .filter(entry -> entry.outcome() == JournalEntry.Outcome.DONE && entry.number() <= number)
                        .max(Comparator.comparingInt(JournalEntry::number))
                        .map(entry -> in(schema).after(entry.number()))
                        .stream())
                .reduce(scope, Blueprint::plus);
    }

    /** The latest release that landed and whose definition is not the present one. */
    Optional<Integer> previous() {
        Blueprint present = asOf(last());
        return entries().stream()
                .filter(entry -> entry.outcome() == JournalEntry.Outcome.DONE)
                .map(JournalEntry::number)
                .sorted(Comparator.reverseOrder())
                .filter(number -> isClosedInPart() || !asOf(number).equals(present))
                .findFirst();
    }
}
