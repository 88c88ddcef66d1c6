package dev.dagctl.release.preflight;

import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.StateTableNames;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Checks that the role has the privileges to complete a release, and suggests the GRANT for each one that it lacks. */
final class PrivilegeCheck {
    private final Transport transport;
    private final RolePrivileges privileges;
    private final CheckedPlan checkedPlan;
    private final StateListing stateListing;
    private final Sql role;
    private final Map<Identifier, List<Row>> futureGrantsInDatabase = new HashMap<>();
    private final Map<String, Boolean> rolesInSession = new HashMap<>();

    PrivilegeCheck(Transport transport, RolePrivileges privileges, CheckedPlan checkedPlan, StateListing stateListing) {
        this.stateListing = stateListing;
        this.transport = transport;
        this.privileges = privileges;
        this.checkedPlan = checkedPlan;
        this.role = Sql.name(privileges.role());
    }

    List<Finding> all(List<ObjectSpec> written, boolean everything) {
        Plan plan = checkedPlan.plan();
        List<Finding> findings = new ArrayList<>();
        Set<ObjectId> created = new TreeSet<>(plan.objects(Step.Action.CREATE));
        created.addAll(plan.objects(Step.Action.REPLACE));
        created.addAll(plan.objects(Step.Action.RENAME));
        Set<ObjectId> touched = new TreeSet<>(plan.steps().stream()
                .map(Step::object)
                .map(plan.target().renames()::currentId)
                .toList());
        if (everything) {
            written.forEach(spec -> created.add(spec.id()));
            touched.addAll(created);
        }
        for (SchemaName schema : checkedPlan.schemas()) {
            if (!checkedPlan.account().missingSchemas().contains(schema)) {
                findings.addAll(inSchema(schema, created));
            }
        }
        List<ObjectSpec> tasks =
                written.stream().filter(spec -> spec.id().isTask()).toList();
        if (!tasks.isEmpty() || plan.objects(Step.Action.RESUME).stream().anyMatch(ObjectId::isTask)) {
            findings.addAll(require("EXECUTE TASK", RolePrivileges.ACCOUNT, Sql.EMPTY, "run tasks"));
        }
        if (tasks.stream().anyMatch(task -> task.text(TaskKind.WAREHOUSE).isEmpty())) {
            findings.addAll(require(
                    "EXECUTE MANAGED TASK", RolePrivileges.ACCOUNT, Sql.EMPTY, "run tasks that have no warehouse"));
        }
        findings.addAll(Preflight.tryCheck("warehouses", () -> warehouses(written)));
        findings.addAll(Preflight.tryCheck("ownership", () -> ownership(touched)));
        findings.addAll(Preflight.tryCheck("grantees", this::grantees));
        findings.addAll(Preflight.tryCheck("what pipes use", new PipeAccessCheck(transport, checkedPlan, this)::all));
        findings.addAll(owners());
        findings.addAll(integrations(written));
        return findings;
    }

    private List<Finding> inSchema(SchemaName schema, Set<ObjectId> created) {
        List<Finding> findings =
                new ArrayList<>(require("CREATE TABLE", "SCHEMA", Sql.name(schema), "keep the lock and the journal"));
        List<ObjectType> types = created.stream()
                .filter(id -> id.name().schema().equals(schema))
                .map(ObjectId::type)
                .distinct()
                .toList();
        types.forEach(type -> findings.addAll(
                require("CREATE " + type.keywords(), "SCHEMA", Sql.name(schema), "create " + type + "s")));
        findings.addAll(Preflight.tryCheck(
                "future grants",
                () -> futureGrants(schema)
                        .filter(row ->
                                row.text("privilege").equals("OWNERSHIP") && !isActiveRole(row.text("grantee_name")))
                        .map(row -> Map.entry(
                                new ObjectType(row.text("grant_on").replace('_', ' ')),
                                new Identifier(row.text("grantee_name"))))
                        .filter(future -> types.contains(future.getKey())
                                || future.getKey().keywords().equals("TABLE"))
                        .map(future -> Finding.error(
                                "a future grant gives each new %s in %s to role %s, after which this role could not change it"
                                        .formatted(future.getKey(), schema, future.getValue()),
                                "deploy as that role, or GRANT ROLE %s TO ROLE %s;"
                                        .formatted(Sql.name(future.getValue()), role)))
                        .toList()));
        findings.addAll(Preflight.tryCheck("who owns the journal", () -> stateTables(schema)));
        findings.addAll(Preflight.tryCheck("who may grant in " + schema, () -> managedAccess(schema)));
        return findings;
    }

    /** Checks who owns the journal and the lock. Only their owner can write them, and a handover easily misses them. */
    private List<Finding> stateTables(SchemaName schema) {
        String project = checkedPlan.desiredState().project();
        String names =
                "%s|%s".formatted(StateTableNames.of("JOURNAL", project), StateTableNames.of("LOCK[0-9]+", project));
        return stateListing.rows(schema).stream()
                .filter(row -> row.text("name").matches(names)
                        && !row.text("owner").isEmpty()
                        && !isActiveRole(row.text("owner")))
                .map(row -> missingPrivilege(
                        "table %s is owned by role %s, so role %s cannot record a release"
                                .formatted(row.qualifiedName(), row.text("owner"), role),
                        "deploy as its owner, or GRANT OWNERSHIP ON TABLE %s TO ROLE %s COPY CURRENT GRANTS;"
                                .formatted(Sql.name(row.qualifiedName()), role)))
                .toList();
    }

    /** Returns the schema's future grants, and the database's for each object type for which the schema has none. */
    private Stream<Row> futureGrants(SchemaName schema) {
        List<Row> own = transport
                .execute(Sql.of("SHOW FUTURE GRANTS IN SCHEMA %s", Sql.name(schema)))
                .rows();
        Set<String> types = SortedCollections.set(own.stream().map(row -> row.text("grant_on")));
        List<Row> inherited = futureGrantsInDatabase.computeIfAbsent(
                schema.database(),
                database -> transport
                        .execute(Sql.of("SHOW FUTURE GRANTS IN DATABASE %s", Sql.name(database)))
                        .rows());
        return Stream.concat(own.stream(), inherited.stream().filter(row -> !types.contains(row.text("grant_on"))));
    }

    /**
     * In a managed access schema an object's owner cannot grant, so neither a release nor its rollback could restore a
     * grant.
     */
    private List<Finding> managedAccess(SchemaName schema) {
        List<ObjectId> granted = checkedPlan.plan().objects(Step.Action.GRANT).stream()
                .filter(id -> id.name().schema().equals(schema))
                .toList();
        if (granted.isEmpty() || privileges.has("MANAGE GRANTS", RolePrivileges.ACCOUNT, Sql.EMPTY)) {
            return List.of();
        }
        return transport
                .execute(Sql.of(
                        "SHOW SCHEMAS LIKE %s IN DATABASE %s",
                        Sql.literal(schema.schema().name()), Sql.name(schema.database())))
                .rows()
                .stream()
                .filter(row -> row.text("name").equals(schema.schema().name())
                        && row.text("options").contains("MANAGED ACCESS")
                        && !isActiveRole(row.text("owner")))
                .map(row -> missingPrivilege(
                        "schema %s has managed access, so role %s cannot give or restore the grants on %s"
                                .formatted(schema, role, Messages.list(granted)),
                        "deploy with --strategy in-place and leave grants to role %s, or deploy as that role"
                                .formatted(row.text("owner"))))
                .toList();
    }

    /** An initialization warehouse counts only if it is declared. One that was set manually is just kept. */
    private Stream<String> warehousesOf(ObjectSpec written) {
        return Stream.concat(
                written.text(TaskKind.WAREHOUSE).stream(),
                checkedPlan
                        .desiredState()
                        .declarationOf(written.id())
                        .flatMap(declared -> declared.text(DynamicTableKind.INITIALIZATION_WAREHOUSE))
                        .stream());
    }

    private List<Finding> warehouses(List<ObjectSpec> written) {
        // A privilege on a warehouse shows that it exists.
        List<String> doubtful = SortedCollections.set(written.stream().flatMap(this::warehousesOf)).stream()
                .filter(name -> !privileges.has("USAGE", "WAREHOUSE", Sql.name(new Identifier(name))))
                .toList();
        Set<String> visible = doubtful.isEmpty()
                ? Set.of()
                : SortedCollections.set(transport.execute(Sql.of("SHOW WAREHOUSES")).rows().stream()
                        .map(row -> row.text("name")));
        List<Finding> findings = new ArrayList<>();
        for (String name : doubtful) {
            Sql warehouse = Sql.name(new Identifier(name));
            findings.addAll(
                    visible.contains(name)
                            ? require("USAGE", "WAREHOUSE", warehouse, "run on it")
                            : List.of(Finding.error(
                                    "warehouse %s does not exist, or this role may not use it".formatted(warehouse),
                                    "CREATE WAREHOUSE %1$s; or GRANT USAGE ON WAREHOUSE %1$s TO ROLE %2$s;"
                                            .formatted(warehouse, role))));
        }
        if (findings.isEmpty() && transport.session().warehouse().isEmpty()) {
            findings.add(Finding.error(
                    "the session has no warehouse, and needs one to write the journal and to see which graphs are running",
                    "give the connection a warehouse that this role may use"));
        }
        return findings;
    }

    private List<Finding> integrations(List<ObjectSpec> written) {
        Stream<String> named = written.stream()
                .flatMap(spec -> spec.properties().entrySet().stream()
                        .filter(entry -> Kinds.of(spec.id())
                                .property(entry.getKey())
                                .keyword()
                                .endsWith("INTEGRATION"))
                        .map(entry -> entry.getValue().text()));
        return SortedCollections.set(named).stream()
                .flatMap(name -> require("USAGE", "INTEGRATION", Sql.name(new Identifier(name)), "use it").stream())
                .toList();
    }

    /** Reads the owner from the object's grants, if the listing omits it. */
    private ObservedObject withOwner(ObservedObject observed) {
        return observed.owner().isEmpty() ? new ObjectInspector(transport).withGrants(observed) : observed;
    }

    private List<Finding> ownership(Set<ObjectId> touched) {
        return touched.stream()
                .flatMap(id -> checkedPlan.account().find(id).stream())
                .map(this::withOwner)
                .filter(observed -> observed.owner().isEmpty() || !isActiveRole(observed.owner()))
                .map(observed -> observed.owner().isEmpty()
                        ? Finding.warning(
                                        "unchecked: whether role %s may change %s, whose owner the account does not show"
                                                .formatted(role, observed.id()),
                                        "")
                                .withCode("unchecked")
                        : missingPrivilege(
                                "%s is owned by role %s, so role %s cannot change it"
                                        .formatted(observed.id(), observed.owner(), role),
                                "deploy as its owner, or GRANT OWNERSHIP ON %s TO ROLE %s COPY CURRENT GRANTS;"
                                        .formatted(observed.id().sql(), role)))
                .toList();
    }

    /**
     * A graph has one owner, and runs with that role's privileges. A recreated task belongs to the role that created
     * it.
     */
    private List<Finding> owners() {
        Plan plan = checkedPlan.plan();
        Set<ObjectId> created = plan.objects(Step.Action.CREATE);
        Set<String> growing = SortedCollections.set(created.stream()
                .filter(ObjectId::isTask)
                .map(id -> plan.target().spec(id).graph()));
        return plan.target().specs().values().stream()
                .filter(task -> task.id().isTask() && growing.contains(task.graph()))
                .flatMap(task -> checkedPlan.account().find(task.id()).stream()
                        .map(this::withOwner)
                        .filter(observed -> !observed.owner().isEmpty())
                        .filter(observed ->
                                !observed.owner().equals(privileges.role().name()) && isActiveRole(observed.owner()))
                        .map(observed -> created.contains(task.id())
                                ? Finding.warning(
                                        "graph %s is owned by role %s, and will be owned by and run as role %s"
                                                .formatted(task.graph(), observed.owner(), role),
                                        "set role: in the definition to keep its owner")
                                : Finding.error(
                                        "graph %s is owned by role %s, and its new tasks would be owned by role %s"
                                                .formatted(task.graph(), observed.owner(), role),
                                        "deploy as its owner")))
                .toList();
    }

    private List<Finding> grantees() {
        Set<Identifier> desired = SortedCollections.set(checkedPlan.plan().objects(Step.Action.GRANT).stream()
                .flatMap(id ->
                        Stream.ofNullable(checkedPlan.desiredState().objects().get(id)))
                .flatMap(spec -> spec.grants().stream())
                .filter(grant -> grant.granteeType().equals("ROLE"))
                .map(grant -> grant.grantee().get(0)));
        if (desired.isEmpty()) {
            return List.of();
        }
        Set<String> roles = SortedCollections.set(
                transport.execute(Sql.of("SHOW ROLES")).rows().stream().map(row -> row.text("name")));
        return desired.stream()
                .filter(grantee -> !roles.contains(grantee.name()))
                .map(grantee -> Finding.warning(
                        "grants name the role %s, which does not exist or is hidden from this role".formatted(grantee),
                        "if it does not exist the deploy is rolled back; CREATE ROLE %s;".formatted(Sql.name(grantee))))
                .toList();
    }

    /**
     * Whether the role is active in this session. Secondary roles can change existing objects, so the account is
     * queried.
     */
    boolean isActiveRole(String owner) {
        return privileges.includes(owner)
                || rolesInSession.computeIfAbsent(
                        owner,
                        name -> transport
                                .execute(Sql.of("SELECT IS_ROLE_IN_SESSION(%s) AS ACTIVE", Sql.literal(name)))
                                .rows()
                                .get(0)
                                .text("active")
                                .equalsIgnoreCase("true"));
    }

    List<Finding> require(String privilege, String on, Sql name, String purpose) {
        Sql object = Sql.join(" ", List.of(Sql.keywords(on), name));
        return privileges.has(privilege, on, name)
                ? List.of()
                : List.of(missingPrivilege(
                        "role %s needs %s on %s to %s"
                                .formatted(role, privilege, name.equals(Sql.EMPTY) ? "the account" : name, purpose),
                        "GRANT %s ON %s TO ROLE %s;".formatted(privilege, object, role)));
    }

    Finding missingPrivilege(String message, String hint) {
        return privileges.complete()
                ? Finding.error(message, hint)
                : Finding.warning(message + ", unless it has that through grants that could not be read", hint);
    }
}
