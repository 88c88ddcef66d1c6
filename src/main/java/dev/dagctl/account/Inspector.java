package dev.dagctl.account;

import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Found;
import dev.dagctl.model.Grant;
import dev.dagctl.model.JournalHead;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Row;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.SchemaName;
import dev.dagctl.sql.Sql;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads objects out of an account, with SHOW alone, so that it wakes no warehouse. */
public final class Inspector {
    /** Snowflake refuses to list more at once. */
    private static final int PAGE_ROWS = 10_000;

    private final Transport transport;

    public Inspector(Transport transport) {
        this.transport = transport;
    }

    /** Everything that dagctl could manage in the schemas, without parameters and grants. */
    public Snapshot snapshot(String project, Collection<SchemaName> schemas) {
        SortedMap<SchemaName, Ledger> ledgers = new TreeMap<>();
        Parallel.map(schemas, schema -> unlessMissing(() -> Map.entry(schema, Ledger.read(transport, project, schema))))
                .forEach(read -> read.ifPresent(ledger -> ledgers.put(ledger.getKey(), ledger.getValue())));
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        ledgers.forEach((schema, ledger) -> ledger.head().ifPresent(head -> heads.put(schema, head)));
        return new Snapshot(
                list(ledgers.keySet().stream()
                        .flatMap(schema -> Kinds.ALL.stream().map(kind -> new Listing(kind, schema)))),
                Sorted.set(schemas.stream().filter(schema -> !ledgers.containsKey(schema))),
                heads,
                ledgers.values().stream()
                        .flatMap(ledger -> ledger.pauseNotes().stream())
                        .toList());
    }

    /** These objects, where they exist, and all others of their kinds in their schemas. */
    public SortedMap<ObjectId, Found> listAround(Collection<ObjectId> objects) {
        return list(
                objects.stream().map(id -> new Listing(Kinds.of(id), id.name().schema())));
    }

    private record Listing(Kind kind, SchemaName schema) {}

    private SortedMap<ObjectId, Found> list(Stream<Listing> listings) {
        return Sorted.index(
                Parallel.map(listings.distinct().toList(), listing -> list(listing.kind(), listing.schema())).stream()
                        .flatMap(List::stream),
                Found::id);
    }

    /** Without their parameters and grants. */
    public List<Found> list(Kind kind, SchemaName schema) {
        return show(kind.plural(), schema).stream().map(kind::read).toList();
    }

    /** One object with its parameters. LIKE would also match look-alikes, so the name is compared here. */
    public Optional<Found> find(ObjectId id) {
        return list(Kinds.of(id), id.name().schema()).stream()
                .filter(found -> found.id().equals(id))
                .findAny()
                .map(this::withParameters);
    }

    /** Every row of a listing, however many pages it has. */
    public Collection<Row> show(Sql plural, SchemaName schema) {
        // Whether a page repeats the row that it starts from is not settled, so rows are kept by name.
        Map<String, Row> rows = new LinkedHashMap<>();
        Sql from = Sql.NOTHING;
        while (true) {
            List<Row> page = transport
                    .execute(Sql.of(
                            "SHOW %s IN SCHEMA %s LIMIT %s%s", plural, Sql.name(schema), Sql.number(PAGE_ROWS), from))
                    .rows();
            int known = rows.size();
            page.forEach(row -> rows.put(row.text("name"), row));
            if (page.size() < PAGE_ROWS) {
                return rows.values();
            }
            if (rows.size() == known) {
                throw new Failure(
                        "the account does not list %s in %s beyond the first %s".formatted(plural, schema, known));
            }
            from = Sql.of(" FROM %s", Sql.literal(page.get(page.size() - 1).text("name")));
        }
    }

    /** Adds the parameters that were set on the object itself. What it inherits is not part of its definition. */
    public Found withParameters(Found found) {
        Kind kind = Kinds.of(found.id());
        Sql show = Sql.of(
                "SHOW PARAMETERS IN %s %s",
                Sql.keywords(kind.parameterLevel()), Sql.name(found.id().name()));
        return detail(found, show, rows -> {
            Map<String, Value> values = new TreeMap<>();
            for (Row row : rows) {
                if (row.text("level").toUpperCase(Locale.ROOT).endsWith(kind.parameterLevel())) {
                    kind.parameter(row.text("key"))
                            .ifPresent(property -> property.form()
                                    .fromShow(row.text("value"))
                                    .ifPresent(value -> values.put(property.key(), value)));
                }
            }
            return found.resource().withProperties(values);
        });
    }

    /** Adds what was granted on the object itself, ownership aside. */
    public Found withGrants(Found found) {
        return detail(
                found,
                Sql.of("SHOW GRANTS ON %s", found.id().sql()),
                rows -> found.resource()
                        .withGrants(rows.stream()
                                .filter(row -> !row.text("privilege").equals("OWNERSHIP")
                                        && !row.text("is_inherited").equalsIgnoreCase("true"))
                                .map(Inspector::grant)
                                .toList()));
    }

    private static Grant grant(Row row) {
        String type = row.text("granted_to").replace('_', ' ');
        String grantee = row.text("grantee_name");
        List<Identifier> name;
        if (type.equals("DATABASE ROLE") || type.equals("APPLICATION ROLE") || grantee.startsWith("\"")) {
            name = Identifier.parsePath(grantee);
        } else {
            name = List.of(new Identifier(grantee));
        }
        if (type.equals("DATABASE ROLE") && name.size() == 1) {
            // A database role holds privileges only in its own database, so the listing may leave that out.
            name = List.of(Identifier.parsePath(row.text("name")).get(0), name.get(0));
        }
        return new Grant(
                row.text("privilege"), type, name, row.text("grant_option").equalsIgnoreCase("true"));
    }

    /** An object whose details are refused is unreadable, never one without parameters or grants. */
    private Found detail(Found found, Sql show, Function<List<Row>, Resource> read) {
        try {
            return found.with(read.apply(transport.execute(show).rows()));
        } catch (Refused refused) {
            if (!refused.isAboutAccess()) {
                throw refused;
            }
            return new Found(found.resource(), found.owner(), false, found.state());
        }
    }

    /** Empty if what the read names does not exist, or the role may not see it. */
    public static <T> Optional<T> unlessMissing(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (Refused refused) {
            if (!refused.isAboutAccess()) {
                throw refused;
            }
            return Optional.empty();
        }
    }
}
