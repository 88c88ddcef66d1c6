package dev.dagctl.release.compile;

import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.HasDependencies;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.plan.BrokenReader;
import dev.dagctl.plan.Direction;
import dev.dagctl.plan.TargetState;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds unqualified table names in a moved object's SQL that would refer to other tables in its new schema. */
final class MovedNameCheck {
    private final SqlCompiler compiler;
    private final CompileFindingCollector report;
    private final TargetState target;
    private final ObjectIndex index;

    MovedNameCheck(SqlCompiler compiler, CompileFindingCollector report, TargetState target, ObjectIndex index) {
        this.compiler = compiler;
        this.report = report;
        this.target = target;
        this.index = index;
    }

    void check() {
        FormerNames names = target.renames().names();
        boolean moves = names.objects().keySet().stream()
                .anyMatch(id ->
                        !names.formerId(id).name().schema().equals(id.name().schema()));
        if (!moves || target.direction() instanceof Direction.Undo) {
            return;
        }
        Set<QualifiedName> definedByNodes =
                SqlBodies.definedTables(target.specs().values());
        ParallelRequests.forEach(List.copyOf(target.specs().values()), object -> {
            ObjectId former = names.formerId(object.id());
            HasDependencies kind = Kinds.dependencies(former);
            Set<QualifiedName> before = kind.referencedTables(object.withId(former));
            for (QualifiedName table : kind.referencedTables(object)) {
                if (!before.contains(table)
                        && index.named(ObjectReference.table(table)).isEmpty()) {
                    check(object, former.name().schema().object(table.name()), table, definedByNodes.contains(table));
                }
            }
        });
    }

    private void check(ObjectSpec object, QualifiedName before, QualifiedName after, boolean isDefinedByNode) {
        if (!compiler.canRead(before)) {
            return;
        }
        String problem =
                "names %s without a schema, which is %s today and would be %s".formatted(after.name(), before, after);
        if (isDefinedByNode || compiler.canRead(after)) {
            report.add(BrokenReader.warning(object.id(), problem));
        } else {
            report.addBrokenReader(
                    CompileFindingCollector.SqlRange.whole(object),
                    object.id(),
                    problem + ", which does not exist",
                    Optional.of(after.name()));
        }
    }
}
