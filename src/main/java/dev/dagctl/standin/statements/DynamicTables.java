package dev.dagctl.standin.statements;

import dev.dagctl.standin.catalog.Detail;
import dev.dagctl.standin.catalog.Entry;
import dev.dagctl.standin.catalog.Errors;
import dev.dagctl.standin.catalog.Key;
import dev.dagctl.standin.catalog.Kind;
import dev.dagctl.standin.engine.StoredTable;
import dev.dagctl.standin.engine.TableColumn;
import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.parsing.Token;
import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.result.StatementType;
import dev.dagctl.standin.statements.QueryContext.Purpose;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** CREATE and ALTER DYNAMIC TABLE. */
final class DynamicTables {
    static final String SUSPENDED_ON = "SUSPENDED ON";
    static final String COLUMN_LIST = "COLUMN LIST";

    private DynamicTables() {}

    static Result create(Request request, Creation creation) {
        Cursor cursor = request.cursor();
        creation.readOptions();
        Token parenthesis = cursor.peek();
        List<Declared> declared = Declared.list(cursor);
        if (!declared.isEmpty()) {
            creation.properties().put(COLUMN_LIST, " " + cursor.textFrom(parenthesis));
        }
        creation.readOptions();
        if (!cursor.accept("AS")) {
            throw request.unsupported();
        }
        Token first = cursor.peek();
        String written = request.restAsWritten();
        String query = cursor.textFrom(first);
        return request.account()
                .refresher()
                .exclusively(
                        request,
                        creation.key(),
                        () -> creation.moot().orElseGet(() -> define(request, creation, declared, query, written)));
    }

    static void alter(Request request, Entry entry) {
        Cursor cursor = request.cursor();
        if (cursor.accept("SUSPEND") || cursor.accept("RESUME")) {
            boolean suspend = cursor.previous().is("SUSPEND");
            cursor.expectEnd();
            request.access().require(entry, "OPERATE");
            request.catalog()
                    .put(
                            suspend
                                    ? entry.setting(Map.of(
                                            SUSPENDED_ON,
                                            request.catalog().now().toString()))
                                    : entry.unsetting(List.of(SUSPENDED_ON)));
            return;
        }
        request.access().require(entry);
        Entry changed;
        if (cursor.accept("SET")) {
            Map<String, String> values = Settings.toSet(cursor, Kind.DYNAMIC_TABLE);
            // Documented: switching the scheduler off clears the lag.
            boolean off = "DISABLE".equals(values.get("SCHEDULER"));
            changed = entry.unsetting(off ? List.of("TARGET_LAG") : List.of()).setting(values);
        } else {
            changed = Alter.withProperties(request, entry);
        }
        for (String fixed : List.of("REFRESH_MODE", "INITIALIZE")) {
            if (!Objects.equals(entry.property(fixed), changed.property(fixed))) {
                throw Errors.invalidProperty(fixed, Kind.DYNAMIC_TABLE.name());
            }
        }
        DynamicTableRules.checkProperties(changed.properties(), request.access());
        request.catalog().put(changed);
    }

    /** The result's columns were recorded by others. */
    static Result refresh(Request request, Key first, boolean ifExists) {
        Cursor cursor = request.cursor();
        Set<Key> keys = new LinkedHashSet<>(List.of(first));
        while (cursor.accept(",")) {
            Key key = request.key(Kind.DYNAMIC_TABLE);
            if (!keys.add(key)) {
                throw SqlError.compilation(2008, "42710", "Duplicate Dynamic Table: " + key);
            }
        }
        cursor.expect("REFRESH");
        cursor.accept("COPY", "SESSION");
        cursor.expectEnd();
        if (request.session().engine().inTransaction()) {
            throw SqlError.compilation(2743, "25000", "A dynamic table cannot be refreshed inside a transaction.");
        }
        List<Entry> tables = keys.stream()
                .flatMap(key -> request.target(key, ifExists).stream())
                .toList();
        tables.forEach(table -> Refresher.requireOperate(request.access(), table, 2756));
        Map<Key, Refresh> done = new HashMap<>();
        Instant asOf = request.catalog().now();
        tables.forEach(table -> request.account().refresher().refresh(request, table.key(), asOf, done));
        Result result = new Listing<Refresh>()
                .text("dt_name", Refresh::table)
                .text(
                        "statistics",
                        refresh -> "{\"insertedRows\":%s,\"copiedRows\":0,\"deletedRows\":%s}"
                                .formatted(refresh.inserted(), refresh.deleted()))
                .number("refreshed_dt_count", refresh -> done.size())
                .time("data_timestamp", Refresh::dataTimestamp)
                .of(keys.stream().map(done::get).filter(Objects::nonNull).toList());
        return tables.isEmpty() ? Request.done() : new Result(StatementType.DDL, result.columns(), result.rows());
    }

    private static Result define(
            Request request, Creation creation, List<Declared> declared, String query, String written) {
        Key key = creation.key();
        Map<String, String> properties = creation.properties();
        Optional<Entry> altered = creation.existing().filter(found -> creation.alters());
        String owner = altered.map(Entry::owner).orElseGet(creation::owner);
        DynamicTableRules.checkProperties(properties, request.access());
        QueryContext context = new QueryContext(request, Scope.of(request.catalog(), key, owner), Purpose.DEFINE);
        List<TableColumn> columns = Declared.apply(request, declared, query, context);
        DynamicTableRules.checkSources(key, properties, context.sources());

        String mode = properties.getOrDefault("REFRESH_MODE", "AUTO");
        Optional<String> obstacle = mode.equals("FULL") ? Optional.empty() : DynamicTableRules.obstacle(query);
        if (obstacle.isPresent() && !mode.equals("AUTO")) {
            throw SqlError.compilation(2711, "0A000", obstacle.get());
        }
        if (mode.equals("AUTO")) {
            mode = obstacle.isPresent()
                    ? "FULL"
                    : altered.map(old -> old.dynamicTable().refreshMode()).orElse("ADAPTIVE");
        }
        StoredTable empty = request.freeUnlessKept(StoredTable.empty(columns));
        Detail.DynamicTable table =
                new Detail.DynamicTable(empty, query, written, mode, obstacle.orElse(null), null, 0);
        if (altered.isPresent()) {
            return alterInPlace(request, altered.get(), properties, table);
        }
        if (!"ON_SCHEDULE".equals(properties.get("INITIALIZE"))) {
            Entry unborn = Entry.created(key, owner, "", request.catalog().now())
                    .withProperties(properties)
                    .with(table);
            table = request.account().refresher().initialize(request, unborn);
        }
        return creation.install(table);
    }

    /** Documented: what is left out is reset, the rows stay, and new columns are NULL until the next refresh. */
    private static Result alterInPlace(
            Request request, Entry old, Map<String, String> properties, Detail.DynamicTable wanted) {
        List<TableColumn> columns = wanted.stored().columns();
        DynamicTableRules.checkAlteration(old, properties, columns);
        Detail.DynamicTable was = old.dynamicTable();
        StoredTable stored = columns.equals(old.columns())
                ? was.stored()
                : request.onEngine(engine -> engine.reshape(was.stored(), columns, request.context(Purpose.REFRESH)));
        request.freeUnlessKept(was.stored());
        request.freeUnlessKept(stored);
        Map<String, String> kept = new HashMap<>(properties);
        Optional.ofNullable(old.property(SUSPENDED_ON)).ifPresent(time -> kept.put(SUSPENDED_ON, time));
        request.catalog()
                .change(() -> request.catalog()
                        .put(request.catalog()
                                .get(old.key())
                                .withProperties(kept)
                                .with(wanted.holding(stored, was.dataTimestamp(), was.rows()))));
        return Request.done();
    }
}
