package dev.dagctl.emulator.session;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.engine.EngineSession;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The state of one login or one task run. Several of its statements may run at once. */
public final class UserSession {
    private static final int MAX_KEPT_RESULTS = 16;
    /** Starts from the current time, so that a process does not reuse the ids of the previous one. */
    private static final AtomicLong NEXT_ID = new AtomicLong(System.currentTimeMillis() * 1_000);

    /** The part of a session that USE changes. */
    public record Context(
            String role,
            boolean secondaryRoles,
            @Nullable String warehouse,
            @Nullable String database,
            @Nullable String schema) {
        public Context withRoles(String primary, boolean secondary) {
            return new Context(primary, secondary, warehouse, database, schema);
        }

        public Context withWarehouse(String name) {
            return new Context(role, secondaryRoles, name, database, schema);
        }

        public Context in(String newDatabase, @Nullable String newSchema) {
            return new Context(role, secondaryRoles, warehouse, newDatabase, newSchema);
        }
    }

    private final long id = NEXT_ID.getAndIncrement();
    private final ObjectCatalog catalog;
    private final QueryEngine engine;
    private final EngineSession engineSession;
    private final String user;
    private final @Nullable RunningTask task;
    private final Map<String, String> parameters = new ConcurrentHashMap<>();
    private final Map<String, SqlValue> variables = new ConcurrentHashMap<>();
    private final Map<ObjectKey, StoredTable> temporaryTables = new ConcurrentHashMap<>();
    private final Map<ObjectKey, TemporaryView> temporaryViews = new ConcurrentHashMap<>();
    private final Map<String, SqlResult> results = new LinkedHashMap<>();
    private final Map<String, SqlResult> nestedResults = new LinkedHashMap<>();
    private volatile Context context;
    private @Nullable String lastQueryId;
    private int running;
    private boolean closed;

    public UserSession(
            ObjectCatalog catalog, QueryEngine engine, String user, Context context, @Nullable RunningTask task) {
        this.catalog = catalog;
        this.engine = engine;
        this.engineSession = engine.openSession();
        this.user = user;
        this.context = context;
        this.task = task;
    }

    public long id() {
        return id;
    }

    public String user() {
        return user;
    }

    public Context context() {
        return context;
    }

    public void use(Context newContext) {
        context = newContext;
    }

    public Optional<RunningTask> task() {
        return Optional.ofNullable(task);
    }

    public EngineSession engine() {
        return engineSession;
    }

    /** The parameters set on the session itself. */
    public Map<String, String> parameters() {
        return parameters;
    }

    public Map<String, SqlValue> variables() {
        return variables;
    }

    public Map<ObjectKey, StoredTable> temporaryTables() {
        return temporaryTables;
    }

    /** The temporary views, each under the key that a table of its name would have. */
    public Map<ObjectKey, TemporaryView> temporaryViews() {
        return temporaryViews;
    }

    public ParameterDefinition.EffectiveValue effectiveValue(ParameterDefinition parameter) {
        String own = parameters.get(parameter.name());
        return own != null
                ? new ParameterDefinition.EffectiveValue(parameter, own, "SESSION")
                : parameter.effectiveOn(
                        catalog.find(ObjectKey.of(CatalogKind.USER, user))
                                .orElseGet(() -> catalog.get(ObjectKey.ACCOUNT)),
                        catalog);
    }

    public String parameter(String name) {
        return effectiveValue(ParameterDefinition.named(name)).value();
    }

    public boolean isSet(String flag) {
        return Boolean.parseBoolean(parameter(flag));
    }

    /** The privileges of the primary and secondary roles. */
    public RoleAccess access() {
        Context now = context;
        return now.secondaryRoles() ? RoleAccess.ofUser(catalog, user) : RoleAccess.ofRole(catalog, now.role());
    }

    /** Keeps a result for RESULT_SCAN. */
    public synchronized void keepResult(String queryId, SqlResult result) {
        keep(results, queryId, result);
    }

    /** Keeps the result of a statement inside a block or procedure, without displacing those of the client's statements. */
    public synchronized void keepNestedResult(SqlResult result) {
        keep(nestedResults, UUID.randomUUID().toString(), result);
    }

    private void keep(Map<String, SqlResult> kept, String queryId, SqlResult result) {
        lastQueryId = queryId;
        kept.put(queryId, result);
        if (kept.size() > MAX_KEPT_RESULTS) {
            kept.remove(kept.keySet().iterator().next());
        }
    }

    public synchronized Optional<SqlResult> result(String queryId) {
        return Optional.ofNullable(results.getOrDefault(queryId, nestedResults.get(queryId)));
    }

    public synchronized @Nullable String lastQueryId() {
        return lastQueryId;
    }

    /** Returns the action that puts the session back as it is now, without its temporary tables and views. */
    public Runnable saveState() {
        Context savedContext = context;
        Map<String, String> savedParameters = Map.copyOf(parameters);
        Map<String, SqlValue> savedVariables = Map.copyOf(variables);
        return () -> {
            context = savedContext;
            parameters.clear();
            parameters.putAll(savedParameters);
            variables.clear();
            variables.putAll(savedVariables);
            temporaryTables.clear();
            temporaryViews.clear();
        };
    }

    /** Logs out. Running statements continue until they finish. */
    public void close() {
        updateAndCloseIfIdle(0, true);
    }

    void statementStarted() {
        updateAndCloseIfIdle(1, false);
    }

    void statementEnded() {
        updateAndCloseIfIdle(-1, false);
    }

    private void updateAndCloseIfIdle(int started, boolean closing) {
        synchronized (this) {
            running += started;
            closed |= closing;
            if (!closed || running > 0) {
                return;
            }
            results.clear();
            nestedResults.clear();
        }
        engineSession.close();
        temporaryTables.values().forEach(engine::drop);
        temporaryTables.clear();
    }
}
