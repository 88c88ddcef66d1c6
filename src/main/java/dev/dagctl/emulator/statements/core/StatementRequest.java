package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.EngineSession;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.SqlTokenizer;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.scripting.ScriptSession;
import dev.dagctl.emulator.scripting.VariableLookup;
import dev.dagctl.emulator.session.QueryExecution;
import dev.dagctl.emulator.session.UserSession;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One statement that is being run: its tokens, its session, and access to the account. */
public final class StatementRequest implements ScriptSession {
    private static final int MAX_NESTING = 20;
    private static final int MAX_QUOTED_TOKENS = 12;

    private static final List<String> SUBTYPES = List.of(
            "EXTERNAL TABLE",
            "EVENT TABLE",
            "ICEBERG TABLE",
            "API INTEGRATION",
            "NOTIFICATION INTEGRATION",
            "STORAGE INTEGRATION",
            "EXTERNAL ACCESS INTEGRATION");

    /**
     * The procedure call that a statement runs in.
     *
     * @param owner the role and schema that replace the session's under owner's rights
     * @param inCallersTransaction whether a transaction was open at the call; the procedure may not end that
     *     transaction
     */
    public record ProcedureCall(UserSession.@Nullable Context owner, boolean inCallersTransaction) {
        static final ProcedureCall NONE = new ProcedureCall(null, false);
    }

    private final AccountState account;
    private final QueryExecution execution;
    private final String originalSql;
    private final SqlCursor cursor;
    private final VariableLookup variables;
    private final NameScope scope;
    private final int depth;
    private final ProcedureCall call;
    private final List<StoredTable> tablesToFree = new ArrayList<>();

    public StatementRequest(AccountState account, QueryExecution execution, String sql, VariableLookup variables) {
        this(account, execution, sql, variables, 0, ProcedureCall.NONE);
    }

    private StatementRequest(
            AccountState account,
            QueryExecution execution,
            String sql,
            VariableLookup variables,
            int depth,
            ProcedureCall call) {
        if (depth > MAX_NESTING) {
            throw SqlErrors.withUnknownCode("Statements are nested more than %d deep.", MAX_NESTING);
        }
        UserSession session = execution.session();
        this.account = account;
        this.execution = execution;
        this.originalSql = sql;
        this.cursor = new SqlCursor(foldQuotedNames(sql, session));
        this.variables = variables;
        UserSession.Context owner = call.owner();
        this.scope = owner == null
                ? new NameScope(session.context().database(), session.context().schema(), session.access())
                : new NameScope(owner.database(), owner.schema(), RoleAccess.ofRole(account.catalog(), owner.role()));
        this.call = call;
        this.depth = depth;
    }

    public static SqlResult success() {
        return status("Statement executed successfully.");
    }

    public static SqlResult status(String message) {
        return SqlResult.status(StatementType.DDL, message);
    }

    public AccountState account() {
        return account;
    }

    public ObjectCatalog catalog() {
        return account.catalog();
    }

    public QueryExecution execution() {
        return execution;
    }

    public UserSession session() {
        return execution.session();
    }

    public SqlCursor cursor() {
        return cursor;
    }

    public VariableLookup variables() {
        return variables;
    }

    public NameScope scope() {
        return scope;
    }

    public RoleAccess access() {
        return scope.access();
    }

    /** The primary role, which owns what is created. */
    public String role() {
        return Objects.requireNonNullElse(call.owner(), session().context()).role();
    }

    public ProcedureCall call() {
        return call;
    }

    /** Returns a nested request for a procedure's body. */
    public StatementRequest nestedCall(String body, ProcedureCall inner) {
        return new StatementRequest(account, execution, body, VariableLookup.NONE, depth + 1, inner);
    }

    /** Throws inside a procedure with owner's rights. Documented; the error text is an assumption. */
    public void requireCallersRights() {
        if (call.owner() != null) {
            throw SqlErrors.withUnknownCode(
                    "Stored procedure execution error: Unsupported statement type '%s' under owner's rights.",
                    new SqlCursor(originalSql).peek().value());
        }
    }

    /** Documented: without AUTOCOMMIT, DML starts a transaction. */
    public void beginImplicitTransaction() {
        if (!session().isSet("AUTOCOMMIT")) {
            if (session().task().isPresent()) {
                // Documented; the error text is an assumption.
                throw SqlErrors.withUnknownCode("AUTOCOMMIT is FALSE, so a task must set it to TRUE to run DML.");
            }
            session().engine().begin();
        }
    }

    /** Documented: DDL commits the open transaction, and a procedure may not end that of its caller. */
    public void endTransaction(boolean commit) {
        if (call.inCallersTransaction()) {
            throw SqlErrors.withUnknownCode(
                    "Modifying a transaction that has started at a different scope is not allowed.");
        }
        if (commit) {
            session().engine().commit();
        } else {
            session().engine().rollback();
        }
    }

    /** Parses a name, which may also be {@code IDENTIFIER(:variable)}. */
    public QualifiedName parseName() {
        if (cursor.peek(2).kind() == SqlToken.Kind.STRING || !cursor.at("IDENTIFIER", "(")) {
            return cursor.qualifiedName();
        }
        cursor.next();
        return QualifiedName.parse(
                String.valueOf(evaluate(cursor.parenthesized(), variables).content()));
    }

    /** Parses the name of an object, including the argument types of a routine. */
    public ObjectKey parseKey(CatalogKind kind) {
        return scope.key(kind, parseName(), cursor, timestampMapping());
    }

    public String timestampMapping() {
        return session().parameter("TIMESTAMP_TYPE_MAPPING");
    }

    /** Parses the words that name a subtype of a kind, such as EXTERNAL before TABLE. */
    public Optional<String> parseSubtype(boolean plural) {
        for (String subtype : SUBTYPES) {
            if (cursor.accept((subtype + (plural ? "S" : "")).split(" "))) {
                cursor.reset(cursor.mark() - 1);
                return Optional.of(subtype.substring(0, subtype.lastIndexOf(' ')));
            }
        }
        return Optional.empty();
    }

    /** Parses the keyword of a kind of object, or with {@code plural} the form that SHOW uses. */
    public Optional<CatalogKind> parseKind(boolean plural) {
        parseSubtype(plural);
        for (CatalogKind kind : CatalogKind.values()) {
            if ((kind != CatalogKind.TASK_GRAPH || account.hasTaskGraphs())
                    && cursor.accept((plural ? kind.plural() : kind.keyword()).split(" "))) {
                return Optional.of(
                        kind == CatalogKind.TASK && !plural && acceptGraphKeyword() ? CatalogKind.TASK_GRAPH : kind);
            }
        }
        return Optional.empty();
    }

    /** Consumes the GRAPH after TASK, unless it is the name of a task, as in {@code ALTER TASK GRAPH SUSPEND}. */
    public boolean acceptGraphKeyword() {
        return account.hasTaskGraphs() && StatementSyntax.atGraphKeyword(cursor) && cursor.accept("GRAPH");
    }

    /**
     * Returns the object, which must be of exactly the kind named. Empty only if it is missing and {@code ifExists} is
     * set.
     */
    public Optional<CatalogEntry> findTarget(ObjectKey key, boolean ifExists) {
        Optional<CatalogEntry> found = access().find(key);
        if (found.isEmpty()) {
            catalog().findInNamespace(key).filter(access()::canSee).ifPresent(other -> {
                throw SqlErrors.wrongKind(other.key().kind().name(), key.kind().name());
            });
        }
        return ifExists ? found : Optional.of(found.orElseThrow(() -> SqlErrors.doesNotExist(key)));
    }

    /**
     * Consumes the rest of the statement and returns it as it was sent, with comments but without a final semicolon or
     * surrounding whitespace.
     */
    public String restAsWritten() {
        int start = cursor.previous().end();
        if (cursor.atEnd()) {
            throw cursor.unexpected();
        }
        cursor.rest();
        return asWritten(start, cursor.peek().start());
    }

    public String asWritten(int start, int end) {
        return originalSql.substring(start, end).strip();
    }

    /** Returns the error for a statement that Snowflake supports and the emulator does not. */
    public SqlError unsupported() {
        if (!cursor.peek().isName()) {
            return cursor.unexpected();
        }
        int stop = cursor.mark();
        cursor.reset(0);
        List<String> words = new ArrayList<>();
        while (cursor.mark() <= stop && words.size() < MAX_QUOTED_TOKENS) {
            SqlToken token = cursor.next();
            // A string may be a password.
            words.add(token.kind() == SqlToken.Kind.STRING ? "'...'" : token.text());
        }
        return SqlError.unsupported(String.join(" ", words).replace(" . ", "."));
    }

    public boolean hasWarehouse() {
        String warehouse = session().context().warehouse();
        return session().task().isPresent()
                || (warehouse != null && session().access().mayUseWarehouse(warehouse));
    }

    public QueryContext context(QueryContext.Purpose purpose) {
        return new QueryContext(this, scope, purpose);
    }

    public <T> T onEngine(Function<EngineSession, T> work) {
        EngineSession engine = session().engine();
        return execution.runCancellable(engine::cancel, () -> work.apply(engine));
    }

    /** Marks stored rows to be freed when the statement ends, unless the catalog refers to them by then. */
    public StoredTable freeIfUnreferenced(StoredTable table) {
        tablesToFree.add(table);
        return table;
    }

    /** Returns a new stored table with the same rows. It is freed unless the catalog comes to refer to it. */
    public StoredTable copyRows(StoredTable table) {
        return freeIfUnreferenced(onEngine(engine -> engine.copy(table)));
    }

    /**
     * Moves rows to new stored tables, updates the catalog and frees the old tables, with no other write in between.
     */
    public <T> T reshape(Map<StoredTable, StoredTable> oldToNew, Supplier<T> install) {
        oldToNew.values().forEach(this::freeIfUnreferenced);
        return onEngine(engine -> engine.copyRowsInto(oldToNew, context(QueryContext.Purpose.REFRESH), () -> {
            T result = catalog().atomicallyGet(install);
            oldToNew.keySet().forEach(this::freeIfUnreferenced);
            freeUnreferenced();
            return result;
        }));
    }

    public void freeUnreferenced() {
        if (!tablesToFree.isEmpty()) {
            Set<String> kept = new HashSet<>(account.storageInUse());
            session().temporaryTables().values().forEach(table -> kept.add(table.storageName()));
            tablesToFree.stream()
                    .filter(table -> !kept.contains(table.storageName()))
                    .forEach(account.engine()::drop);
            tablesToFree.clear();
            // A stage or table that was dropped has also left its stored table here.
            account.files().removeOrphans(catalog());
        }
    }

    @Override
    public SqlResult execute(String sql, VariableLookup visible) {
        SqlResult result =
                account.handlers().run(new StatementRequest(account, execution, sql, visible, depth + 1, call));
        session().keepNestedResult(result);
        return result;
    }

    @Override
    public @Nullable String lastQueryId() {
        return session().lastQueryId();
    }

    @Override
    public SqlValue evaluate(String expression, VariableLookup visible) {
        StatementRequest inner = new StatementRequest(account, execution, expression, visible, depth + 1, call);
        try {
            return account.handlers()
                    .evaluateConstant(inner)
                    .orElseGet(() -> onEngine(engine ->
                            engine.evaluate(inner.cursor.source(), inner.context(QueryContext.Purpose.EVALUATE))));
        } finally {
            inner.freeUnreferenced();
        }
    }

    @Override
    public SqlValue cast(SqlValue value, ColumnType type) {
        if (value.type().equals(type) || value.content() == null) {
            return new SqlValue(type, value.content());
        }
        return onEngine(engine -> engine.cast(value, type, context(QueryContext.Purpose.RUN)));
    }

    @Override
    public void noteCaughtLimit(SqlError unsupported) {
        account.notices().add(execution, UserNotices.CAUGHT_LIMIT + unsupported.getMessage());
    }

    @Override
    public void throwIfCanceled() {
        execution.throwIfCanceled();
    }

    /** Applies QUOTED_IDENTIFIERS_IGNORE_CASE, without changing the position of any character. */
    private static String foldQuotedNames(String sql, UserSession session) {
        if (sql.indexOf('"') < 0 || !session.isSet("QUOTED_IDENTIFIERS_IGNORE_CASE")) {
            return sql;
        }
        char[] characters = sql.toCharArray();
        for (SqlToken token : SqlTokenizer.tokenize(sql)) {
            for (int i = token.start(); token.kind() == SqlToken.Kind.QUOTED_NAME && i < token.end(); i++) {
                characters[i] = Character.toUpperCase(characters[i]);
            }
        }
        return new String(characters);
    }
}
