package dev.dagctl.release;

import dev.dagctl.account.Parallel;
import dev.dagctl.account.Transport;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Row;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Words;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Tags and policies have no key in the YAML, and do not outlive a drop or a replace. */
final class Attachments {
    private Attachments() {}

    static List<Finding> lostBy(Plan plan, Transport transport) {
        Set<ObjectId> remade = new TreeSet<>(plan.objects(Step.Action.DROP));
        remade.retainAll(plan.objects(Step.Action.CREATE));
        remade.addAll(plan.objects(Step.Action.REPLACE));
        remade.removeIf(id -> Kinds.of(id).domain().isEmpty());
        return Parallel.map(remade, id -> on(id, transport)).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Snowflake refuses to list policies that the role may not apply, and that must not hide the tags. */
    private static List<Finding> on(ObjectId id, Transport transport) {
        Sql functions =
                Sql.of("%s.INFORMATION_SCHEMA", Sql.name(id.name().schema().database()));
        Sql name = Sql.literal(id.fullName().toString());
        Sql domain = Sql.literal(Kinds.of(id).domain());
        Map<String, Sql> queries = new TreeMap<>();
        queries.put(
                "tags",
                Sql.of(
                        "SELECT TAG_NAME AS NAME FROM TABLE(%s.TAG_REFERENCES(%s, %s)) WHERE LEVEL = %s",
                        functions, name, domain, domain));
        if (!Kinds.of(id).policyDomain().isEmpty()) {
            // A tag that was propagated from a source comes again by itself.
            queries.put("column tags", Sql.of("""
                    SELECT TAG_NAME AS NAME FROM TABLE(%s.TAG_REFERENCES_ALL_COLUMNS(%s, %s))
                    WHERE LEVEL = 'COLUMN' AND APPLY_METHOD IS DISTINCT FROM 'PROPAGATED'""", functions, name, domain));
            queries.put(
                    "policies",
                    Sql.of("""
                    SELECT POLICY_NAME AS NAME FROM TABLE(%s.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => %s))""", functions, name, Sql.literal(Kinds.of(id).policyDomain())));
        }
        List<Finding> findings = new ArrayList<>();
        queries.forEach((what, query) -> findings.addAll(Preflight.attempt(
                "whether making %s anew would lose %s".formatted(id, what),
                () -> loss(id, what, transport.execute(query).rows()))));
        return findings;
    }

    private static List<Finding> loss(ObjectId id, String what, List<Row> attached) {
        return attached.isEmpty()
                ? List.of()
                : List.of(Finding.error(
                        "making %s anew would lose its %s: %s"
                                .formatted(
                                        id,
                                        what,
                                        Words.list(Sorted.set(attached.stream().map(row -> row.text("name"))))),
                        id.isTask()
                                ? "deploy with --strategy in-place, which keeps them"
                                : "take them off first, and put them back after the rebuild"));
    }
}
