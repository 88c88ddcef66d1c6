package dev.dagctl.release.journal;

import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.CrossSchemaTables;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.SchemaName;
import java.util.SortedSet;
import java.util.function.Predicate;

/** What one release records, in the journal of a graph's schema, about that graph's tables in other schemas. */
record CrossSchemaTableUpdate(AccountSnapshot account, DesiredState desired) {
    /** Such a schema's journal is opened first and closed last, so that it always leads to the other open ones. */
    boolean areRecordedIn(SchemaName schema) {
        return !whileOpen(schema).isUnused();
    }

    /** While the release is open, a table may be in its old place or its new one, so both are listed. */
    CrossSchemaTables whileOpen(SchemaName schema) {
        return account.head(schema).crossSchemaTables().plus(desired.crossSchemaTables(schema));
    }

    /** Returns the tables once the last plan has been applied, which is the release's own or its undo. */
    CrossSchemaTables after(SchemaName schema, CheckedPlan last) {
        SortedSet<SchemaName> planned = last.schemas();
        Predicate<ObjectId> exists = id -> !planned.contains(id.name().schema())
                || last.plan().target().specs().containsKey(id);
        CrossSchemaTables before = account.head(schema).crossSchemaTables();
        return last.isUndo()
                ? before.only(exists)
                : before.only(id -> !desired.objects().containsKey(id))
                        .plus(desired.crossSchemaTables(schema))
                        .only(exists);
    }
}
