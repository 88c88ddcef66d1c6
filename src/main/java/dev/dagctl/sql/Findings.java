package dev.dagctl.sql;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Lineage} in the making, with what earlier statements of the same text did to the meaning of a name. */
final class Findings {
    private final List<TableReference> reads = new ArrayList<>();
    private final List<TableReference> writes = new ArrayList<>();
    private final Set<QualifiedName> temporary = new HashSet<>();
    private @Nullable SchemaName schema;
    private boolean complete = true;

    Findings(SchemaName schema) {
        this.schema = schema;
    }

    /** Where bare names resolve; null after a USE whose target is not known. */
    @Nullable
    SchemaName schema() {
        return schema;
    }

    void use(@Nullable SchemaName other) {
        schema = other;
    }

    Optional<QualifiedName> resolve(WrittenName name) {
        List<Identifier> path = name.path();
        if (path.size() == 3) {
            return Optional.of(new SchemaName(path.get(0), path.get(1)).object(path.get(2)));
        }
        if (schema == null || path.isEmpty()) {
            giveUp();
            return Optional.empty();
        }
        return Optional.of(schema.resolve(path));
    }

    void read(TableReference reference) {
        if (!isTemporary(reference.name())) {
            reads.add(reference);
        }
    }

    void write(TableReference reference) {
        writes.add(reference);
    }

    void addTemporary(QualifiedName name) {
        temporary.add(name);
    }

    boolean isTemporary(QualifiedName name) {
        return temporary.contains(name);
    }

    /** Notes that the text may touch more than was found. */
    void giveUp() {
        complete = false;
    }

    Lineage lineage() {
        Comparator<TableReference> asWritten = Comparator.comparingInt(TableReference::start);
        // Writes are sifted last, because a DROP ... IF EXISTS often comes before the CREATE TEMPORARY TABLE.
        return new Lineage(
                reads.stream().sorted(asWritten).toList(),
                writes.stream()
                        .filter(write -> !isTemporary(write.name()))
                        .sorted(asWritten)
                        .toList(),
                complete);
    }
}
