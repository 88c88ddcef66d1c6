package dev.dagctl.release.lock;

import dev.dagctl.account.transport.StatementBatches;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.function.Function;

/** Statements on dagctl's own state tables in one schema. They must be idempotent, since a failed request is sent again. */
public record StateWrite(SchemaName schema, List<Sql> statements) {
    public StateWrite {
        statements = List.copyOf(statements);
    }

    /** Packs the writes into as few requests as their size allows, in their order. */
    static List<List<StateWrite>> requests(List<StateWrite> writes) {
        List<StateWrite> pieces = writes.stream()
                .flatMap(write -> StatementBatches.of(write.statements(), Function.identity()).stream()
                        .map(piece -> new StateWrite(write.schema(), piece)))
                .toList();
        return StatementBatches.of(pieces, piece -> Sql.join("\n", piece.statements()));
    }
}
