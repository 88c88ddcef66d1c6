package dev.dagctl.preview.scratch;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.scratch.ScratchSchemas;
import dev.dagctl.account.transport.ScopeGuard;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The scratch schemas of one preview, and the only session through which it writes. Each of production's schemas gets one
 * for each area that needs it, so that every copy keeps the simple name of its original.
 */
public final class ScratchSpace {
    public static final String PREFIX = "DAGCTL_PREVIEW_";
    private static final Duration MAX_AGE = Duration.ofDays(1);
    private static final int MAX_SUFFIX = 100;

    /** What a scratch schema holds. */
    public enum Area {
        /** What both sides read and neither writes. */
        INPUT,
        BASE,
        NEW
    }

    private final Identifier database;
    private final String project;
    private final String prefix = ScratchSchemas.uniqueName(PREFIX).name() + "_";
    private final Set<SchemaName> expired = ConcurrentHashMap.newKeySet();
    private final Transport transport;
    private final InterruptSignal interrupt;
    private final Consumer<String> progress;
    private final ScratchSchemas schemas;
    private final FutureGrantCheck exposure;
    private final Map<SchemaName, String> suffixes = new HashMap<>();
    private final OnceMap<SchemaName, SchemaName> created = new OnceMap<>();
    private final Set<SchemaName> usable = new ConcurrentSkipListSet<>();

    public ScratchSpace(
            Transport session,
            Identifier database,
            String project,
            Timer timer,
            InterruptSignal interrupt,
            Consumer<String> progress) {
        this.database = database;
        this.project = project;
        this.interrupt = interrupt;
        this.progress = progress;
        this.transport = new ScopeGuard(session, new ScratchWriteCheck(this::isWritable));
        this.schemas = new ScratchSchemas(transport, timer, progress);
        this.exposure = new FutureGrantCheck(transport, database);
    }

    private boolean isWritable(SchemaName schema) {
        return expired.contains(schema)
                || (schema.database().equals(database) && schema.schema().name().startsWith(prefix));
    }

    /** The session, which refuses any write outside the scratch schemas. */
    public Transport transport() {
        return transport;
    }

    /** Sends a statement, unless the user has asked to stop. */
    public QueryResult execute(Sql statement) {
        interrupt.throwIfRequested();
        return transport.execute(statement);
    }

    /** Checks the database, and drops what this project's previews left there over a day ago. */
    public void open(Instant now) {
        exposure.requireNoFutureGrants();
        schemas.cancelWorkOn(interrupt);
        for (Row row : SqlErrorException.unlessMissing(() -> execute(Sql.of(
                                "SHOW SCHEMAS LIKE %s IN DATABASE %s", Sql.literal(PREFIX + "%"), Sql.name(database)))
                        .rows())
                .orElse(List.of())) {
            if (row.text("name").startsWith(PREFIX)
                    && marker().equals(
                                    OwnershipMarker.split(row.text("comment")).marker())
                    && row.instant("created_on")
                            .filter(now.minus(MAX_AGE)::isAfter)
                            .isPresent()) {
                dropExpired(new SchemaName(database, new Identifier(row.text("name"))));
            }
        }
    }

    private void dropExpired(SchemaName schema) {
        expired.add(schema);
        try {
            execute(Sql.of("DROP %s", ScratchSchemas.object(schema)));
            progress.accept("Removed %s, which an earlier preview left".formatted(schema));
        } catch (SqlErrorException error) {
            // Another role may own it, or another preview may have just dropped it.
            progress.accept("Cannot remove %s: %s".formatted(schema, error.reason()));
        }
    }

    private OwnershipMarker marker() {
        return new OwnershipMarker(project, "");
    }

    /** Returns the name for a copy of this object, and creates its schema if need be. */
    public QualifiedName place(Area area, QualifiedName original) {
        SchemaName schema =
                new SchemaName(database, new Identifier(prefix + area.name() + "_" + suffix(original.schema())));
        return created.get(schema, () -> create(schema)).object(original.name());
    }

    private synchronized String suffix(SchemaName original) {
        if (!suffixes.containsKey(original)) {
            String name = original.schema().name().toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
            String suffix = name.substring(0, Math.min(name.length(), MAX_SUFFIX));
            while (suffixes.containsValue(suffix)) {
                suffix += "_" + suffixes.size();
            }
            suffixes.put(original, suffix);
        }
        return Objects.requireNonNull(suffixes.get(original));
    }

    private SchemaName create(SchemaName schema) {
        interrupt.throwIfRequested();
        try {
            schemas.create(
                    Sql.of("TRANSIENT"),
                    ScratchSchemas.object(schema),
                    Sql.of(
                            "WITH MANAGED ACCESS COMMENT = %s",
                            Sql.literal(marker().appendTo("Scratch copies for a preview"))));
            exposure.requireNoGrantsIn(schema);
        } catch (SqlErrorException error) {
            interrupt.throwIfRequested();
            throw new DagctlException(
                    "cannot create a scratch schema in %s: %s".formatted(database, error.reason()),
                    "grant the role CREATE SCHEMA on that database, or pass --scratch with another",
                    error);
        }
        usable.add(schema);
        return schema;
    }

    public List<SchemaName> schemas() {
        return List.copyOf(usable);
    }

    /** Drops the schemas, and returns the statements that failed. */
    public List<Sql> drop() {
        return schemas.dropAll();
    }

    /** Returns a message of the account's with production's schemas in place of the scratch schemas. */
    public synchronized String withOriginalNames(String message) {
        String text = message;
        for (Map.Entry<SchemaName, String> entry : suffixes.entrySet()) {
            text = text.replaceAll(
                    "(%s\\.)?%s(INPUT|BASE|NEW)_%s\\b"
                            .formatted(Pattern.quote(database.toString()), prefix, entry.getValue()),
                    Matcher.quoteReplacement(entry.getKey().toString()));
        }
        return text;
    }
}
