package dev.dagctl.account.state;

import static dev.dagctl.common.SortedCollections.mapValues;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.state.AlteredTable;
import dev.dagctl.model.state.CrossSchemaTables;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ReformattedValue;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link JournalHead}, in the comment of the journal table.
 *
 * @param schema the schema that it was written for, which reveals a copy in a clone; absent in format 1
 * @param granted absent in format 1, which did not track grants
 */
record StoredHead(
        @JsonProperty("format") int format,

        @JsonProperty("schema") @OptionalJsonProperty @Nullable
        SchemaName schema,

        @JsonProperty("last") int last,
        @JsonProperty("deployed") SortedMap<ObjectId, String> deployed,
        @JsonProperty("reasons") SortedMap<String, String> reasons,
        @JsonProperty("seals") SortedSet<String> parameterCache,
        @JsonProperty("altered") SortedMap<ObjectId, StoredAlteredTable> altered,

        @JsonProperty("granted") @OptionalJsonProperty @Nullable
        SortedMap<ObjectId, List<StoredGrant>> granted,

        @JsonProperty("respellings") SortedMap<ObjectId, List<StoredReformatting>> reformatted,

        @JsonProperty("tablesElsewhere") @OptionalJsonProperty @Nullable
        SortedMap<SchemaName, SortedSet<ObjectId>> tablesElsewhere,

        @JsonProperty("open") @OptionalJsonProperty @Nullable
        StoredOpenRelease open) {
    static StoredHead of(SchemaName schema, JournalHead head) {
        return new StoredHead(
                StoredJson.FORMAT,
                schema,
                head.lastRelease(),
                head.deployed(),
                head.suspensionReasons(),
                head.parameterCache(),
                mapValues(head.altered(), StoredAlteredTable::of),
                head.granted().map(grants -> mapValues(grants, StoredGrant::of)).orElse(null),
                mapValues(
                        head.reformattedValues(),
                        values -> values.stream().map(StoredReformatting::of).toList()),
                head.crossSchemaTables().isUnused()
                        ? null
                        : head.crossSchemaTables().bySchema(),
                head.open().map(StoredOpenRelease::of).orElse(null));
    }

    JournalHead toModel() {
        return new JournalHead(
                last,
                deployed,
                reasons,
                parameterCache,
                mapValues(altered, StoredAlteredTable::toModel),
                Optional.ofNullable(granted).map(grants -> mapValues(grants, StoredGrant::toModel)),
                mapValues(
                        reformatted,
                        values -> SortedCollections.set(values.stream().map(StoredReformatting::toModel))),
                tablesElsewhere == null ? CrossSchemaTables.NONE : new CrossSchemaTables(tablesElsewhere),
                Optional.ofNullable(open).map(StoredOpenRelease::toModel));
    }

    /** The stored form of an {@link AlteredTable}. */
    record StoredAlteredTable(
            @JsonProperty("release") int release,
            @JsonProperty("at") Instant at,
            @JsonProperty("newColumns") boolean hasNewColumns,

            @JsonProperty("oldRows") @OptionalJsonProperty @Nullable
            Instant oldRows) {
        static StoredAlteredTable of(AlteredTable table) {
            return new StoredAlteredTable(
                    table.release(),
                    table.at(),
                    table.hasNewColumns(),
                    table.staleDataTimestamp().orElse(null));
        }

        AlteredTable toModel() {
            return new AlteredTable(release, at, Optional.ofNullable(oldRows), hasNewColumns);
        }
    }

    /** The stored form of a {@link ReformattedValue}. */
    record StoredReformatting(
            @JsonProperty("key") String key,
            @JsonProperty("sent") String sent,
            @JsonProperty("shown") String reported) {
        static StoredReformatting of(ReformattedValue value) {
            return new StoredReformatting(value.key(), value.sent(), value.reported());
        }

        ReformattedValue toModel() {
            return new ReformattedValue(key, sent, reported);
        }
    }
}
