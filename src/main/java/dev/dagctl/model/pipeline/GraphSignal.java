package dev.dagctl.model.pipeline;

import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Locale;

/**
 * A table and its stream, through which a graph with {@code after} learns that it should run. Both are in that graph's
 * schema. Deployed objects have these names, so the scheme must never change.
 *
 * @param graph the graph that waits, in lower case
 * @param upstream the graph whose success it reports, in lower case; empty for the signal of a manual run
 */
public record GraphSignal(SchemaName schema, String graph, String upstream) {
    private static final String TABLE = "SIGNAL";
    private static final String STREAM = "PENDING";

    public GraphSignal {
        graph = graph.toLowerCase(Locale.ROOT);
        upstream = upstream.toLowerCase(Locale.ROOT);
    }

    /** Returns the signal that lets a manual run pass the root's condition, which Snowflake also tests for such a run. */
    public static GraphSignal manual(SchemaName schema, String graph) {
        return new GraphSignal(schema, graph, "");
    }

    public static boolean isSignalName(QualifiedName name) {
        return GeneratedNames.hasPurpose(name, TABLE) || GeneratedNames.hasPurpose(name, STREAM);
    }

    /** Whether this is the table or the stream of a signal. */
    public static boolean isSignal(ObjectId id) {
        return !id.isTask() && isSignalName(id.name());
    }

    public QualifiedName table() {
        return name(TABLE);
    }

    public QualifiedName stream() {
        return name(STREAM);
    }

    /** The spaces make the name end in a digest, so that no two pairs of graphs share one. */
    private QualifiedName name(String purpose) {
        return schema.object(GeneratedNames.of(purpose, upstream.isEmpty() ? graph : graph + " after " + upstream));
    }

    public String describe() {
        return upstream.isEmpty()
                ? "the signal for manual runs of " + graph
                : "the signal from %s to %s".formatted(upstream, graph);
    }
}
