package dev.dagctl.definition;

import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.Trigger;
import dev.dagctl.sql.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Joins {@code on_stream} and {@code when}, of a graph or a node, into the one condition that a task has. */
final class Conditions {
    static final String ON_STREAM = "on_stream";

    private Conditions() {}

    /** Returns where each stream that the condition asks about is named, under either key. */
    static SortedMap<QualifiedName, Place> read(
            Fields fields, Scope scope, PropertyValues task, Diagnostics diagnostics) {
        SortedMap<QualifiedName, Place> streams = new TreeMap<>();
        for (Text name : fields.get(ON_STREAM).map(Entry::list).orElse(List.of())) {
            diagnostics
                    .parse("invalid-name", name, scope::resolve)
                    .ifPresent(stream -> streams.putIfAbsent(stream, name.place()));
        }
        if (!streams.isEmpty()) {
            task.set(TaskKind.WHEN, Trigger.condition(streams.keySet(), task.value(TaskKind.WHEN)));
        }
        task.sql(TaskKind.WHEN)
                .ifPresent(when -> Trigger.streams(when.value(), scope.schema())
                        .forEach(call -> streams.putIfAbsent(call.target().name(), when.at(call.start(), call.end()))));
        return streams;
    }

    static Optional<Entry> entry(Fields fields) {
        return fields.get(TaskKind.WHEN).or(() -> fields.get(ON_STREAM));
    }
}
