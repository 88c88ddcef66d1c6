package dev.dagctl.definition;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node that has been read, before its edges are resolved. Nodes sort in the order in which they were written.
 *
 * @param table the properties of its dynamic table, if it has one
 * @param conditionStreams the streams that its own condition tests
 * @param excluded whether {@code only_in} excludes it from this environment; if so, only its edges were read
 */
record ParsedNode(
        int position,
        LocatedText key,
        Identifier identifier,
        YamlFields fields,
        Identifier taskName,
        PropertyValues task,
        @Nullable PropertyValues table,
        SchemaName tableSchema,
        List<Grant> grants,
        List<RuleReader.PendingCheck> gate,
        TableUsage usage,
        Map<QualifiedName, SourceRange> conditionStreams,
        boolean finalizer,
        boolean excluded)
        implements Comparable<ParsedNode> {
    String name() {
        return key.value();
    }

    Optional<ObjectSpec> tableSpec(OwnershipMarker marker) {
        ObjectId id = new ObjectId(DynamicTableKind.TYPE, tableSchema.object(identifier));
        return Optional.ofNullable(table)
                .map(properties ->
                        Kinds.DYNAMIC_TABLE.normalized(ObjectSpec.of(id, marker, properties.values(), TaskEdges.NONE)));
    }

    /** Whether one {@code for_each} made both nodes. */
    boolean isCopyOf(ParsedNode other) {
        return key.location().start() == other.key.location().start();
    }

    boolean isGate() {
        return fields.has(NodeReader.GATE);
    }

    @Override
    public int compareTo(ParsedNode other) {
        return Integer.compare(position, other.position);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ParsedNode parsed && key.equals(parsed.key) && position == parsed.position;
    }

    @Override
    public int hashCode() {
        return position;
    }

    @Override
    public String toString() {
        return name();
    }
}
