package dev.dagctl.account.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Json;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the tags, policies and contacts that are attached to an object. Every method except {@link #maskingPolicies}
 * needs a warehouse.
 */
public final class AttachmentReader {
    /** A tag, policy or contact. The column is empty if it is attached to the whole object. */
    public record Attachment(String name, Optional<Identifier> column) {
        public boolean is(PolicyOrTag other) {
            Identifier otherName = other.name().name();
            return column.equals(other.column())
                    && (name.equals(otherName.name())
                            || name.equals(Sql.name(otherName).toString()));
        }
    }

    private final Transport transport;
    private final ObjectId object;
    private final Sql functions;
    private final Sql name;
    private final Sql domain;

    public AttachmentReader(Transport transport, ObjectId object) {
        this.transport = transport;
        this.object = object;
        this.functions =
                Sql.of("%s.INFORMATION_SCHEMA", Sql.name(object.name().schema().database()));
        this.name = Sql.literal(object.fullName().toString());
        this.domain = Sql.literal(Kinds.of(object).governance().domain());
    }

    /**
     * Whether the role sees all policies. Without these privileges, POLICY_REFERENCES omits policies on which the role
     * has no privilege.
     */
    public static boolean showsAllPolicies(RolePrivileges privileges) {
        return Stream.of("APPLY MASKING POLICY", "APPLY ROW ACCESS POLICY")
                .allMatch(privilege -> privileges.has(privilege, RolePrivileges.ACCOUNT, Sql.EMPTY));
    }

    public List<Attachment> tags() {
        return read(tagsQuery());
    }

    private Sql tagsQuery() {
        return Sql.of(
                "SELECT TAG_NAME AS NAME FROM TABLE(%s.TAG_REFERENCES(%s, %s)) WHERE LEVEL = %s",
                functions, name, domain, domain);
    }

    /** Whether one query shows that a task has no tags and no contacts. If it fails, read each of them separately. */
    public boolean hasNoTagsOrContacts() {
        try {
            return read(Sql.of("%s UNION ALL %s", tagsQuery(), contactsQuery())).isEmpty();
        } catch (SqlErrorException refused) {
            return false;
        }
    }

    /** Omits tags that were propagated from a source, because Snowflake propagates them again. */
    public List<Attachment> columnTags() {
        return read(Sql.of("""
                SELECT TAG_NAME AS NAME, COLUMN_NAME FROM TABLE(%s.TAG_REFERENCES_ALL_COLUMNS(%s, %s))
                WHERE LEVEL = 'COLUMN' AND APPLY_METHOD IS DISTINCT FROM 'PROPAGATED'""", functions, name, domain));
    }

    /**
     * Returns the policies of all kinds that the role can see. Tag-based policies are omitted, because they follow
     * their tag.
     */
    public List<Attachment> policies() {
        return read(Sql.of(
                """
                SELECT POLICY_NAME AS NAME, REF_COLUMN_NAME AS COLUMN_NAME
                FROM TABLE(%s.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => %s))
                WHERE TAG_NAME IS NULL""", functions, name, Sql.literal(Kinds.of(object).governance().policyDomain())));
    }

    /** Returns the policies that the role can see and that come through a tag. DESCRIBE does not report these. */
    public List<Attachment> tagBasedPolicies() {
        return read(Sql.of(
                """
            SELECT POLICY_NAME AS NAME, REF_COLUMN_NAME AS COLUMN_NAME
            FROM TABLE(%s.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => %s))
            WHERE TAG_NAME IS NOT NULL""", functions, name, Sql.literal(Kinds.of(object).governance().policyDomain())));
    }

    /**
     * Returns each contact's purpose, because Snowflake does not report its name. Only tasks, tables and views have
     * contacts.
     */
    public List<Attachment> contacts() {
        return object.isTask() || Kinds.of(object).governance().takesPolicies() ? read(contactsQuery()) : List.of();
    }

    private Sql contactsQuery() {
        return Sql.of(
                "SELECT PURPOSE AS NAME FROM TABLE(SNOWFLAKE.CORE.GET_CONTACTS(%s, %s)) WHERE LEVEL = %s",
                name, domain, domain);
    }

    /** Uses DESCRIBE, which reports masking policies even to a role that has no privilege on them. */
    public List<Attachment> maskingPolicies() {
        return transport.execute(Sql.of("DESCRIBE %s", object.sql())).rows().stream()
                .filter(column -> !column.text("policy name").matches("|null"))
                .map(column -> new Attachment(
                        column.text("policy name").replaceFirst(".*\\.", ""),
                        Optional.of(new Identifier(column.text("name")))))
                .toList();
    }

    /** The masking and row access policies that the role can see, as the YAML would declare them. */
    public List<PolicyOrTag> declarablePolicies() {
        List<PolicyOrTag> policies = new ArrayList<>();
        for (Row row : transport
                .execute(Sql.of(
                        """
                SELECT POLICY_DB, POLICY_SCHEMA, POLICY_NAME, POLICY_KIND, REF_COLUMN_NAME, REF_ARG_COLUMN_NAMES
                FROM TABLE(%s.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => %s))
                WHERE TAG_NAME IS NULL""",
                        functions,
                        name,
                        Sql.literal(Kinds.of(object).governance().policyDomain())))
                .rows()) {
            String others = row.text("ref_arg_column_names");
            List<Identifier> columns = Stream.concat(
                            Stream.of(row.text("ref_column_name")),
                            others.startsWith("[")
                                    ? Json.parse(others).valueStream().map(JsonNode::asText)
                                    : Stream.empty())
                    .filter(column -> !column.isEmpty())
                    .distinct()
                    .map(Identifier::new)
                    .toList();
            Stream.of(PolicyOrTag.Type.values())
                    .filter(type -> type.keywords()
                            .equalsIgnoreCase(row.text("policy_kind").replace('_', ' ')))
                    .forEach(type -> policies.add(new PolicyOrTag(
                            type, nameIn(row, "policy_db", "policy_schema", "policy_name"), columns, "")));
        }
        return policies;
    }

    /** The tags that were set on the object itself, with their values. */
    public List<PolicyOrTag> declarableTags() {
        return manualTags(Sql.of("TAG_REFERENCES"), domain);
    }

    /** The tags that were set on its columns, with their values. */
    public List<PolicyOrTag> declarableColumnTags() {
        return manualTags(Sql.of("TAG_REFERENCES_ALL_COLUMNS"), Sql.literal("COLUMN"));
    }

    private List<PolicyOrTag> manualTags(Sql function, Sql level) {
        return transport.execute(Sql.of("""
                SELECT TAG_DATABASE, TAG_SCHEMA, TAG_NAME, TAG_VALUE, COLUMN_NAME FROM TABLE(%s.%s(%s, %s))
                WHERE LEVEL = %s AND COALESCE(APPLY_METHOD, 'MANUAL') NOT IN ('INHERITED', 'PROPAGATED', 'CLASSIFIED')""", functions, function, name, domain, level)).rows().stream()
                .map(row -> PolicyOrTag.tag(
                        nameIn(row, "tag_database", "tag_schema", "tag_name"), columnIn(row), row.text("tag_value")))
                .toList();
    }

    private static QualifiedName nameIn(Row row, String database, String schema, String name) {
        return new SchemaName(new Identifier(row.text(database)), new Identifier(row.text(schema)))
                .object(new Identifier(row.text(name)));
    }

    private static Optional<Identifier> columnIn(Row row) {
        return Optional.of(row.text("column_name"))
                .filter(column -> !column.isEmpty())
                .map(Identifier::new);
    }

    private List<Attachment> read(Sql query) {
        return transport.execute(query).rows().stream()
                .map(row -> new Attachment(row.text("name"), columnIn(row)))
                .toList();
    }
}
