package dev.dagctl.definition;

import dev.dagctl.model.Grant;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.QualifiedName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as it was read, before it has a place in its graph. Drafts sort as they were written.
 *
 * @param table the settings of its dynamic table, if it has one
 * @param awaited the streams that its own condition asks about
 * @param leftOut whether {@code only_in} keeps it to other environments; then only its edges were read
 */
record Draft(
        int position,
        Text key,
        Identifier identifier,
        Fields fields,
        Identifier taskName,
        PropertyValues task,
        @Nullable PropertyValues table,
        List<Grant> grants,
        List<RuleReader.Pending> gate,
        Usage usage,
        Map<QualifiedName, Place> awaited,
        boolean finalizer,
        boolean leftOut)
        implements Comparable<Draft> {
    String name() {
        return key.value();
    }

    boolean isGate() {
        return fields.has(NodeReader.GATE);
    }

    @Override
    public int compareTo(Draft other) {
        return Integer.compare(position, other.position);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Draft draft && key.equals(draft.key) && position == draft.position;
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
