package dev.dagctl.standin.statements;

import dev.dagctl.standin.catalog.Entry;
import dev.dagctl.standin.catalog.Key;
import dev.dagctl.standin.catalog.Parameter;
import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.scheduler.Bodies;
import dev.dagctl.standin.scripting.Variables;
import dev.dagctl.standin.session.Execution;
import dev.dagctl.standin.session.RunningTask;
import dev.dagctl.standin.session.Session;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task's SQL as documented: in a session of its own, as the owner role, in the task's schema. */
final class TaskBodies implements Bodies {
    private final Account account;

    TaskBodies(Account account) {
        this.account = account;
    }

    @Override
    public Execution open(RunningTask run) {
        Entry task = run.task();
        Key key = task.key();
        Session session = new Session(
                account.catalog(),
                account.engine(),
                task.property(TaskStatements.EXECUTE_AS_USER, "SYSTEM"),
                new Session.Context(task.owner(), false, task.property("WAREHOUSE"), key.database(), key.schema()),
                run);
        task.properties()
                .forEach((name, value) -> Parameter.find(name)
                        .filter(parameter -> parameter.scope() == Parameter.Scope.SESSION)
                        .ifPresent(parameter -> session.parameters().put(name, value)));
        return account.queries().begin(session, task.task().body());
    }

    @Override
    public boolean holds(String condition, Execution execution) {
        return guarded(execution, () -> {
            Request request = new Request(account, execution, "", Variables.NONE);
            return Boolean.TRUE.equals(request.cast(request.evaluate(condition, Variables.NONE), ColumnType.BOOLEAN)
                    .content());
        });
    }

    @Override
    public void run(String body, Execution execution) {
        guarded(execution, () -> {
            account.runner().admit(execution, body);
            return Dispatcher.run(new Request(account, execution, body, Variables.NONE));
        });
    }

    @Override
    public void close(Execution execution, @Nullable SqlError error) {
        account.queries().end(execution, error);
        execution.session().close();
    }

    /** Whatever goes wrong, even an assertion in a test's interceptor, the run must end. */
    private static <T> T guarded(Execution execution, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            if (execution.isCanceled()) {
                execution.throwIfCanceled();
            }
            throw Runner.asSqlError(e);
        }
    }
}
