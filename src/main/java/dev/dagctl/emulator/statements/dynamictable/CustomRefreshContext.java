package dev.dagctl.emulator.statements.dynamictable;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.StreamOffset;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.syntax.TableSource.ReadMode;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.stream.ChangeTracking;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Resolves the names in REFRESH USING: SELF is the dynamic table, and a source with CHANGES is read from the table's
 * own offset.
 */
final class CustomRefreshContext extends QueryContext {
    private static final QualifiedName SELF = QualifiedName.of("SELF");

    private final StoredTable self;
    private final List<StreamOffset> known;
    private final boolean defining;
    private final Set<StreamOffset> used = new LinkedHashSet<>();

    /**
     * @param defining whether a new offset is created for a source that has none in {@code known}
     */
    CustomRefreshContext(
            StatementRequest request,
            NameScope scope,
            Purpose purpose,
            StoredTable self,
            List<StreamOffset> known,
            boolean defining) {
        super(request, scope, purpose);
        this.self = self;
        this.known = known;
        this.defining = defining;
    }

    /** The offsets that the statement reads from. They may be new while the table is being defined. */
    List<StreamOffset> used() {
        return List.copyOf(used);
    }

    @Override
    public ResolvedRelation resolveRead(QualifiedName name) {
        return name.equals(SELF) ? new ResolvedRelation.Table(self) : super.resolveRead(name);
    }

    @Override
    public ResolvedRelation resolveRead(QualifiedName name, ReadMode reading) {
        if (reading != ReadMode.CHANGES && reading != ReadMode.APPENDS) {
            return super.resolveRead(name, reading);
        }
        CatalogEntry source = requireReadable(name);
        boolean appendOnly = reading == ReadMode.APPENDS;
        Optional<StreamOffset> found = Stream.concat(known.stream(), used.stream())
                .filter(offset -> offset.sourceId().equals(source.id()) && offset.appendOnly() == appendOnly)
                .filter(offset -> ChangeTracking.invalidReason(request().catalog(), offset)
                        .isEmpty())
                .findFirst();
        if (found.isEmpty() && !defining) {
            // Documented: replacing a source breaks the table until it is replaced too.
            throw SqlError.compilation(
                    91930,
                    "22000",
                    "Change tracking is not enabled or has been missing for the time range requested on table '"
                            + source.key() + "'.");
        }
        StreamOffset offset = found.orElseGet(() -> ChangeTracking.initialOffset(request(), source, appendOnly));
        used.add(offset);
        return ChangeTracking.changesSince(this, offset, () -> false, () -> {});
    }

    @Override
    public Optional<ResolvedRelation.View> policyView(QualifiedName name) {
        return Optional.empty();
    }

    @Override
    public StoredTable resolveWrite(QualifiedName name, WriteKind write) {
        if (!name.equals(SELF)) {
            throw SqlErrors.compilationError("The target of REFRESH USING must be SELF.");
        }
        return self;
    }
}
