package dev.dagctl.release.journal;

import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Fingerprints;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.AlteredTable;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.PipePause;
import dev.dagctl.model.state.ReformattedValue;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.plan.ColumnRenameResolver;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.plan.TargetState;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.execute.PipeJournal;
import dev.dagctl.release.execute.PlanExecutor;
import dev.dagctl.release.execute.TaskParameterCache;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.release.lock.StateWrite;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Records one release in the journals: before it changes anything, at each stage, and when it ends. */
public final class JournalWriter implements PipeJournal {
    private final ReleaseContext context;
    private final LockedSession session;
    private final CheckedPlan checkedPlan;
    private final AccountSnapshot account;
    private final JournalReader journals;
    private final JournalHeadWriter heads;
    private final CrossSchemaTableUpdate crossSchemaTables;
    private final int number;
    private final DesiredState before;
    private final SortedMap<SchemaName, JournalHead> earlierHeads;
    private final OpenReleaseBuilder openReleases;
    private OpenRelease open;

    private JournalWriter(
            ReleaseContext context,
            LockedSession session,
            CheckedPlan checkedPlan,
            JournalReader journals,
            SortedMap<SchemaName, JournalHead> earlierHeads,
            DesiredState before) {
        this.context = context;
        this.session = session;
        this.checkedPlan = checkedPlan;
        this.account = checkedPlan.account();
        this.journals = journals;
        this.heads = new JournalHeadWriter(context, session, journals);
        this.crossSchemaTables = new CrossSchemaTableUpdate(account, checkedPlan.desiredState());
        this.number = journals.highestNumber() + 1;
        this.earlierHeads = earlierHeads;
        this.before = before;
        this.openReleases = new OpenReleaseBuilder(context, checkedPlan, number, before);
        this.open = openReleases.preparing();
    }

    /** Reads from the journals what the release needs to know. Nothing is written yet. */
    public static JournalWriter prepare(ReleaseContext context, LockedSession session, CheckedPlan checkedPlan) {
        AccountSnapshot account = checkedPlan.account();
        // An undo is planned as if the open release were in every schema's head, so the real heads are read again.
        JournalReader journals = checkedPlan.isUndo()
                ? JournalReader.read(context.transport(), checkedPlan.desiredState())
                : new JournalReader(
                        context.transport(),
                        checkedPlan.desiredState().withSchemas(checkedPlan.schemas()),
                        account.heads(),
                        account.foreignJournals());
        return new JournalWriter(
                context,
                session,
                checkedPlan,
                journals,
                journals.headsWithGrants(),
                new PreReleaseState(checkedPlan, journals).read());
    }

    public OpenRelease open() {
        return open;
    }

    /** Whether the journals already show this release as open. */
    public boolean hasBegun() {
        return heads.hasWritten();
    }

    public DesiredState before() {
        return before;
    }

    /** Writes the release's rows, and sends the heads of its first stage with them. */
    public void writeRows(String command) {
        String summary = checkedPlan.isUndo()
                ? "undoes release " + account.openRelease().orElseThrow().number()
                : checkedPlan.plan().summary();
        DesiredState after = after();
        List<StateWrite> rows = new ArrayList<>();
        for (SchemaName schema : schemas()) {
            JournalHead head = journals.head(schema);
            int finishes = head.open().map(OpenRelease::number).orElse(0);
            JournalEntry entry = new JournalEntry(
                    number, schemas(), command, open.actor(), summary, finishes, renames(), JournalEntry.Outcome.OPEN);
            rows.add(new StateWrite(
                    schema, journals.in(schema).begin(head, entry, before.in(schema), after.in(schema))));
        }
        if (checkedPlan.plan().steps(Step.Phase.PREPARE).isEmpty()) {
            open = openReleases.cutover();
        }
        heads.writeRows(rows, openHeads());
    }

    /** Returns the renames of this release, including those already made by an unfinished one. */
    private FormerNames renames() {
        if (checkedPlan.isUndo()) {
            return FormerNames.NONE;
        }
        FormerNames all = open.data().renames();
        SortedMap<ObjectId, List<ObjectId>> objects = new TreeMap<>(all.objects());
        for (ObjectId original :
                SortedCollections.set(all.objects().keySet().stream().map(all::formerId))) {
            if (before.objects().containsKey(original)) {
                all.laterIds(original, before.objects()::containsKey).forEach(id -> objects.put(id, List.of(original)));
            }
        }
        objects.keySet()
                .removeIf(id -> !checkedPlan.plan().target().specs().containsKey(id)
                        || before.objects().containsKey(id));
        SortedMap<ObjectId, SortedMap<Identifier, Identifier>> columns = new TreeMap<>();
        for (ObjectSpec table : checkedPlan.plan().target().specs().values()) {
            ObjectId former =
                    objects.getOrDefault(table.id(), List.of(table.id())).get(0);
            Optional.ofNullable(before.objects().get(former))
                    .filter(old -> all.columns().containsKey(table.id()))
                    .map(old -> ColumnRenameResolver.netRenames(old, table, all.columnsOf(table.id())))
                    .filter(renames -> !renames.isEmpty())
                    .ifPresent(renames -> columns.put(table.id(), renames));
        }
        return new FormerNames(objects, all.graphs(), all.schemas(), columns);
    }

    /** Opens the release: for creating new objects if it has any, and otherwise for the cutover. */
    public void begin() {
        writeOpenHeads();
    }

    /** Moves on from creating new objects, which touches no task and so has no task status to restore. */
    public void beginCutover() {
        OpenRelease preparing = open;
        open = openReleases.cutover();
        try {
            writeOpenHeads();
        } catch (JournalHeadWriter.TruncatedHeadException truncated) {
            open = preparing;
            throw truncated;
        }
    }

    /** Records, before the first irreversible step, that no later process may undo this release. */
    public void beginIrreversible() {
        if (!open.isForwardOnly()) {
            open = open.forwardOnly();
            writeOpenHeads();
        }
    }

    /** Notes that the release has failed before it staged anything, so that any staged edits are someone else's. */
    public void noteNothingStaged() {
        if (account.openRelease().isEmpty()) {
            open = open.withoutStagedEdits();
        }
    }

    public void beginRollback(Plan undo) {
        open = open.rollingBack(AlteredTables.changesOf(undo)).withPipes(openReleases.pipesPausedBy(undo));
        try {
            writeOpenHeads();
        } catch (JournalHeadWriter.TruncatedHeadException truncated) {
            // The earlier heads already show the release as open, and resuming the roots matters more than its stage.
            context.report("warning: " + truncated.reason());
        }
    }

    @Override
    public PipePause pauseOf(ObjectId pipe) {
        return Objects.requireNonNull(open.data().pipes().get(pipe));
    }

    @Override
    public void recordLoadedUntil(ObjectId pipe, Instant time) {
        open = open.withPipes(Map.of(pipe, new PipePause(pauseOf(pipe).started(), Optional.of(time))));
        writeOpenHeads();
    }

    public void closeDone(PlanExecutor.ExecutionResult applied) {
        close(JournalEntry.Outcome.DONE, checkedPlan, applied);
    }

    public void closeUndone(CheckedPlan undo, PlanExecutor.ExecutionResult applied) {
        close(JournalEntry.Outcome.UNDONE, undo, applied);
    }

    private void close(JournalEntry.Outcome outcome, CheckedPlan last, PlanExecutor.ExecutionResult applied) {
        boolean rolledBack = last.isUndo();
        AccountSnapshot now = outcome == JournalEntry.Outcome.DONE ? account.with(applied.resumed()) : account;
        Set<ObjectId> declared =
                rolledBack ? Set.of() : checkedPlan.desiredState().objects().keySet();
        SortedMap<ObjectId, AlteredTable> altered = AlteredTables.after(last, applied, open);
        Map<SchemaName, JournalHead> closedHeads = new LinkedHashMap<>();
        for (SchemaName schema : schemas().stream()
                .sorted(Comparator.comparing(crossSchemaTables::areRecordedIn))
                .toList()) {
            JournalHead head = account.head(schema);
            SortedMap<ObjectId, AlteredTable> alteredHere = new TreeMap<>(altered);
            alteredHere.keySet().removeIf(id -> !id.name().schema().equals(schema));
            SortedMap<ObjectId, SortedSet<ReformattedValue>> reformattedValues =
                    applied.reformattedValues().keptIn(schema, head.reformattedValues());
            SortedMap<ObjectId, String> deployed = new TreeMap<>(head.deployed());
            if (!rolledBack) {
                TargetState target = checkedPlan.plan().target();
                deployed.keySet().retainAll(target.specs().keySet());
                checkedPlan.desiredState().in(schema).objects().keySet().stream()
                        .filter(target.specs()::containsKey)
                        .forEach(id -> deployed.put(
                                id,
                                Fingerprints.of(target.spec(id), reformattedValues.getOrDefault(id, new TreeSet<>()))));
            }

            JournalHead closed = new JournalHead(
                    number,
                    deployed,
                    suspensionReasons(schema, rolledBack),
                    TaskParameterCache.renewed(schema, now, declared),
                    alteredHere,
                    Optional.of(rolledBack ? earlierGrants(schema) : granted(schema)),
                    reformattedValues,
                    crossSchemaTables.after(schema, last),
                    Optional.empty());
            closedHeads.put(schema, closed);
        }
        heads.close(closedHeads, journal -> journal.end(number, outcome));
    }

    private SortedMap<ObjectId, SortedSet<Grant>> earlierGrants(SchemaName schema) {
        return earlierHeads.getOrDefault(schema, JournalHead.EMPTY).granted().orElseThrow();
    }

    /** Returns the grants that the files declare, and those from earlier releases that still exist. */
    private SortedMap<ObjectId, SortedSet<Grant>> granted(SchemaName schema) {
        SortedMap<ObjectId, SortedSet<Grant>> granted =
                checkedPlan.desiredState().in(schema).grants();
        FormerNames renames = renames();
        for (ObjectSpec kept : checkedPlan.plan().target().specs().values()) {
            ObjectId former = renames.formerId(kept.id());
            SchemaName recordedIn = former.name().schema();
            // The plan has read the existing grants only of declared objects whose grants a head lists.
            boolean isKnown = checkedPlan.desiredState().objects().containsKey(kept.id())
                    && account.head(recordedIn).granted().isPresent();
            earlierGrants(recordedIn).getOrDefault(former, new TreeSet<>()).stream()
                    .filter(grant -> kept.name().schema().equals(schema)
                            && (!isKnown || kept.grants().contains(grant)))
                    .forEach(grant -> granted.merge(
                            kept.id(),
                            SortedCollections.set(List.of(grant)),
                            (some, more) -> SortedCollections.set(Stream.concat(some.stream(), more.stream()))));
        }
        return granted;
    }

    /**
     * Returns the reasons why tasks are suspended, for the journal head. A recreated task shows no reason, so one that
     * Snowflake had suspended would look paused, and a paused one would look cloned after its database is renamed.
     */
    private SortedMap<String, String> suspensionReasons(SchemaName schema, boolean rolledBack) {
        SortedMap<String, String> known = account.head(schema).suspensionReasons();
        Map<QualifiedName, TaskStatus> stopped = SortedCollections.index(
                open.in(schema).taskStatuses().stream().filter(old -> rolledBack && old.suspendedBySnowflake()),
                TaskStatus::task);
        SortedMap<String, String> reasons = new TreeMap<>();
        boolean keepsPauses = open.in(schema).taskStatuses().stream()
                .anyMatch(old -> old.paused()
                        && (rolledBack || !checkedPlan.plan().target().started().contains(ObjectId.task(old.task()))));
        if (known.isEmpty() && stopped.isEmpty() && !keepsPauses) {
            return reasons;
        }
        for (ObservedObject task : session.readRetryingErrors(() -> new ObjectInspector(context.transport())
                .list(
                        Kinds.TASK,
                        schema,
                        listed -> listed.belongsTo(checkedPlan.desiredState().project())))) {
            TaskState state = Objects.requireNonNull(task.state());
            String stamp = state.stamp();
            boolean neverStarted = !state.started() && state.suspendedOn().isEmpty();
            Optional.ofNullable(stopped.get(task.id().name()))
                    .map(TaskStatus::reason)
                    .or(() -> Optional.ofNullable(known.get(stamp)))
                    .or(() -> Optional.of(TaskState.BY_USER)
                            .filter(paused -> neverStarted && open.affected().contains(task.id())))
                    .ifPresent(reason -> reasons.put(stamp, reason));
        }
        return reasons;
    }

    private void writeOpenHeads() {
        heads.writeAll(openHeads());
    }

    private Map<SchemaName, JournalHead> openHeads() {
        Map<SchemaName, JournalHead> opened = new LinkedHashMap<>();
        schemas().stream()
                .sorted(Comparator.comparing(schema -> !crossSchemaTables.areRecordedIn(schema)))
                .forEach(schema -> opened.put(
                        schema,
                        account.head(schema)
                                .withCrossSchemaTables(crossSchemaTables.whileOpen(schema))
                                .withOpenRelease(open.in(schema))));
        return opened;
    }

    /**
     * Returns the project's definition after this release. The files may be only a part of the project, so this adds
     * the objects that earlier releases declared and that still exist.
     */
    private DesiredState after() {
        if (checkedPlan.isUndo()) {
            return journals.currentDefinition();
        }
        Predicate<ObjectSpec> stays =
                spec -> checkedPlan.plan().target().specs().containsKey(spec.id());
        DesiredState declared = checkedPlan.desiredState().only(stays);
        if (declared.objects()
                .keySet()
                .containsAll(checkedPlan.plan().target().specs().keySet())) {
            return declared;
        }
        DesiredState earlier = journals.currentDefinition();
        Set<String> otherGraphs = SortedCollections.set(earlier.objects().values().stream()
                .filter(spec -> spec.id().isTask() && spec.edges().isRoot() && stays.test(spec))
                .filter(root -> !declared.objects().containsKey(root.id()) && !declared.declaresGraphOf(root))
                .map(ObjectSpec::graph));
        return earlier.only(stays.and(spec -> spec.graph().isEmpty() || otherGraphs.contains(spec.graph())))
                .plus(declared);
    }

    private SortedSet<SchemaName> schemas() {
        return checkedPlan.schemas();
    }
}
