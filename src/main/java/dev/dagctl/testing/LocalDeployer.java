package dev.dagctl.testing;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.plan.AccountFacts;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.Planner;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.TokenList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Deploys a project on an empty, throw-away emulator, and compiles all of its SQL there. It sends the planner's steps,
 * but goes on after a failure, and takes no lock and writes no journal. A node may create a table that a view reads, so
 * objects and bodies are handled together, each after what it refers to.
 */
public final class LocalDeployer {
    private static final String FAILING_BODY =
            "DECLARE unchecked EXCEPTION (-20002, 'the local emulator could not create this task');"
                    + " BEGIN RAISE unchecked; END";

    private static final Set<String> OTHER_CODE = Set.of("DBT", "NOTEBOOK", "CODE", "JOB");

    private final Transport transport;
    private final Definition definition;
    private final ProjectCatalog catalog;
    private final CompileReport report;
    private final BodyCompiler bodies;
    private final Plan plan;
    private final Map<ObjectId, List<Step>> steps;
    private final Set<ObjectId> visited = new HashSet<>();
    private final SortedSet<ObjectId> notDeployed = new TreeSet<>();
    private final Map<ObjectId, List<TableCheck>> gates = new HashMap<>();

    private LocalDeployer(Transport transport, Definition definition) {
        this.transport = transport;
        this.definition = definition;
        catalog = new ProjectCatalog(definition);
        report = new CompileReport(catalog, this::columnsOf);
        bodies = new BodyCompiler(transport, catalog, report, definition.locations());
        DesiredState desired = DesiredState.of(
                definition.project(),
                definition.allSchemas(),
                DesiredState.of(definition).graphs().values().stream(),
                definition.specs().map(EmulatorSetup::withoutAccountSettings));
        plan = Planner.plan(desired, AccountSnapshot.EMPTY, PlanSettings.DEFAULT, AccountFacts.NONE);
        steps = plan.steps().stream().collect(Collectors.groupingBy(Step::object));
        definition
                .nodes()
                .filter(node -> !node.gate().isEmpty())
                .forEach(node -> gates.put(node.task().id(), node.gate()));
    }

    /** Deploys and compiles. The transport must reach an emulator of its own, never an account; its schema is changed. */
    public static LocalDeployment deploy(Transport emulator, Definition definition) {
        return deploy(emulator, definition, () -> {});
    }

    /**
     * The same, with a hook.
     *
     * @param beforeObjects runs when the schemas exist and are still empty, for example to create substitutes
     */
    public static LocalDeployment deploy(Transport emulator, Definition definition, Runnable beforeObjects) {
        return new LocalDeployer(emulator, definition).deploy(beforeObjects);
    }

    private LocalDeployment deploy(Runnable beforeObjects) {
        prepare();
        beforeObjects.run();
        catalog.objects().forEach(this::visit);
        for (TableCheck check : definition.checks()) {
            compileRules(
                    new ObjectId(LocalDeployment.CHECK, check.table()),
                    definition.schemas().first(),
                    check);
        }
        createTasks();
        SortedMap<QualifiedName, List<TypedColumn>> nodeTables = new TreeMap<>();
        bodies.createdTables().forEach(table -> nodeTables.put(table, columnsOf(table)));
        bodies.dropAllBut(neededByObjects());
        return new LocalDeployment(report.diagnostics(), report.errors(), report.unchecked(), notDeployed, nodeTables);
    }

    private void prepare() {
        SortedSet<ObjectReference> external = catalog.external();
        Stream<SchemaName> used = Stream.concat(
                        catalog.objects().stream().map(ObjectSpec::name),
                        catalog.created().stream().map(ObjectReference::name))
                .map(QualifiedName::schema);
        EmulatorSetup.prepare(
                transport, Stream.concat(definition.allSchemas().stream(), used), catalog.objects(), external);
        external.stream()
                .filter(reference -> reference.namespace().equals(ObjectReference.Namespace.STAGE))
                .forEach(stage -> report.doubt(stage, "the stage %s is not in the project".formatted(stage.name())));
    }

    /** Creates the object unless it is a task, and compiles its SQL, after doing the same for all that it refers to. */
    private void visit(ObjectSpec object) {
        if (!visited.add(object.id())) {
            return;
        }
        CompileUnit whole = unitOf(object, SqlBodies.sqlKey(object));
        // A view on a table that this very body creates has to wait until a statement reads it.
        visitAll(whole.references().stream()
                .filter(reference -> catalog.index().transitiveReferences(List.of(reference)).stream()
                        .flatMap(inner -> catalog.creators(inner).stream())
                        .noneMatch(creator -> creator.object().id().equals(object.id())))
                .toList());
        List<TableCheck> gate = gates.get(object.id());
        catalog.bodies(object).forEach((key, body) -> {
            if (gate != null && key.equals(TaskKind.BODY)) {
                gate.forEach(check -> compileRules(object.id(), object.name().schema(), check));
            } else {
                CompileUnit unit = unitOf(object, key);
                report.addAll(unit, UndeclaredVariableCheck.find(unit.text(), catalog.arguments(object.id())));
                report.addAll(unit, ArgumentCountCheck.procedures(unit, catalog.index()));
                Map<Integer, List<String>> columns = bodies.compile(object, key, body, this::visitAll);
                report.addAll(unit, CursorFieldCheck.find(unit.text(), columns));
            }
        });
        if (!object.id().isTask()) {
            create(object, whole);
        }
        object.text(RoutineKind.LANGUAGE)
                .ifPresent(language -> report.leaveUnchecked(object.id(), "it is written in " + language));
        if (ObjectReference.Namespace.BUNDLE.name().equals(object.id().type().keywords())) {
            report.leaveUnchecked(object.id(), "its code is not SQL");
        }
        report.explainMissing(whole);
        report.warnOfSimilarNames(whole);
        whole.references().stream()
                .flatMap(reference -> catalog.index().named(reference).stream())
                .filter(other -> report.isUnchecked(other.id()) && !other.name().equals(object.name()))
                .forEach(
                        other -> report.leaveUnchecked(object.id(), report.dependencyReason(other.name(), other.id())));
        if (runsOtherCode(whole.text())) {
            report.leaveUnchecked(object.id(), "it runs code that is not SQL");
        }
    }

    /** Whether a statement runs a dbt project, a notebook, a code bundle or a container. */
    private static boolean runsOtherCode(String sql) {
        TokenList tokens = new TokenList(sql);
        return IntStream.range(0, tokens.size())
                .anyMatch(index -> tokens.is(index, "EXECUTE") && tokens.isAny(index + 1, OTHER_CODE));
    }

    private void visitAll(Collection<ObjectReference> references) {
        for (ObjectReference reference : references) {
            catalog.index().named(reference).forEach(this::visit);
            catalog.creators(reference).stream()
                    .filter(creator -> !creator.definition().header().isTemporary())
                    .forEach(creator -> visit(creator.object()));
        }
    }

    private void compileRules(ObjectId owner, SchemaName schema, TableCheck check) {
        check.rules().forEach(rule -> bodies.compile(owner, schema, check, rule));
    }

    private void create(ObjectSpec object, CompileUnit unit) {
        List<Sql> statements = object.marker() == null
                ? List.of(Kinds.of(object.id()).create(object))
                : steps.getOrDefault(object.id(), List.of()).stream()
                        .map(Step::sql)
                        .toList();
        boolean created = statements.stream()
                .allMatch(statement -> report.attempt(unit, statement.toString(), () -> create(object, statement)));
        report.recordCreation(unit, ObjectIndex.referenceTo(object.id()), created);
        if (!created) {
            notDeployed.add(object.id());
        }
    }

    /** A query such as {@code x / COUNT(*)} fails only on empty tables, so its table is created without a refresh. */
    private void create(ObjectSpec object, Sql statement) {
        try {
            transport.execute(statement);
        } catch (SqlErrorException error) {
            boolean isUnsupported =
                    error.reason().contains("local emulator") && !EndlessRecursion.isCauseOf(error.reason());
            if (!statement.isCreate() || !error.reason().contains("Failed to refresh dynamic table") || isUnsupported) {
                throw error;
            }
            transport.execute(Kinds.DYNAMIC_TABLE.create(plan.target()
                    .spec(object.id())
                    .withProperties(Map.of(DynamicTableKind.INITIALIZE, PropertyValue.exactly("ON_SCHEDULE")))));
        }
    }

    /** Creates every task. Roots stay suspended, so that a graph runs only when it is told to. */
    private void createTasks() {
        for (Step step : plan.steps()) {
            if (!step.object().isTask() || step.action() == Step.Action.PROBE) {
                continue;
            }
            ObjectSpec task = plan.target().spec(step.object());
            boolean resumesRoot =
                    step.action() == Step.Action.RESUME && task.edges().isRoot();
            if (!resumesRoot && !send(unitOf(task, TaskKind.BODY), step.sql()) && step.action() == Step.Action.CREATE) {
                // The rest of the graph needs a task of this name, and no run may pass it as if it had worked.
                notDeployed.add(task.id());
                ObjectSpec failing = task.withoutProperties(key -> !key.equals(TaskKind.WAREHOUSE))
                        .withProperties(Map.of(TaskKind.BODY, PropertyValue.exactly(FAILING_BODY)));
                send(unitOf(task, ""), Kinds.TASK.create(failing));
            }
        }
    }

    private boolean send(CompileUnit unit, Sql statement) {
        return report.attempt(unit, statement.toString(), () -> transport.execute(statement));
    }

    private CompileUnit unitOf(ObjectSpec object, String key) {
        String text = object.text(key).orElse("");
        return new CompileUnit(
                object.id(),
                object.name().schema(),
                text,
                new Finding.PropertyLocation(key, 0, text.length()),
                catalog.references(object),
                Set.of(),
                place -> definition.locations().locate(object.id(), place));
    }

    /** What declared objects need in order to exist, such as a table that a node creates and a view reads. */
    private Set<ObjectReference> neededByObjects() {
        return SortedCollections.set(catalog.objects().stream()
                .filter(object -> !object.id().isTask()
                        && (catalog.bodies(object).isEmpty()
                                || Kinds.dependencies(object.id()).bindsEarly(object)))
                .flatMap(object -> catalog.references(object).stream()));
    }

    private List<TypedColumn> columnsOf(QualifiedName table) {
        try {
            return transport.columnsOf(table);
        } catch (SqlErrorException missing) {
            return List.of();
        }
    }
}
