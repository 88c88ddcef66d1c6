package dev.dagctl.emulator.statements.stream;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.StreamOffset;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.ShowColumns;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.core.TimeTravelRules;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.ddl.PropertyParser;
import dev.dagctl.emulator.statements.stage.StageProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Creates, lists and reads streams. Unless a comment says otherwise, rules and error texts come from the documentation
 * or from third-party recordings.
 */
public final class StreamStatements {
    private static final String SOURCE_NAME = "SOURCE NAME";

    private StreamStatements() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        Map<String, String> properties = creation.properties();
        if (!creation.isOrAlter() && cursor.accept("CLONE")) {
            return cloneStream(request, creation);
        }
        if (!PropertySetting.isNext(cursor)) {
            creation.readOptions();
        }
        cursor.expect("ON");
        Optional<String> subtype = request.parseSubtype(false).filter(StoredProperties.READ_ONLY_TABLE_TYPES::contains);
        CatalogKind kind = request.parseKind(false)
                .filter(
                        Set.of(CatalogKind.TABLE, CatalogKind.VIEW, CatalogKind.DYNAMIC_TABLE, CatalogKind.STAGE)
                                ::contains)
                .orElseThrow(cursor::unexpected);
        ObjectKey key = request.parseKey(kind);
        Optional<String> at = parseAt(cursor);
        PropertyParser.read(cursor, CatalogKind.STREAM, properties);
        cursor.expectEnd();
        properties
                .entrySet()
                .removeIf(option ->
                        !option.getKey().equals("COMMENT") && option.getValue().equals("false"));
        return creation.skipIfExists().orElseGet(() -> {
            CatalogEntry source = request.access()
                    .require(request.findTarget(key, false).orElseThrow(), "SELECT", "READ", PrivilegeGrant.USAGE);
            validate(source, subtype.orElse(""), properties, at.isPresent());
            properties.put(SOURCE_NAME, key.toString());
            return creation.objectToAlter()
                    .map(old -> alter(creation, old, source))
                    .orElseGet(() -> createStream(request, creation, source, at));
        });
    }

    public static ResolvedRelation read(QueryContext context, CatalogEntry entry) {
        ObjectCatalog catalog = context.request().catalog();
        stalenessError(catalog, entry).ifPresent(error -> {
            throw error;
        });
        CatalogEntry source = source(catalog, entry).orElseThrow(SqlErrors::cannotBePerformed);
        context.scope().access().require(source, "SELECT", "READ", PrivilegeGrant.USAGE);

        return ChangeTracking.changesSince(
                context,
                entry.stream().offset(),
                () -> catalog.findById(entry.id())
                        .filter(now -> now.stream().initialRowsPending())
                        .isPresent(),
                () -> markConsumed(catalog, entry));
    }

    /** Runs SYSTEM$STREAM_HAS_DATA, which needs no warehouse. Finding a stream empty keeps it from going stale. */
    public static boolean hasData(QueryContext caller, QualifiedName name) {
        StatementRequest request = caller.request();
        NameScope scope = caller.scope();
        CatalogEntry entry = scope.access().require(scope.access().get(scope.key(CatalogKind.STREAM, name)), "SELECT");
        QueryContext context = new QueryContext(request, scope, Purpose.DEFINE);
        ResolvedRelation rows = read(context, entry);
        if (!caller.isExecuting()) {
            return false;
        }
        boolean found = rows instanceof ResolvedRelation.StreamChanges delta
                && request.onEngine(engine -> engine.hasRows(delta, name, context));
        if (!found) {
            markConsumed(request.catalog(), entry);
        }
        return found;
    }

    public static ResultBuilder<CatalogEntry> listing(StatementRequest request) {
        ObjectCatalog catalog = request.catalog();
        Function<String, String> named = id -> catalog.findById(id)
                .filter(request.access()::canSee)
                .map(table -> table.key().toString())
                .orElse("No privilege or table dropped");
        return ShowColumns.schemaObject()
                .text("owner", CatalogEntry::owner)
                .text("comment", CatalogEntry::comment)
                .text("table_name", entry -> named.apply(entry.stream().offset().sourceId()))
                .text("source_type", entry -> entry.stream().sourceType())
                .text(
                        "base_tables",
                        entry -> entry.stream().offset().snapshots().keySet().stream()
                                .map(named)
                                .sorted()
                                .collect(Collectors.joining(", ")))
                .constant("DELTA", "type")
                .text("stale", entry -> stalenessError(catalog, entry).isPresent())
                .text("mode", entry -> mode(entry.properties()))
                .time("stale_after", entry -> staleAfter(catalog, entry))
                .constant("N/A", "invalid_reason")
                .constant("ROLE", "owner_role_type");
    }

    /** Returns what follows the name in GET_DDL. */
    public static String ddl(ObjectCatalog catalog, CatalogEntry entry) {
        String mode = mode(entry.properties());
        return (" on " + entry.stream().sourceType() + " ").toLowerCase(Locale.ROOT)
                + source(catalog, entry).map(source -> source.key().toString()).orElse(entry.property(SOURCE_NAME, ""))
                + (mode.equals("DEFAULT") ? "" : " " + mode.toLowerCase(Locale.ROOT) + " = true");
    }

    private static Optional<CatalogEntry> source(ObjectCatalog catalog, CatalogEntry entry) {
        return catalog.findById(entry.stream().offset().sourceId());
    }

    private static String mode(Map<String, String> properties) {
        return Stream.of("APPEND_ONLY", "INSERT_ONLY")
                .filter(properties::containsKey)
                .findFirst()
                .orElse("DEFAULT");
    }

    /** Parses AT, if it is there, and returns the stream that it names. */
    private static Optional<String> parseAt(SqlCursor cursor) {
        if (!cursor.accept("AT", "(") && !cursor.accept("BEFORE", "(")) {
            return Optional.empty();
        }
        if (!cursor.accept("STREAM", "=>")) {
            throw SqlError.unsupported("time travel");
        }
        String name = cursor.string();
        cursor.expect(")");
        return Optional.of(name);
    }

    /** The error texts are assumptions. AT is accepted only where the documentation lists it. */
    private static void validate(CatalogEntry source, String subtype, Map<String, String> properties, boolean hasAt) {
        CatalogKind kind = source.key().kind();
        String actual = source.property(StoredProperties.SUBTYPE, "").replace("ICEBERG", "");
        if (!actual.equals(subtype)) {
            throw SqlErrors.wrongKind(
                    (actual + " TABLE").strip().replace(' ', '_'),
                    (subtype + " TABLE").strip().replace(' ', '_'));
        }
        if (subtype.equals("EXTERNAL")
                ? !properties.containsKey("INSERT_ONLY")
                : properties.containsKey("INSERT_ONLY")
                        && !"ICEBERG".equals(source.property(StoredProperties.SUBTYPE))) {
            throw SqlErrors.compilationError(
                    "Streams on external tables must have INSERT_ONLY set to true, and other streams cannot.");
        }
        if (hasAt && (kind == CatalogKind.STAGE || kind == CatalogKind.DYNAMIC_TABLE || subtype.equals("EVENT"))) {
            throw SqlErrors.compilationError("AT and BEFORE are not supported for a stream on %s.", source.key());
        }
        if (kind == CatalogKind.STAGE
                && (!StageProperties.hasDirectory(source)
                        || properties.containsKey("APPEND_ONLY")
                        || properties.containsKey("SHOW_INITIAL_ROWS"))) {
            throw SqlErrors.compilationError(
                    "A stream on stage %s needs its directory table enabled, and takes no options but a comment.",
                    source.key());
        }
    }

    /** Parses what follows CLONE. The clone starts at the same offset, and advances independently. */
    private static SqlResult cloneStream(StatementRequest request, ObjectCreation creation) {
        CatalogEntry source = request.access()
                .require(request.findTarget(request.parseKey(CatalogKind.STREAM), false)
                        .orElseThrow());
        creation.readOptions();
        request.cursor().expectEnd();
        source.properties().forEach(creation.properties()::putIfAbsent);
        creation.cloneOf(source);
        ObjectDetail.Stream stream = source.stream();
        return creation.skipIfExists()
                .orElseGet(() -> creation.install(new ObjectDetail.Stream(
                        ChangeTracking.copy(request, stream.offset()),
                        stream.sourceType(),
                        stream.initialRowsPending(),
                        stream.lastFreshAt())));
    }

    private static SqlResult alter(ObjectCreation creation, CatalogEntry old, CatalogEntry source) {
        if (!old.stream().offset().sourceId().equals(source.id())
                || !mode(old.properties()).equals(mode(creation.properties()))
                || old.hasProperty("SHOW_INITIAL_ROWS") != creation.properties().containsKey("SHOW_INITIAL_ROWS")) {
            throw SqlErrors.compilationError(
                    "CREATE OR ALTER cannot change the source or the mode of stream %s.", old.key());
        }
        return creation.alter(CatalogEntry::stream);
    }

    private static SqlResult createStream(
            StatementRequest request, ObjectCreation creation, CatalogEntry source, Optional<String> at) {
        ObjectCatalog catalog = request.catalog();
        Optional<CatalogEntry> atStream = at.map(name -> request.access()
                .find(request.scope().key(CatalogKind.STREAM, QualifiedName.parse(name)))
                .orElseThrow(() -> SqlErrors.compilationError("Stream '%s' not found.", name)));
        StreamOffset offset = ChangeTracking.initialOffset(
                request, source, !mode(creation.properties()).equals("DEFAULT"));
        Map<StoredTable, StoredTable> copies = new LinkedHashMap<>();
        offset.snapshots().forEach((id, copy) -> {
            CatalogEntry table = catalog.findById(id).orElseThrow(SqlErrors::cannotBePerformed);
            Optional<StoredTable> rows = atStream.isEmpty()
                    ? table.storedTable()
                    : atStream.filter(stream -> catalog.now().isBefore(staleAfter(catalog, stream)))
                            .map(stream -> stream.stream().offset().snapshots().get(id));
            copies.put(rows.orElseThrow(() -> TimeTravelRules.notAvailable(table)), copy);
        });
        String subtype = source.property(StoredProperties.SUBTYPE, "");
        String type = switch (source.key().kind()) {
            case DYNAMIC_TABLE -> "Dynamic Table";
            case TABLE -> subtype.equals("EXTERNAL") ? "External Table" : "Table";
            default -> source.key().kind().label();
        };
        Instant freshOn = atStream.map(stream -> stream.stream().lastFreshAt()).orElse(catalog.now());
        return request.reshape(
                copies,
                () -> creation.install(new ObjectDetail.Stream(
                        offset, type, creation.properties().containsKey("SHOW_INITIAL_ROWS"), freshOn)));
    }

    /** Restarts the staleness period of a stream that has just been consumed, or is empty. */
    private static void markConsumed(ObjectCatalog catalog, CatalogEntry entry) {
        catalog.atomically(() -> catalog.findById(entry.id())
                .ifPresent(now -> catalog.put(now.withDetail(new ObjectDetail.Stream(
                        now.stream().offset(), now.stream().sourceType(), false, catalog.now())))));
    }

    private static Instant staleAfter(ObjectCatalog catalog, CatalogEntry entry) {
        Function<CatalogEntry, Long> days = table -> Math.max(
                ParameterDefinition.named("DATA_RETENTION_TIME_IN_DAYS").numberOn(table, catalog),
                ParameterDefinition.named("MAX_DATA_EXTENSION_TIME_IN_DAYS").numberOn(table, catalog));
        return entry.stream()
                .lastFreshAt()
                .plus(Duration.ofDays(entry.stream().offset().snapshots().keySet().stream()
                        .flatMap(id -> catalog.findById(id).stream())
                        .map(days)
                        .min(Long::compare)
                        .orElseGet(() -> days.apply(entry))));
    }

    /**
     * Returns the error for reading the stream, if it is stale. The error for a stream that is only too old is an
     * assumption.
     */
    private static Optional<SqlError> stalenessError(ObjectCatalog catalog, CatalogEntry entry) {
        return ChangeTracking.invalidReason(catalog, entry.stream().offset())
                .map(cause -> new SqlError(
                        91901,
                        "01000",
                        "Base table '%s' %s, cannot read from stream '%s'."
                                .formatted(entry.property(SOURCE_NAME), cause, entry.name())))
                .or(() -> catalog.now().isAfter(staleAfter(catalog, entry))
                        ? Optional.of(
                                SqlErrors.withUnknownCode("Stream %s is stale and must be recreated.", entry.key()))
                        : Optional.empty());
    }
}
