package dev.dagctl.release.preflight;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.StatementException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.RefreshModes;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Warns when {@code refresh_mode: auto} resolves to FULL for a dynamic table that a plan creates or redefines. */
public final class FullRefreshCheck {
    private static final String CODE = "full-refresh";
    private static final String HINT = "that recomputes every row each time; write refresh_mode: full if it is meant";

    /** What EXPLAIN CHANGES reports for a table. */
    private record Prediction(ObjectId table, Optional<String> whyFull) {}

    private final Transport transport;
    private final SortedMap<ObjectId, Step> defined;
    private final ObjectIndex index;
    private final SourceListings listings;
    private final AtomicBoolean accountExplains = new AtomicBoolean(true);
    private final SortedMap<ObjectId, String> reasons = new TreeMap<>();

    private FullRefreshCheck(Transport transport, Plan plan, SortedMap<ObjectId, Step> defined) {
        this.transport = transport;
        this.defined = defined;
        this.index = new ObjectIndex(plan.target().specs().values().stream());
        this.listings = new SourceListings(transport);
    }

    /**
     * Predicts the modes before the release. The account's prediction, if it gives one, overrides the documented rules.
     */
    static List<Finding> predicted(Transport transport, CheckedPlan checkedPlan) {
        Plan plan = checkedPlan.plan();
        SortedMap<ObjectId, Step> defined = definitions(plan);
        List<ObjectSpec> tables = autoModeTables(plan, defined);
        return tables.isEmpty() ? List.of() : new FullRefreshCheck(transport, plan, defined).predict(tables);
    }

    /** Reads the actual modes after the release. Errors are ignored, since they must not fail a finished release. */
    public static List<Finding> chosen(Transport transport, Plan plan) {
        SourceListings listings = new SourceListings(transport);
        try {
            return autoModeTables(plan, definitions(plan)).stream()
                    .flatMap(table -> listings
                            .dynamicTable(table.name())
                            .flatMap(RefreshModes::fullRefreshReason)
                            .map(reason -> warning("Snowflake refreshes %s in full: %s".formatted(table.id(), reason)))
                            .stream())
                    .toList();
        } catch (DagctlException unknown) {
            return List.of();
        }
    }

    /** Returns the step that defines each new, replaced or redefined object. */
    private static SortedMap<ObjectId, Step> definitions(Plan plan) {
        return SortedCollections.index(
                plan.steps().stream()
                        .filter(step -> !step.object().isTask() && step.sql().isCreate())
                        .filter(step -> step.action() == Step.Action.CREATE
                                || step.action() == Step.Action.REPLACE
                                || plan.target().rebuilds().redefined().contains(step.object())),
                Step::object);
    }

    private static List<ObjectSpec> autoModeTables(Plan plan, Map<ObjectId, Step> defined) {
        return defined.keySet().stream()
                .map(plan.target()::spec)
                .filter(RefreshModes::isAuto)
                .toList();
    }

    private List<Finding> predict(List<ObjectSpec> tables) {
        // EXPLAIN CHANGES is reliable only for a table whose sources do not change in this release.
        List<Step> explainable = tables.stream()
                .filter(table -> index.transitiveSources(index.lineage(table).references()).stream()
                        .noneMatch(source -> defined.containsKey(source.id())))
                .map(table -> Objects.requireNonNull(defined.get(table.id())))
                .toList();
        Map<ObjectId, Prediction> predictions = SortedCollections.index(
                ParallelRequests.map(explainable, this::explain).stream().flatMap(Optional::stream), Prediction::table);
        Map<ObjectId, ObjectSpec> byId = SortedCollections.index(tables.stream(), ObjectSpec::id);
        for (ObjectId id : index.dependencies().order()) {
            ObjectSpec table = byId.get(id);
            Prediction prediction = predictions.get(id);
            if (table != null) {
                (prediction == null ? byRules(table) : prediction.whyFull())
                        .ifPresent(reason -> reasons.put(id, reason));
            }
        }
        return reasons.entrySet().stream()
                .map(full ->
                        warning("%s is likely to be refreshed in full: %s".formatted(full.getKey(), full.getValue())))
                .toList();
    }

    private Optional<String> byRules(ObjectSpec table) {
        return RefreshModes.unsupportedQuery(table, index)
                .or(() -> index.transitiveReferences(index.lineage(table).references()).stream()
                        .filter(reference -> reference.namespace().equals(ObjectReference.Namespace.TABLE))
                        .map(ObjectReference::name)
                        .filter(this::isFull)
                        .findFirst()
                        .map("it reads %s, which is refreshed in full"::formatted));
    }

    private boolean isFull(QualifiedName name) {
        Optional<ObjectSpec> declared = index.table(name);
        if (declared.isPresent() && !RefreshModes.isAuto(declared.get())) {
            return RefreshModes.isFull(declared.get());
        }
        ObjectId id = RefreshModes.dynamicTable(name);
        return defined.containsKey(id)
                ? reasons.containsKey(id)
                : listings.dynamicTable(name)
                        .flatMap(RefreshModes::fullRefreshReason)
                        .isPresent();
    }

    /** Returns empty if the account gives no prediction. */
    private Optional<Prediction> explain(Step step) {
        if (!accountExplains.get()) {
            return Optional.empty();
        }
        try {
            return RefreshModes.readExplainChanges(transport
                            .execute(Sql.of("EXPLAIN CHANGES %s", step.sql()))
                            .rows())
                    .map(choice -> new Prediction(
                            step.object(), RefreshModes.fullRefreshReason(choice.mode(), choice.reason())));
        } catch (StatementException unknown) {
            if (!(unknown instanceof SqlErrorException sqlError)
                    || sqlError.code() == SqlErrorException.SYNTAX_ERROR
                    || sqlError.code() == SqlErrorException.UNSUPPORTED_FEATURE) {
                accountExplains.set(false);
            }
            return Optional.empty();
        }
    }

    private static Finding warning(String message) {
        return Finding.warning(message, HINT).withCode(CODE);
    }
}
