package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.AttachmentReader;
import dev.dagctl.account.inspect.GovernanceInspector;
import dev.dagctl.kinds.DdlClauses;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.GovernanceDdl;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Assumptions about how tags, policies and contacts are listed, and which changes keep them. Not every edition or role
 * has these features.
 */
final class GovernanceAssumptions {
    private static final String PLAIN = "SELECT n FROM source";
    private static final String WIDER = "SELECT n, 1 AS one FROM source WHERE n > 1";

    static final List<Assumption> ALL = List.of(
            required(
                            "policy-read",
                            "POLICY_REFERENCES and the policy name of DESCRIBE show a column's masking policy, on a view and a dynamic table",
                            "[[MASK on N, MASK on N], [MASK on N, MASK on N]]",
                            context -> onViewAndTable(context, "masked", object -> policies(masked(object))))
                    .usedBy("refusing a rebuild or a rename that would remove a policy"),
            required(
                            "policy-kept",
                            "CREATE OR ALTER with a new query and column keeps a masking policy, on a view and a dynamic table",
                            "[[MASK on N, MASK on N], [MASK on N, MASK on N]]",
                            context -> onViewAndTable(
                                    context,
                                    "still_masked",
                                    object -> policies(masked(object).alter("query", WIDER))))
                    .usedBy("changing a protected view or table in place; if this is broken, a deploy can expose data"),
            required(
                            "tags-kept",
                            "CREATE OR ALTER with a new query and column keeps tags, on a view and a dynamic table",
                            "[[LABEL, LABEL on N], [LABEL, LABEL on N]]",
                            context -> onViewAndTable(
                                    context,
                                    "tagged",
                                    object -> tags(tagged(object).alter("query", WIDER))))
                    .usedBy("changing a tagged view or table in place"),
            required(
                            "tags-copied",
                            "COPY TAGS carries the tags of a view, a dynamic table and their columns across a replace",
                            "[[LABEL, LABEL on N], [LABEL, LABEL on N]]",
                            context -> onViewAndTable(
                                    context,
                                    "retagged",
                                    object -> tags(
                                            tagged(object).with("query", WIDER).replace())))
                    .usedBy("rebuilding a tagged view or table"),
            required(
                            "policy-created",
                            "a view and a dynamic table are created with their policies and tags, which read back as declared",
                            "[as made, as made]",
                            context -> onViewAndTable(
                                    context,
                                    "governed",
                                    object -> readBack(governed(object, "").create())))
                    .usedBy("masking_policy, row_access_policy and tags; an empty plan after deploying them"),
            required(
                            "policy-swapped",
                            "one statement replaces a masking policy, a row access policy or a tag's value",
                            "[as made, as made]",
                            context -> onViewAndTable(context, "swapped", GovernanceAssumptions::swapped))
                    .usedBy("changing a policy without a moment in which there is none"),
            required(
                            "policy-list-dropped",
                            "CREATE OR ALTER without the column list that had the policies keeps them, and the list is no longer shown",
                            "[[MASK on N, MASK on N, ROWS_OF, unset], [MASK on N, MASK on N, ROWS_OF, unset]]",
                            context -> onViewAndTable(context, "unlisted", GovernanceAssumptions::unlisted))
                    .usedBy("changing a governed view or table in place, and removing its last column policy"),
            required(
                            "table-declared-settings",
                            "a dynamic table's initialization warehouse, retention and frozen region read back as they were declared",
                            "[]",
                            GovernanceAssumptions::settingsThatDiffer)
                    .usedBy("an empty plan after deploying initialization_warehouse, retention or frozen_where"),
            required(
                            "task-contacts",
                            "GET_CONTACTS shows the contact of a task, also in one query with its tags",
                            "[[STEWARD], false]",
                            context -> {
                                context.prerequisite("CREATE CONTACT ~.desk URL = 'https://example.com'");
                                context.createTask("attended", "AS SELECT 1");
                                context.prerequisite("ALTER TASK ~.attended SET CONTACT STEWARD = ~.desk");
                                AttachmentReader reader = new AttachmentReader(
                                        context.transport(), ObjectId.task(context.name("attended")));
                                return List.of(
                                        names(
                                                SqlErrorException.unlessMissing(reader::contacts)
                                                        .orElseThrow(() -> new NotCheckedException(
                                                                "this role may not call GET_CONTACTS")),
                                                List.of()),
                                        reader.hasNoTagsOrContacts());
                            })
                    .usedBy("refusing to replace a task that would lose its contacts"));

    private GovernanceAssumptions() {}

    private static List<Object> onViewAndTable(
            ProbeContext context, String prefix, Function<ProbeObject, Object> probe) {
        return List.of(
                probe.apply(ProbeObject.view(context, prefix + "_view", PLAIN)),
                probe.apply(ProbeObject.table(context, prefix + "_table", PLAIN)));
    }

    /** Declares a policy and a tag on the object and on a column. The suffix chooses among sets of policies. */
    private static ProbeObject governed(ProbeObject object, String suffix) {
        ProbeContext context = object.context();
        context.prerequisite("CREATE MASKING POLICY IF NOT EXISTS ~.mask" + suffix + " AS (n INT) RETURNS INT -> n");
        context.prerequisite(
                "CREATE ROW ACCESS POLICY IF NOT EXISTS ~.rows_of" + suffix + " AS (n INT) RETURNS BOOLEAN -> TRUE");
        context.prerequisite("CREATE TAG IF NOT EXISTS ~.label");
        Identifier masked = new Identifier("N");
        return new ProbeObject(
                context,
                Governance.declaring(
                        object.with("query", WIDER).spec(),
                        List.of(
                                PolicyOrTag.maskingPolicy(context.name("mask" + suffix), masked),
                                PolicyOrTag.rowAccessPolicy(
                                        context.name("rows_of" + suffix), List.of(new Identifier("ONE"))),
                                PolicyOrTag.tag(context.name("label"), Optional.empty(), "whole" + suffix),
                                PolicyOrTag.tag(context.name("label"), Optional.of(masked), "column" + suffix))));
    }

    private static String swapped(ProbeObject object) {
        List<PolicyOrTag> before = Governance.of(governed(object, "").create().spec());
        ProbeObject after = governed(object, "2");
        Governance.of(after.spec())
                .forEach(attachment ->
                        object.context().send("%s", GovernanceDdl.attach(object.id(), attachment, before)));
        object.context().send("%s", DdlClauses.setComment(after.spec()));
        return readBack(after);
    }

    private static List<String> unlisted(ProbeObject object) {
        ProbeObject plain = new ProbeObject(
                        object.context(),
                        Governance.declaring(governed(object, "").create().spec(), List.of()))
                .createOrAlter();
        return Stream.concat(
                        policies(plain).stream().sorted(),
                        Stream.of(object.context()
                                .observe(object.id())
                                .spec()
                                .text(DynamicTableKind.COLUMNS)
                                .orElse("unset")))
                .toList();
    }

    private static String readBack(ProbeObject object) {
        ProbeContext context = object.context();
        ObjectSpec observed = new GovernanceInspector(context.transport())
                .withAttachments(context.observe(object.id()), Optional.empty())
                .spec();
        return Governance.of(observed).equals(Governance.of(object.spec()))
                        && observed.text(DynamicTableKind.COLUMNS).isEmpty()
                ? ProbeObject.UNCHANGED
                : Kinds.of(object.id()).create(observed).toString();
    }

    private static List<String> settingsThatDiffer(ProbeContext context) {
        Map<String, String> settings = new TreeMap<>(Map.of(
                DynamicTableKind.INITIALIZATION_WAREHOUSE,
                context.scratch().warehouse().toString(),
                DynamicTableKind.RETENTION,
                "0",
                "frozen_where",
                "n < 5 AND n <> 2"));
        ObjectSpec declared = ProbeObject.table(context, "with_settings", PLAIN)
                .with(settings)
                .create()
                .spec();
        ObjectSpec observed = context.observe(declared.id()).spec();
        return settings.keySet().stream()
                .filter(key -> !Objects.equals(
                        declared.properties().get(key), observed.properties().get(key)))
                .map(key -> key + ": " + observed.text(key).orElse("unset"))
                .toList();
    }

    private static ProbeObject masked(ProbeObject object) {
        object.context().prerequisite("CREATE MASKING POLICY IF NOT EXISTS ~.mask AS (n INT) RETURNS INT -> n");
        return attach(object.create(), "MODIFY COLUMN n SET MASKING POLICY ~.mask");
    }

    private static ProbeObject tagged(ProbeObject object) {
        object.context().prerequisite("CREATE TAG IF NOT EXISTS ~.label");
        attach(object.create(), "SET TAG ~.label = 'whole'");
        return attach(object, "MODIFY COLUMN n SET TAG ~.label = 'column'");
    }

    private static ProbeObject attach(ProbeObject object, String action) {
        ObjectId id = object.id();
        object.context()
                .prerequisite("ALTER %s ~.%s %s"
                        .formatted(id.type().keywords(), id.name().name(), action));
        return object;
    }

    private static List<String> policies(ProbeObject object) {
        AttachmentReader reader = new AttachmentReader(object.context().transport(), object.id());
        return names(reader.policies(), reader.maskingPolicies());
    }

    private static List<String> tags(ProbeObject object) {
        AttachmentReader reader = new AttachmentReader(object.context().transport(), object.id());
        return names(reader.tags(), reader.columnTags());
    }

    private static List<String> names(List<AttachmentReader.Attachment> some, List<AttachmentReader.Attachment> more) {
        return Stream.concat(some.stream(), more.stream())
                .map(attached -> attached.name()
                        + attached.column().map(column -> " on " + column).orElse(""))
                .toList();
    }
}
