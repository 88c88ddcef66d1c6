package dev.dagctl.preview;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.HasColumns;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.result.Row;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.preview.scratch.FutureGrantCheck;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what the session's role lacks to preview any change to a project. It only reads. */
public final class PreviewReadiness {
    private static final String CODE = "preview-access";

    private final Transport transport;
    private final Definition definition;
    private final Identifier database;
    private final RolePrivileges privileges;
    private final AccountObjects account;

    private PreviewReadiness(
            Transport transport, Definition definition, Identifier database, RolePrivileges privileges) {
        this.transport = transport;
        this.definition = definition;
        this.database = database;
        this.privileges = privileges;
        this.account = new AccountObjects(transport, definition.formerNames());
    }

    /** Returns an error for each thing that is certainly missing, and a warning for each that may be. */
    public static List<Finding> check(Transport transport, Definition definition, Optional<Identifier> scratch) {
        Identifier database =
                scratch.orElseGet(() -> definition.schemas().first().database());
        RolePrivileges privileges =
                RolePrivileges.read(transport, List.of(new SchemaName(database, new Identifier("PUBLIC"))));
        PreviewReadiness readiness = new PreviewReadiness(transport, definition, database, privileges);
        return Stream.of(readiness.warehouse(), readiness.scratchDatabase(), readiness.tables(), readiness.tasks())
                .flatMap(List::stream)
                .map(finding -> finding.withCode(CODE))
                .toList();
    }

    private List<Finding> warehouse() {
        return transport.session().warehouse().isEmpty()
                ? List.of(Finding.error(
                        "the session has no warehouse, and a preview needs one",
                        "give the connection a warehouse that this role may use"))
                : List.of();
    }

    private List<Finding> scratchDatabase() {
        List<Finding> findings = new ArrayList<>();
        if (!privileges.has("CREATE SCHEMA", "DATABASE", Sql.name(database))) {
            String message =
                    "role %s needs CREATE SCHEMA on %s for a preview's scratch schemas".formatted(role(), database);
            String hint =
                    "GRANT USAGE, CREATE SCHEMA ON DATABASE %s TO ROLE %s; or pass --scratch with another database"
                            .formatted(Sql.name(database), role());
            findings.add(privileges.complete() ? Finding.error(message, hint) : Finding.warning(message, hint));
        }
        try {
            new FutureGrantCheck(transport, database).requireNoFutureGrants();
        } catch (DagctlException exposed) {
            findings.add(Finding.error(exposed.reason(), exposed.hint().orElse("")));
        }
        return findings;
    }

    /** A table that the project creates may just not be deployed yet. A source must be there. */
    private List<Finding> tables() {
        Set<QualifiedName> created = SortedCollections.set(Stream.concat(
                definition
                        .specs()
                        .filter(spec -> Kinds.of(spec.id()) instanceof HasColumns)
                        .map(ObjectSpec::name),
                definition.nodes().flatMap(node -> node.writes().stream())));
        List<QualifiedName> used = Stream.of(
                        created.stream(),
                        definition.nodes().flatMap(node -> node.reads().stream()),
                        definition.objects().stream().flatMap(object -> object.reads().stream()))
                .flatMap(names -> names)
                .distinct()
                .sorted()
                .toList();
        List<QualifiedName> unreadable =
                ParallelRequests.map(used, name -> Optional.of(name).filter(this::isUnreadable)).stream()
                        .flatMap(Optional::stream)
                        .toList();
        List<Finding> findings = new ArrayList<>();
        List<QualifiedName> hidden = new ArrayList<>();
        for (QualifiedName name : unreadable) {
            Optional<ObjectId> listed = account.table(name).map(found -> found.id());
            if (listed.isEmpty() && created.contains(name)) {
                hidden.add(name);
            } else {
                findings.add(Finding.error(
                        "role %s cannot read %s, so a preview skips what needs it".formatted(role(), name),
                        "GRANT SELECT ON %s TO ROLE %s; the role also needs USAGE on %s and its database"
                                .formatted(
                                        listed.map(ObjectId::sql).orElse(Sql.of("TABLE %s", Sql.name(name))),
                                        role(),
                                        name.schema())));
            }
        }
        findings.addAll(notVisible(hidden, "SELECT"));
        return findings;
    }

    private boolean isUnreadable(QualifiedName name) {
        try {
            transport.columnsOf(account.nameOf(name));
            return false;
        } catch (SqlErrorException error) {
            // A dynamic table that was never refreshed fails too, and no grant would help.
            return error.isAccessError();
        }
    }

    /** A preview reads the deployed SQL of a node from its task. */
    private List<Finding> tasks() {
        List<QualifiedName> declared =
                definition.nodes().map(node -> node.task().name()).toList();
        Set<QualifiedName> visible = SortedCollections.set(declared.stream()
                .map(QualifiedName::schema)
                .distinct()
                .flatMap(schema -> SqlErrorException.unlessMissing(() -> transport
                                .execute(Sql.of("SHOW TASKS IN SCHEMA %s", Sql.name(schema)))
                                .rows())
                        .orElse(List.of())
                        .stream())
                .map(Row::qualifiedName));
        return notVisible(
                declared.stream().filter(name -> !visible.contains(name)).toList(), "MONITOR");
    }

    private List<Finding> notVisible(List<QualifiedName> names, String privilege) {
        return names.isEmpty()
                ? List.of()
                : List.of(Finding.warning(
                        "a preview takes these as new, because role %s cannot see them: %s"
                                .formatted(role(), Messages.list(names)),
                        "if they are deployed, grant the role %s on them".formatted(privilege)));
    }

    private Sql role() {
        return Sql.name(privileges.role());
    }
}
