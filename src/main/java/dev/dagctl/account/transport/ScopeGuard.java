package dev.dagctl.account.transport;

import dev.dagctl.account.QueryResult;
import dev.dagctl.common.DagctlException;
import dev.dagctl.model.pipeline.ProjectScope;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.WriteTargets;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A transport that blocks every write outside the project's schemas, whether a plan, a journal or a bug causes it. If
 * one statement of a call is blocked, none of them is sent.
 */
public final class ScopeGuard extends ForwardingTransport {
    private final Consumer<Sql> check;
    private final Set<SchemaName> added;

    public ScopeGuard(Transport transport, ProjectScope scope) {
        this(transport, scope, ConcurrentHashMap.newKeySet());
    }

    private ScopeGuard(Transport transport, ProjectScope scope, Set<SchemaName> added) {
        this(
                transport,
                statement -> require(
                        statement,
                        targets(statement),
                        name -> scope.contains(name) || added.contains(name.schema()),
                        scope),
                added);
    }

    /**
     * Creates a guard with a rule of its own, for a command that may not write to the project's schemas either.
     *
     * @param check throws if a statement must not be sent; see {@link #require}
     */
    public ScopeGuard(Transport transport, Consumer<Sql> check) {
        this(transport, check, ConcurrentHashMap.newKeySet());
    }

    private ScopeGuard(Transport transport, Consumer<Sql> check, Set<SchemaName> added) {
        super(transport);
        this.check = check;
        this.added = added;
    }

    /**
     * Lets the project write to schemas that its files no longer name, but in which its journal says that it has or had
     * tables. This has no effect on a guard with a rule of its own, or on a transport without a guard.
     */
    public static void addTableSchemas(Transport transport, Collection<SchemaName> schemas) {
        if (transport instanceof ScopeGuard guard) {
            guard.added.addAll(schemas);
        }
    }

    /** Returns the objects that the statement writes to. Throws if they cannot be determined. */
    public static List<QualifiedName> targets(Sql statement) {
        return WriteTargets.of(statement)
                .orElseThrow(() -> new DagctlException(
                        "a statement was not sent, because dagctl cannot tell what it writes to: "
                                + firstLine(statement),
                        "this is a bug in dagctl; please report it"));
    }

    /** Throws if one of a statement's targets is not allowed. The scope is for the message. */
    public static void require(
            Sql statement, List<QualifiedName> targets, Predicate<QualifiedName> allowed, Object scope) {
        for (QualifiedName target : targets) {
            if (!allowed.test(target)) {
                throw new DagctlException("a statement was not sent, because %s is outside %s: %s"
                        .formatted(target, scope, firstLine(statement)));
            }
        }
    }

    private static String firstLine(Sql statement) {
        return statement.toString().lines().findFirst().orElse("");
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        statements.forEach(check);
        return transport.execute(statements);
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        statements.forEach(check);
        transport.executeBatch(statements);
    }

    @Override
    public void useWarehouse(Identifier warehouse) {
        transport.useWarehouse(warehouse);
    }

    @Override
    public SessionInfo session() {
        return transport.session();
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return transport.describe(query);
    }

    @Override
    public Transport withoutRetries() {
        return new ScopeGuard(transport.withoutRetries(), check, added);
    }
}
