package dev.dagctl.importer;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.GovernanceInspector;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.definition.write.VariablePlaceholders;
import dev.dagctl.kinds.ColumnComments;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskStatuses;
import dev.dagctl.kinds.ViewKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads the objects in a schema for import. It changes nothing in the account. */
public final class SchemaReader {
    private record Inspected(ObservedObject observed, List<Finding> unimported) {}

    private SchemaReader() {}

    /** Reads the schema's tasks, and its objects of these kinds. */
    public static ImportInventory read(Transport transport, SchemaName schema, List<DataKind> kinds) {
        ObjectInspector inspector = new ObjectInspector(transport);
        List<Finding> findings = new ArrayList<>();
        List<ObservedObject> listed =
                new ArrayList<>(SqlErrorException.unlessMissing(() -> inspector.list(Kinds.TASK, schema, task -> true))
                        .orElseThrow(() -> new DagctlException(
                                "schema %s does not exist, or this role may not use it".formatted(schema),
                                "check the name, and the connection's role")));
        for (DataKind kind : kinds) {

            try {
                List<ObservedObject> ofKind = kind instanceof TableKind tables
                        ? new SchemaTables(transport, schema, findings).list(tables)
                        : inspector.list(kind, schema);
                listed.addAll(ofKind);
                if (kind.overloads() && !ofKind.isEmpty()) {
                    findings.addAll(warnAboutHiddenDefaults(transport, kind, schema));
                }
            } catch (SqlErrorException error) {
                // Not every account supports every kind of object.
                findings.add(
                        Finding.warning("cannot list the schema's %ss: %s".formatted(kind.type(), error.reason()), ""));
            }
        }
        if (kinds.contains(Kinds.DYNAMIC_TABLE)) {
            listed.addAll(crossSchemaTables(inspector, schema, listed));
        }
        List<ObjectSpec> specs = new ArrayList<>();
        for (Inspected inspected : ParallelRequests.map(listed, one -> inspect(transport, one))) {
            ObservedObject observed = inspected.observed();
            if (!observed.readable()) {
                findings.add(Finding.error(
                        observed.id() + " is left out: this role cannot read its definition",
                        "import as the role that owns it"));
            } else if (observed.unsupported().contains(DynamicTableKind.ICEBERG)) {
                findings.add(Finding.warning(
                        observed.id() + " is skipped: it is a DYNAMIC ICEBERG TABLE", "dagctl does not manage those"));
            } else if (observed.unsupported().contains(ViewKind.RECURSIVE)) {
                findings.add(Finding.error(
                        observed.id() + " is left out: dagctl has no key for RECURSIVE",
                        "declare it manually, with WITH RECURSIVE in its query, under another name"));
            } else {
                specs.add(observed.spec());
                findings.addAll(inspected.unimported());
                observed.defect().ifPresent(findings::add);
                observed.graphObject()
                        .filter(GraphObject::hasStagedEdits)
                        .ifPresent(graph -> findings.add(Finding.warning(
                                "%s has staged edits, and is imported with them".formatted(graph.id()),
                                "COMMIT or REVERT them before you deploy")));
            }
        }
        Set<ObjectId> stopped = SortedCollections.set(TaskStatuses.of(listed, List.of()).values().stream()
                .filter(TaskStatus::suspendedBySnowflake)
                .map(status -> ObjectId.task(status.task())));
        return new ImportInventory(specs, Map.of(), stopped, new VariablePlaceholders(), findings);
    }

    /**
     * Reads an object's details. It can be imported even if its grants or manual settings are hidden from this role,
     * because a deploy never removes those.
     */
    private static Inspected inspect(Transport transport, ObservedObject listed) {
        ObjectInspector inspector = new ObjectInspector(transport);
        ObservedObject observed = inspector.withComparisonDetails(listed);
        if (!observed.readable()) {
            return new Inspected(observed, List.of());
        }
        observed = observed.with(
                inspector.withGrants(inspector.withManualSettings(observed)).spec());
        observed = observed.with(new GovernanceInspector(transport).withAllDeclarable(observed.spec()));
        List<Finding> unimported = new ArrayList<>(UnimportedSettings.of(observed, transport));
        return new Inspected(observed.with(withColumnComments(transport, observed.spec(), unimported)), unimported);
    }

    /** Adds column comments in the map form of {@code columns}, which cannot be combined with a column list. */
    private static ObjectSpec withColumnComments(Transport transport, ObjectSpec object, List<Finding> findings) {
        if (!ColumnComments.areSupportedBy(Kinds.of(object.id()))) {
            return object;
        }
        SortedMap<Identifier, String> comments;
        try {
            comments = ColumnComments.readDescribed(
                    transport.execute(ColumnComments.describe(object)).rows());
        } catch (SqlErrorException error) {
            findings.add(Finding.warning(
                    "cannot read the column comments of %s: %s".formatted(object.id(), error.reason()), ""));
            return object;
        }
        String list = object.text(DynamicTableKind.COLUMNS).orElse("");
        if (ColumnComments.fitsMapForm(object)) {
            return ColumnComments.with(object, comments);
        }
        Set<String> inList = SortedCollections.set(Lexer.tokens(list).stream().map(Token::value));
        comments.values().removeAll(inList);
        if (!comments.isEmpty()) {
            findings.add(Finding.warning(
                    "%s is imported without the comments of %s"
                            .formatted(object.id(), Messages.list(comments.keySet())),
                    "add COMMENT '...' to those items of \"columns\""));
        }
        return object;
    }

    /**
     * Warns about argument defaults, which Snowflake does not show. A routine that dagctl deployed has them in its
     * comment.
     */
    private static List<Finding> warnAboutHiddenDefaults(Transport transport, DataKind kind, SchemaName schema) {
        return transport
                .execute(Sql.of("SHOW %s IN SCHEMA %s", kind.listing().plural(), Sql.name(schema)))
                .rows()
                .stream()
                .filter(row -> kind.listing().includes(row)
                        && row.number("min_num_arguments") < row.number("max_num_arguments"))
                .map(kind::read)
                .filter(routine -> routine.spec().marker() == null)
                .map(routine -> Finding.warning(
                        "%s has optional arguments, whose defaults Snowflake does not show".formatted(routine.id()),
                        "after adopting it, add them under args; otherwise its next change drops them"))
                .toList();
    }

    /** Lists the dynamic tables in other schemas of the database that this schema's tasks refresh as their own. */
    private static List<ObservedObject> crossSchemaTables(
            ObjectInspector inspector, SchemaName schema, List<ObservedObject> listed) {
        Map<QualifiedName, ObjectSpec> refreshers = new TreeMap<>();
        listed.forEach(task -> RefreshTask.tableOf(task.spec())
                .filter(table -> !table.schema().equals(schema)
                        && table.schema().database().equals(schema.database()))
                // The tasks of a cloned schema still name the original of a table that was cloned with them.
                .filter(table -> listed.stream()
                        .map(ObservedObject::spec)
                        .noneMatch(copy -> copy.name().equals(schema.object(table.name()))
                                && !copy.id().isTask()
                                && !copy.graph().isEmpty()
                                && copy.graph().equals(task.spec().graph())))
                .ifPresent(table -> refreshers.put(table, task.spec())));
        return refreshers.keySet().stream()
                .map(QualifiedName::schema)
                .distinct()
                .flatMap(other ->
                        SqlErrorException.unlessMissing(() -> inspector.list(Kinds.DYNAMIC_TABLE, other))
                                .orElse(List.of())
                                .stream())
                .filter(table -> RefreshTask.isNeededBy(table.spec()))
                .filter(table -> Optional.ofNullable(refreshers.get(table.id().name()))
                        .filter(task ->
                                Objects.equals(task.marker(), table.spec().marker()))
                        .isPresent())
                .toList();
    }
}
