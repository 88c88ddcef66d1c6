package dev.dagctl.definition.write;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.ColumnMapReader;
import dev.dagctl.definition.GovernanceReader;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes an object's policies and tags in the form that {@link GovernanceReader} reads. */
final class GovernanceWriter {
    private GovernanceWriter() {}

    /** Adds them to the object's YAML keys, in which {@code columns} must be absent or a map if a column has any. */
    static void addTo(Map<String, Object> body, ObjectSpec spec) {
        List<PolicyOrTag> attachments = Governance.of(spec);
        if (Governance.anyOnColumn(attachments)) {
            Map<Object, Object> columns = new LinkedHashMap<>();
            if (body.get(ColumnMapReader.KEY) instanceof Map<?, ?> written) {
                columns.putAll(written);
            }
            for (Identifier column :
                    SortedCollections.set(attachments.stream().flatMap(attachment -> attachment.column().stream()))) {
                Map<Object, Object> keys = new LinkedHashMap<>();
                Object written = columns.get(column.asWritten());
                if (written instanceof Map<?, ?> map) {
                    keys.putAll(map);
                } else if (written != null) {
                    keys.put(ColumnMapReader.TYPE, written);
                }
                keys.putAll(keys(spec, Optional.of(column)));
                columns.put(column.asWritten(), keys);
            }
            body.put(ColumnMapReader.KEY, columns);
        }
        body.putAll(keys(spec, Optional.empty()));
    }

    private static Map<String, Object> keys(ObjectSpec spec, Optional<Identifier> column) {
        Map<String, Object> keys = new LinkedHashMap<>();
        Map<String, String> tags = new LinkedHashMap<>();
        for (PolicyOrTag attachment : Governance.of(spec)) {
            if (!attachment.column().equals(column)) {
                continue;
            }
            String name = name(attachment.name(), spec.name().schema());
            switch (attachment.type()) {
                case MASKING_POLICY -> keys.put(GovernanceReader.MASKING_POLICY, name);
                case ROW_ACCESS_POLICY ->
                    keys.put(
                            GovernanceReader.ROW_ACCESS_POLICY,
                            new TreeMap<>(Map.of(
                                    GovernanceReader.NAME,
                                    name,
                                    GovernanceReader.ON,
                                    attachment.columns().stream()
                                            .map(Identifier::asWritten)
                                            .toList())));
                case TAG -> tags.put(name, attachment.value());
            }
        }
        if (!tags.isEmpty()) {
            keys.put(GovernanceReader.TAGS, tags);
        }
        return keys;
    }

    /** Leaves out the database and schema that the object shares, so that the name fits other environments. */
    private static String name(QualifiedName name, SchemaName home) {
        SchemaName schema = name.schema();
        int shared = schema.equals(home) ? 2 : schema.database().equals(home.database()) ? 1 : 0;
        return Stream.of(schema.database(), schema.schema(), name.name())
                .skip(shared)
                .map(Identifier::asWritten)
                .collect(Collectors.joining("."));
    }
}
