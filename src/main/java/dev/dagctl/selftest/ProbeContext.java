package dev.dagctl.selftest;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.scratch.ScratchSchemas;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.system.Backoff;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.release.compile.SqlCompiler;
import dev.dagctl.release.context.ActorResolver;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The connection and helper methods that probes use. In their SQL, {@code ~} is replaced with the scratch schema and
 * {@code ~WH} with the warehouse.
 *
 * @param created the objects to drop at the end
 */
record ProbeContext(
        Transport transport, SelftestLocation scratch, Timer timer, InterruptSignal interrupt, ScratchSchemas created) {

    /** The longest interval that Snowflake allows, so that no schedule fires during the test. */
    static final String NEVER = "SCHEDULE = '11520 MINUTES'";

    private static final Duration TIMEOUT = Duration.ofMinutes(5);
    private static final Backoff POLLING = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(1), 1);

    Sql sql(String template, Sql... parts) {
        Sql[] all = Stream.concat(
                        Stream.of(parts), Stream.of(Sql.name(scratch.schema()), Sql.name(scratch.warehouse())))
                .toArray(Sql[]::new);
        String schema = "%" + (parts.length + 1) + "$s";
        return Sql.of(template.replace("~WH", "%" + (parts.length + 2) + "$s").replace("~", schema), all);
    }

    QueryResult send(String template, Sql... parts) {
        interrupt.throwIfRequested();
        return transport.execute(sql(template, parts));
    }

    void run(String... templates) {
        Stream.of(templates).forEach(this::send);
    }

    /** Runs a statement that the edition or the role may not allow. If it fails, the assumption stays unchecked. */
    QueryResult prerequisite(String template, Sql... parts) {
        try {
            return send(template, parts);
        } catch (SqlErrorException error) {
            throw new NotCheckedException(describe(error));
        }
    }

    /** Returns a context for the second schema, which is created on first use. */
    ProbeContext otherSchema() {
        return withSchema(scratch.otherSchema(), Sql.EMPTY);
    }

    ProbeContext clonedSchema() {
        return withSchema(scratch.clonedSchema(), otherSchema().sql("CLONE ~"));
    }

    private ProbeContext withSchema(SchemaName schema, Sql source) {
        if (!created.contains(schema)) {
            interrupt.throwIfRequested();
            try {
                created.create(Sql.EMPTY, ScratchSchemas.object(schema), source);
            } catch (SqlErrorException error) {
                throw new NotCheckedException(describe(error));
            }
            leaveSchema();
        }
        return new ProbeContext(
                transport, new SelftestLocation(schema, scratch.warehouse(), false, false), timer, interrupt, created);
    }

    /**
     * Switches to another schema. CREATE SCHEMA makes the new schema current, which would hide any name that is wrongly
     * left unqualified.
     */
    void leaveSchema() {
        outcomeOf(() -> send(
                "USE SCHEMA %s.INFORMATION_SCHEMA", Sql.name(scratch.schema().database())));
    }

    /** Creates a task that runs on the warehouse. */
    void createTask(String name, String rest) {
        run("CREATE TASK ~.%s WAREHOUSE = ~WH %s".formatted(name, rest));
    }

    /** Creates or redefines a dynamic table with its scheduler disabled. */
    void defineTable(String verb, String name, String rest) {
        run("%s DYNAMIC TABLE ~.%s SCHEDULER = DISABLE WAREHOUSE = ~WH %s".formatted(verb, name, rest));
    }

    /** Returns the first value in a query's result. */
    String queryValue(String query) {
        QueryResult result = send(query);
        return result.rows().isEmpty()
                ? "no row"
                : result.rows().get(0).text(result.columns().get(0).name());
    }

    /** Runs a statement, and returns "accepted" or a description of its error. */
    String outcomeOf(Runnable statement) {
        try {
            statement.run();
            return "accepted";
        } catch (SqlErrorException error) {
            return describe(error);
        }
    }

    static String describe(SqlErrorException error) {
        return "refused with %06d: %s".formatted(error.code(), error.reason());
    }

    String outcomeOf(String template) {
        return outcomeOf(() -> run(template));
    }

    /** Runs a statement, and returns its error code, or 0 if it succeeds. */
    int errorCode(String template) {
        try {
            run(template);
            return 0;
        } catch (SqlErrorException error) {
            return error.code();
        }
    }

    QualifiedName name(String written) {
        return scratch.schema().object(Identifier.parse(written));
    }

    ObjectId id(ObjectType type, String name) {
        return new ObjectId(type, name(name));
    }

    /** Reads an object the way a plan does. */
    ObservedObject observe(Kind kind, String name) {
        return observe(id(kind.type(), name));
    }

    ObservedObject observe(ObjectId id) {
        return new ObjectInspector(transport).find(id).orElseThrow(() -> new DagctlException(id + " is not listed"));
    }

    /** Returns the current column names of a table or view. */
    List<String> columns(ObjectId id) {
        return send("DESCRIBE %s", id.sql()).rows().stream()
                .map(row -> row.text("name"))
                .toList();
    }

    Actor actor() {
        return ActorResolver.resolve(transport, Map.of("USER", "selftest", "GITHUB_SHA", "selftest"), Path.of(""));
    }

    SqlCompiler compiler() {
        return new SqlCompiler(transport, new ObjectIndex(Stream.empty()));
    }

    String property(Kind kind, String name, String key) {
        return observe(kind, name).spec().text(key).orElse("unset");
    }

    TaskState state(String task) {
        return Objects.requireNonNull(observe(Kinds.TASK, task).state());
    }

    /** Returns one value of SHOW, exactly as the account reports it. */
    String showValue(Kind kind, String name, String column) {
        return new ObjectInspector(transport)
                .show(kind.listing().plural(), scratch.schema()).stream()
                        .filter(row -> row.qualifiedName().equals(name(name)))
                        .map(row -> row.text(column))
                        .findFirst()
                        .orElse("not listed");
    }

    /**
     * Whether PUBLIC has a privilege on the object. Such a grant exposes nothing, because PUBLIC cannot use the schema.
     */
    boolean isGranted(Kind kind, String name) {
        return new ObjectInspector(transport)
                .withGrants(observe(kind, name)).spec().grants().stream()
                        .anyMatch(grant -> grant.grantee().equals(List.of(new Identifier("PUBLIC"))));
    }

    <T> T await(String what, Supplier<Optional<T>> poll) {
        return POLLING.await(timer, TIMEOUT, () -> {
                    interrupt.throwIfRequested();
                    return poll.get();
                })
                .orElseThrow(() -> new DagctlException(
                        "timed out after %s waiting for %s".formatted(Durations.format(TIMEOUT), what)));
    }
}
