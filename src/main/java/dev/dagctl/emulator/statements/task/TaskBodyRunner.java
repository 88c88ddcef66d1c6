package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.TaskBodyExecutor;
import dev.dagctl.emulator.scripting.VariableLookup;
import dev.dagctl.emulator.session.QueryExecution;
import dev.dagctl.emulator.session.RunningTask;
import dev.dagctl.emulator.session.UserSession;
import dev.dagctl.emulator.statements.core.AccountState;
import dev.dagctl.emulator.statements.core.InternalErrors;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task's SQL as documented: in a session of its own, as the owner role, in the task's schema. */
public final class TaskBodyRunner implements TaskBodyExecutor {
    private final AccountState account;
    private final BiConsumer<QueryExecution, String> intercept;
    private volatile Set<ObjectKey> omitted = Set.of();

    /** @param intercept called before each body runs; it throws to fail the run */
    public TaskBodyRunner(AccountState account, BiConsumer<QueryExecution, String> intercept) {
        this.intercept = intercept;
        this.account = account;
    }

    /** From now on, these tasks succeed without running their condition or their body. */
    public void omit(Set<ObjectKey> tasks) {
        omitted = tasks;
    }

    private boolean isOmitted(QueryExecution execution) {
        return execution
                .session()
                .task()
                .filter(run -> omitted.contains(run.task().key()))
                .isPresent();
    }

    @Override
    public QueryExecution open(RunningTask run) {
        CatalogEntry task = run.task();
        ObjectKey key = task.key();
        UserSession session = new UserSession(
                account.catalog(),
                account.engine(),
                task.property(TaskRules.EXECUTE_AS_USER, "SYSTEM"),
                new UserSession.Context(task.owner(), false, task.property("WAREHOUSE"), key.database(), key.schema()),
                run);
        task.properties()
                .forEach((name, value) -> ParameterDefinition.find(name)
                        .filter(parameter -> parameter.scope() == ParameterDefinition.Scope.SESSION)
                        .ifPresent(parameter -> session.parameters().put(name, value)));
        return account.queries().begin(session, task.task().body());
    }

    @Override
    public boolean evaluateCondition(String condition, QueryExecution execution) {
        if (isOmitted(execution)) {
            return true;
        }
        return withSqlErrors(execution, () -> {
            StatementRequest request = new StatementRequest(account, execution, "", VariableLookup.NONE);
            return Boolean.TRUE.equals(
                    request.cast(request.evaluate(condition, VariableLookup.NONE), ColumnType.BOOLEAN)
                            .content());
        });
    }

    /** Documented: a stream on an external table does not trigger a task. */
    @Override
    public String streamVersion(CatalogEntry task) {
        ObjectCatalog catalog = account.catalog();
        NameScope scope = NameScope.of(catalog, task.key(), task.owner());
        SqlCursor cursor = new SqlCursor(String.valueOf(task.task().condition()));
        StringBuilder state = new StringBuilder();
        while (!cursor.atEnd()) {
            if (cursor.next().is("SYSTEM$STREAM_HAS_DATA")
                    && cursor.accept("(")
                    && cursor.peek().kind() == SqlToken.Kind.STRING) {
                stream(scope, cursor.string())
                        .ifPresent(stream -> stream.stream().offset().snapshots().keySet().stream()
                                .flatMap(id -> catalog.findById(id).stream())
                                .filter(table -> !"EXTERNAL".equals(table.property(StoredProperties.SUBTYPE)))
                                .forEach(table -> state.append(stream.id())
                                        .append(account.engine()
                                                .writeCount(table.storedTable().orElseThrow()))));
            }
        }
        return state.toString();
    }

    @Override
    public void run(String body, QueryExecution execution) {
        if (isOmitted(execution)) {
            return;
        }
        withSqlErrors(execution, () -> {
            intercept.accept(execution, body);
            for (String name : ParameterDefinition.DEFAULT_ONLY) {
                ParameterDefinition.named(name)
                        .requireSupported(execution.session().parameter(name));
            }
            return account.handlers().run(new StatementRequest(account, execution, body, VariableLookup.NONE));
        });
    }

    @Override
    public void close(QueryExecution execution, @Nullable SqlError error) {
        account.queries().end(execution, error);
        execution.session().close();
    }

    private Optional<CatalogEntry> stream(NameScope scope, String name) {
        try {
            return account.catalog().find(scope.key(CatalogKind.STREAM, QualifiedName.parse(name)));
        } catch (SqlError reportedByTheRun) {
            return Optional.empty();
        }
    }

    /**
     * Converts every failure to a SQL error, even a failed assertion in a test's interceptor, so that the run always
     * ends.
     */
    private static <T> T withSqlErrors(QueryExecution execution, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            if (execution.isCanceled()) {
                execution.throwIfCanceled();
            }
            throw InternalErrors.asSqlError(e);
        }
    }
}
