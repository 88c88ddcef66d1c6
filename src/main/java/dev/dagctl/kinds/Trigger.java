package dev.dagctl.kinds;

import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Lineage;
import dev.dagctl.sql.Mention;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import dev.dagctl.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/** The part of a task's condition that waits for streams. */
public final class Trigger {
    private Trigger() {}

    /** True when any of the streams has data, and the user's own condition holds too. */
    public static Value condition(Collection<QualifiedName> streams, Optional<Value> own) {
        Sql any = Sql.join(
                " OR ",
                streams.stream()
                        .map(stream -> Sql.of(
                                "SYSTEM$STREAM_HAS_DATA(%s)",
                                Sql.literal(Sql.name(stream).toString())))
                        .toList());
        Sql both = own.map(when -> Sql.of("(%s) AND (%s)", any, Forms.SQL.toSql(when)))
                .orElse(any);
        return Forms.SQL.fromYaml(both.toString()).orElseThrow();
    }

    /** Where a condition asks about streams. */
    public static List<Lineage.Call> streams(String condition, SchemaName schema) {
        return Lineage.ofExpression(condition, schema).calls().stream()
                .filter(call -> call.target().space().equals(Mention.Space.TABLE))
                .toList();
    }

    public static SortedSet<QualifiedName> streams(Resource task) {
        return Sorted.set(
                streams(task.text(TaskKind.WHEN).orElse(""), task.name().schema()).stream()
                        .map(call -> call.target().name()));
    }
}
