package dev.dagctl.onboard;

import dev.dagctl.account.Inspector;
import dev.dagctl.account.Parallel;
import dev.dagctl.account.Refused;
import dev.dagctl.account.Transport;
import dev.dagctl.definition.Placeholders;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.Standings;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Found;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Standing;
import dev.dagctl.sql.SchemaName;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes stock of a schema. It only reads. */
public final class SchemaReader {
    private SchemaReader() {}

    public static Inventory read(Transport transport, SchemaName schema) {
        Inspector inspector = new Inspector(transport);
        List<Finding> findings = new ArrayList<>();
        List<Found> listed = new ArrayList<>(Refused.unlessMissing(() -> inspector.list(Kinds.TASK, schema))
                .orElseThrow(() -> new Failure(
                        "schema %s does not exist, or this role may not use it".formatted(schema),
                        "check the name, and the connection's role")));
        for (DataKind kind : Kinds.DATA) {
            try {
                List<Found> ofKind = inspector.list(kind, schema);
                listed.addAll(ofKind);
                if (kind.overloads() && !ofKind.isEmpty()) {
                    findings.addAll(hiddenDefaults(transport, kind, schema));
                }
            } catch (Refused refused) {
                // Not every account has every kind.
                findings.add(Finding.warning(
                        "cannot list the schema's %ss: %s".formatted(kind.type(), refused.reason()), ""));
            }
        }
        List<Resource> resources = new ArrayList<>();
        for (Found found : Parallel.map(listed, one -> inFull(inspector, one))) {
            if (!found.readable()) {
                findings.add(Finding.error(
                        found.id() + " is left out: this role cannot read its definition",
                        "import as the role that owns it"));
            } else if (found.state() != null && !found.state().graphObject().isEmpty()) {
                findings.add(Finding.error(
                        "%s is left out: it belongs to the TASK GRAPH object %s"
                                .formatted(found.id(), found.state().graphObject()),
                        "dagctl does not manage those"));
            } else {
                resources.add(found.resource());
                found.defect().ifPresent(findings::add);
            }
        }
        Set<ObjectId> stopped = Sorted.set(Standings.of(listed, List.of()).values().stream()
                .filter(Standing::stoppedBySnowflake)
                .map(standing -> ObjectId.task(standing.task())));
        return new Inventory(resources, Map.of(), stopped, new Placeholders(), findings);
    }

    /** A deploy never takes a grant away, so an object whose grants are hidden can still be imported. */
    private static Found inFull(Inspector inspector, Found listed) {
        Found found = inspector.comparable(listed);
        return found.with(inspector.withGrants(found).resource());
    }

    /** A routine that dagctl deployed has them in its comment. */
    private static List<Finding> hiddenDefaults(Transport transport, DataKind kind, SchemaName schema) {
        return transport.execute(Sql.of("SHOW %s IN SCHEMA %s", kind.plural(), Sql.name(schema))).rows().stream()
                .filter(row -> kind.lists(row) && row.number("min_num_arguments") < row.number("max_num_arguments"))
                .map(kind::read)
                .filter(routine -> routine.resource().marker() == null)
                .map(routine -> Finding.warning(
                        "%s has optional arguments, whose defaults Snowflake does not show".formatted(routine.id()),
                        "after adopting it, add them under args; else its next change drops them"))
                .toList();
    }
}
