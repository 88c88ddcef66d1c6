package dev.dagctl.preview;

import dev.dagctl.compare.TableComparison;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.preview.graph.PipelineVersion;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects the outcomes of a preview from its threads, and names each object as the YAML does. */
final class PreviewReport {
    private final Map<ObjectReference, String> labels = new HashMap<>();
    private final SortedSet<SchemaName> projectSchemas;
    private final Map<ObjectReference, PreviewResult.ComparedTable> tables = new ConcurrentHashMap<>();
    private final Map<ObjectReference, String> skipped = new ConcurrentSkipListMap<>();
    private final Map<ObjectReference, String> failures = new ConcurrentSkipListMap<>();
    private final Set<String> notes = new ConcurrentSkipListSet<>();
    private final PreviewListener listener;

    PreviewReport(Definition files, Optional<Definition> base, PreviewListener listener) {
        this.projectSchemas = files.schemas();
        this.listener = listener;
        Stream.concat(base.stream(), Stream.of(files)).forEach(definition -> {
            definition
                    .objects()
                    .forEach(object ->
                            labels.put(PipelineVersion.referenceTo(object.spec().id()), object.name()));
            definition
                    .nodes()
                    .forEach(node -> node.specs()
                            .forEach(spec -> labels.put(PipelineVersion.referenceTo(spec.id()), node.name())));
        });
        // Nodes of different graphs can share a name if their tables are in different schemas.
        files
                .nodes()
                .flatMap(node -> Stream.ofNullable(node.table()))
                .collect(Collectors.groupingBy(table -> table.name().name()))
                .values()
                .stream()
                .filter(namesakes -> namesakes.size() > 1)
                .flatMap(List::stream)
                .filter(table -> !projectSchemas.contains(table.name().schema()))
                .forEach(table -> labels.remove(PipelineVersion.referenceTo(table.id())));
    }

    String label(ObjectReference key) {
        QualifiedName name = key.name();
        Stream<Identifier> path = projectSchemas.contains(name.schema())
                ? Stream.of(name.name())
                : projectSchemas.stream()
                                .anyMatch(schema ->
                                        schema.database().equals(name.schema().database()))
                        ? Stream.of(name.schema().schema(), name.name())
                        : Stream.of(name.schema().database(), name.schema().schema(), name.name());
        return labels.getOrDefault(key, path.map(Identifier::asWritten).collect(Collectors.joining(".")));
    }

    synchronized void progress(String message) {
        listener.progress(message);
    }

    void note(String note) {
        notes.add(note);
    }

    void compared(ObjectReference key, PreviewResult.Presence presence, TableComparison comparison) {
        tables.put(key, new PreviewResult.ComparedTable(label(key), key.name(), presence, comparison));
    }

    /** The two sides may each have a reason. The same one is kept whichever comes first. */
    void skipped(ObjectReference key, String reason) {
        skipped.merge(key, reason, (one, other) -> one.compareTo(other) <= 0 ? one : other);
    }

    void failed(ObjectReference key, String message) {
        failures.putIfAbsent(key, message);
    }

    PreviewResult result(List<ObjectReference> order, List<PreviewResult.RuleResult> checks, List<SchemaName> kept) {
        Comparator<ObjectReference> upstreamFirst = Comparator.comparingInt(order::indexOf);
        return new PreviewResult(
                order.stream()
                        .flatMap(key -> Stream.ofNullable(tables.get(key)))
                        .toList(),
                skipped.entrySet().stream()
                        .filter(entry -> !failures.containsKey(entry.getKey()))
                        .sorted(Map.Entry.comparingByKey(upstreamFirst))
                        .map(entry -> new PreviewResult.SkippedNode(label(entry.getKey()), entry.getValue()))
                        .toList(),
                failures.entrySet().stream()
                        .map(entry -> new PreviewResult.BuildFailure(label(entry.getKey()), entry.getValue()))
                        .toList(),
                checks,
                List.copyOf(notes),
                kept);
    }
}
