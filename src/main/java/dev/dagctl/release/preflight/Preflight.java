package dev.dagctl.release.preflight;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StreamTrigger;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ForeignJournal;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs the checks that come before the first write, and reports all findings together. A check that cannot be completed
 * gives only a warning.
 */
public final class Preflight {
    private final Transport transport;
    private final CheckedPlan checkedPlan;
    private final AccountSnapshot account;
    private final Plan plan;
    private final StateListing stateListing;

    public Preflight(Transport transport, CheckedPlan checkedPlan) {
        this(transport, checkedPlan, new StateListing(transport, checkedPlan.schemas()));
    }

    /** The same, with the listing that the plan was made from. */
    public Preflight(Transport transport, CheckedPlan checkedPlan, StateListing stateListing) {
        this.stateListing = stateListing;
        this.transport = transport;
        this.checkedPlan = checkedPlan;
        this.account = checkedPlan.account();
        this.plan = checkedPlan.plan();
    }

    /** Runs the checks for {@code plan}. Privileges are left out, since another role often deploys. */
    public List<Finding> forReview(VisibilityCheck visibility) {
        return concat(
                foreignJournals(),
                missingSchemas(),
                unverified(Finding.Severity.WARNING),
                UnsupportedSettingsCheck.lostBy(plan, account),
                GovernanceCheck.unknownColumns(plan),
                visibility.findings(),
                nameClashes(),
                cutSignals(),
                NewGraphObjectCheck.errors(transport, checkedPlan),
                DuplicateGraphCheck.warnings(transport, checkedPlan),
                AccountParameterCheck.warnings(transport, changed()),
                FullRefreshCheck.predicted(transport, checkedPlan),
                unknownRebuilds());
    }

    /**
     * Runs the checks for a deploy. With {@code everything}, it checks all declared objects, not only those that
     * change.
     */
    public List<Finding> forDeploy(Collection<AllowOption> allowOptions, boolean everything) {
        List<Finding> findings = new ArrayList<>(
                concat(foreignJournals(), missingSchemas(), unverified(Finding.Severity.ERROR), unknownRebuilds()));
        if (!checkedPlan.isPending() && !everything) {
            return findings;
        }
        List<ObjectSpec> written =
                everything ? List.copyOf(checkedPlan.desiredState().objects().values()) : changed();
        SourceAccessCheck sourceAccess = new SourceAccessCheck(transport, checkedPlan, written, everything);
        GovernanceCheck governance = new GovernanceCheck(transport, plan, written, everything);
        RolePrivileges privileges = RolePrivileges.read(
                transport,
                Stream.concat(
                                checkedPlan.desiredState().schemas().stream(),
                                Stream.concat(sourceAccess.schemas(), governance.schemas()))
                        .toList());
        PrivilegeCheck privilegeCheck = new PrivilegeCheck(transport, privileges, checkedPlan, stateListing);
        findings.addAll(nameClashes());
        findings.addAll(cutSignals());
        findings.addAll(NewGraphObjectCheck.errors(transport, checkedPlan));
        findings.addAll(DuplicateGraphCheck.warnings(transport, checkedPlan));
        findings.addAll(plan.hazardsNotAllowed(allowOptions));
        findings.addAll(AttachmentCheck.lostBy(plan, transport, allowOptions));
        findings.addAll(UnsupportedSettingsCheck.lostBy(plan, account));
        findings.addAll(tryCheck("sources", () -> sources(written, privileges.role())));
        findings.addAll(tryCheck("what the objects use", () -> kindChecks(written)));
        findings.addAll(tryCheck("the case of names", () -> caseFoldedNames(written)));
        findings.addAll(privilegeCheck.all(written, everything));
        findings.addAll(
                tryCheck("the integrations of notify", () -> NotifyCheck.warnings(transport, written, privilegeCheck)));
        findings.addAll(GovernanceCheck.unknownColumns(plan));
        findings.addAll(tryCheck("policies and tags", () -> governance.all(privileges)));
        findings.addAll(tryCheck("change tracking and OPERATE on sources", () -> sourceAccess.all(privilegeCheck)));
        findings.addAll(AccountParameterCheck.warnings(transport, written));
        findings.addAll(FullRefreshCheck.predicted(transport, checkedPlan));
        return findings;
    }

    private List<ObjectSpec> changed() {
        return Stream.of(Step.Action.CREATE, Step.Action.RENAME, Step.Action.ALTER, Step.Action.REPLACE)
                .flatMap(action -> plan.objects(action).stream())
                .distinct()
                .map(plan.target()::spec)
                .toList();
    }

    static List<Finding> tryCheck(String what, Supplier<List<Finding>> check) {
        try {
            return check.get();
        } catch (SqlErrorException sqlError) {
            return List.of(Finding.warning("could not check %s: %s".formatted(what, sqlError.reason()), ""));
        }
    }

    private List<Finding> cutSignals() {
        return tryCheck("the graphs in other schemas", () -> CutSignalCheck.findings(transport, checkedPlan));
    }

    private List<Finding> foreignJournals() {
        return ForeignJournal.notes(account.foreignJournals());
    }

    private List<Finding> missingSchemas() {
        if (account.missingSchemas().isEmpty()) {
            return List.of();
        }
        Sql role = Sql.name(RolePrivileges.currentRole(transport));
        return account.missingSchemas().stream()
                .map(schema -> {
                    Sql database = Sql.name(schema.database());
                    Sql useSchema = Sql.of("GRANT USAGE ON SCHEMA %s TO ROLE %s;", Sql.name(schema), role);
                    return SqlErrorException.unlessMissing(() ->
                                            transport.execute(Sql.of("SHOW SCHEMAS IN DATABASE %s LIMIT 1", database)))
                                    .isPresent()
                            ? Finding.error(
                                    "schema %s does not exist, or this role may not use it".formatted(schema),
                                    "CREATE SCHEMA %s; or %s".formatted(Sql.name(schema), useSchema))
                            : Finding.error(
                                    "database %s, and with it schema %s, does not exist, or this role may not use it"
                                            .formatted(schema.database(), schema),
                                    "CREATE DATABASE %1$s; CREATE SCHEMA %2$s; or GRANT USAGE ON DATABASE %1$s TO ROLE %3$s; %4$s"
                                            .formatted(database, Sql.name(schema), role, useSchema));
                })
                .toList();
    }

    private List<Finding> unverified(Finding.Severity severity) {
        return plan.unverified().stream()
                .map(id -> new Finding(
                        severity,
                        account.find(id)
                                .map(observed ->
                                        "%s is unverified: this role cannot read its definition or state (its owner is %s)"
                                                .formatted(id, observed.owner()))
                                .orElse("%s is unverified: this role cannot see it, and cannot tell whether it exists"
                                        .formatted(id)),
                        severity == Finding.Severity.ERROR
                                ? "deploy as the role that owns it"
                                : "grant this role MONITOR on it"
                                        + account.spec(id)
                                                .flatMap(ObjectSpec::graphObject)
                                                .map(graph -> " and on " + graph)
                                                .orElse("")))
                .toList();
    }

    private List<Finding> unknownRebuilds() {
        return checkedPlan.settings().rebuild().stream()
                .filter(name -> checkedPlan.desiredState().objects().keySet().stream()
                        .noneMatch(id -> !id.isTask() && PlanSettings.refersTo(name, id)))
                .map(name -> Finding.error("--rebuild %s names no declared object".formatted(name), ""))
                .toList();
    }

    /** Finds unmanaged objects that have the name of a new one. Views and all kinds of tables share one namespace. */
    private List<Finding> nameClashes() {
        Set<QualifiedName> created = SortedCollections.set(
                Stream.concat(plan.objects(Step.Action.CREATE).stream(), plan.objects(Step.Action.RENAME).stream())
                        .filter(Preflight::isTable)
                        .map(ObjectId::name));
        ObjectInspector inspector = new ObjectInspector(transport);
        return tryCheck(
                "for name clashes",
                () -> created.stream()
                        .map(QualifiedName::schema)
                        .distinct()
                        .filter(schema -> !account.missingSchemas().contains(schema))
                        .flatMap(schema -> inspector.show(Sql.of("OBJECTS"), schema).stream())
                        // An object with an ownership marker is being created by another deploy right now, which the
                        // lock handles.
                        .filter(row -> created.contains(row.qualifiedName())
                                && OwnershipMarker.split(row.text("comment")).marker() == null)
                        .map(row -> Finding.error(
                                "%s is the name of a %s that dagctl does not manage"
                                        .formatted(
                                                row.qualifiedName(),
                                                row.text("kind").toLowerCase(Locale.ROOT)),
                                "rename one of the two; dagctl never drops an unmanaged object"))
                        .toList());
    }

    /**
     * Checks that sources exist. A table needs its sources when it is created. A task's names are resolved only when it
     * runs, but a task that is triggered by a misspelled stream would never run at all.
     */
    private List<Finding> sources(List<ObjectSpec> written, Identifier role) {
        Set<QualifiedName> declared = SortedCollections.set(checkedPlan.desiredState().objects().keySet().stream()
                .filter(Preflight::isTable)
                .map(ObjectId::name));
        SortedMap<QualifiedName, ObjectId> readers = new TreeMap<>();
        written.stream()
                .filter(spec ->
                        !spec.id().isTask() && Kinds.dependencies(spec.id()).bindsEarly(spec))
                .forEach(reader -> Kinds.dependencies(reader.id())
                        .referencedTables(reader)
                        .forEach(source -> readers.putIfAbsent(source, reader.id())));
        written.stream()
                .filter(spec -> spec.id().isTask())
                .forEach(task -> StreamTrigger.streams(task).forEach(stream -> readers.putIfAbsent(stream, task.id())));
        readers.keySet().removeAll(declared);
        return ParallelRequests.map(
                        readers.entrySet(),
                        source -> isReadable(source.getKey())
                                ? Optional.<Finding>empty()
                                : Optional.of(missingSource(source.getValue(), source.getKey(), role)))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static Finding missingSource(ObjectId reader, QualifiedName source, Identifier role) {
        return new Finding(
                reader.isTask() ? Finding.Severity.WARNING : Finding.Severity.ERROR,
                "%s %s %s, which does not exist or which this role may not read"
                        .formatted(reader, reader.isTask() ? "waits for" : "reads", source),
                "create it, or GRANT SELECT ON %s %s TO ROLE %s;"
                        .formatted(reader.isTask() ? "STREAM" : "TABLE", Sql.name(source), Sql.name(role)));
    }

    private static boolean isTable(ObjectId id) {
        return !id.isTask() && Kinds.ofData(id).namespace().equals(ObjectReference.Namespace.TABLE);
    }

    /** Runs each kind's own checks. Each distinct query is sent only once. */
    private List<Finding> kindChecks(List<ObjectSpec> written) {
        Map<Sql, List<Row>> answers = new HashMap<>();
        Function<Sql, List<Row>> show = statement -> answers.computeIfAbsent(
                statement,
                unused -> SqlErrorException.unlessMissing(
                                () -> transport.execute(statement).rows())
                        .orElse(List.of()));
        return written.stream()
                .filter(spec -> !spec.id().isTask())
                .flatMap(spec -> Stream.concat(
                        Kinds.rules(spec.id()).preflight(spec, show).stream(), StagedFilesCheck.run(spec, plan, show)))
                .toList();
    }

    private boolean isReadable(QualifiedName source) {
        try {
            transport.columnsOf(source);
            return true;
        } catch (SqlErrorException sqlError) {
            return !sqlError.isAccessError();
        }
    }

    private List<Finding> caseFoldedNames(List<ObjectSpec> written) {
        List<ObjectId> mixedCase = written.stream()
                .map(ObjectSpec::id)
                .filter(id -> !id.name().toString().equals(id.name().toString().toUpperCase(Locale.ROOT)))
                .toList();
        if (mixedCase.isEmpty()
                || transport.execute(Sql.of("SHOW PARAMETERS LIKE 'QUOTED_IDENTIFIERS_IGNORE_CASE'")).rows().stream()
                        .noneMatch(row -> row.text("value").equalsIgnoreCase("true"))) {
            return List.of();
        }
        return List.of(Finding.error(
                "QUOTED_IDENTIFIERS_IGNORE_CASE is on, so Snowflake would store other names for "
                        + Messages.list(mixedCase),
                "write these names without quotes, or turn the parameter off for this user"));
    }

    @SafeVarargs
    private static List<Finding> concat(List<Finding>... lists) {
        List<Finding> all = new ArrayList<>();
        for (List<Finding> list : lists) {
            all.addAll(list);
        }
        return all;
    }
}
