package dev.dagctl.sql.lineage;

import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.ParsedName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects a {@link Lineage}, and tracks the session state that affects names: the schema and temporary tables. */
final class LineageBuilder {
    private final List<Lineage.Access> reads = new ArrayList<>();
    private final List<Lineage.Call> calls = new ArrayList<>();
    private final List<TableReference> writes = new ArrayList<>();
    private final Set<QualifiedName> temporary = new HashSet<>();
    private final boolean listsTemporary;
    private @Nullable SchemaName schema;
    private boolean understood = true;
    private int transaction;
    private boolean inTransaction;
    private boolean consuming;

    LineageBuilder(SchemaName schema, boolean listsTemporary) {
        this.listsTemporary = listsTemporary;
        this.schema = schema;
    }

    /** The schema in which unqualified names resolve, or null after a USE with an unknown target. */
    @Nullable
    SchemaName schema() {
        return schema;
    }

    void use(@Nullable SchemaName other) {
        schema = other;
    }

    Optional<QualifiedName> resolve(ParsedName name) {
        List<Identifier> path = name.path();
        if (path.size() == 3) {
            return Optional.of(new SchemaName(path.get(0), path.get(1)).object(path.get(2)));
        }
        if (schema == null || path.isEmpty()) {
            markIncomplete();
            return Optional.empty();
        }
        return Optional.of(schema.resolve(path));
    }

    void read(TableReference reference) {
        if (!isTemporary(reference.name())) {
            reads.add(new Lineage.Access(reference, transaction, consuming));
        }
    }

    void call(Lineage.Call call) {
        calls.add(call);
    }

    /** Outside an explicit transaction, each statement is its own transaction. */
    void beginStatement(boolean writes) {
        consuming = writes;
        transaction += inTransaction ? 0 : 1;
    }

    void setInTransaction(boolean open) {
        inTransaction = open;
    }

    void write(TableReference reference) {
        writes.add(reference);
    }

    void addTemporary(QualifiedName name) {
        if (!listsTemporary) {
            temporary.add(name);
        }
    }

    boolean isTemporary(QualifiedName name) {
        return temporary.contains(name);
    }

    /** Records that the text may use objects that were not found. */
    void markIncomplete() {
        understood = false;
    }

    Lineage build() {
        Comparator<TableReference> asWritten = Comparator.comparingInt(TableReference::start);
        // Writes are filtered last, because a DROP ... IF EXISTS often comes before the CREATE TEMPORARY TABLE.
        return new Lineage(
                reads.stream()
                        .sorted(Comparator.comparing(Lineage.Access::table, asWritten))
                        .toList(),
                writes.stream()
                        .filter(write -> !isTemporary(write.name()))
                        .sorted(asWritten)
                        .toList(),
                calls.stream()
                        .distinct()
                        .sorted(Comparator.comparingInt(Lineage.Call::start))
                        .toList(),
                understood);
    }
}
