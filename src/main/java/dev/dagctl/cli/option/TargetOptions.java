package dev.dagctl.cli.option;

import dev.dagctl.account.connection.ConnectionKey;
import dev.dagctl.account.connection.ConnectionResolver;
import dev.dagctl.account.connection.ConnectionSettings;
import dev.dagctl.account.connection.CredentialLoader;
import dev.dagctl.account.connection.JdbcLogin;
import dev.dagctl.account.connection.ProcessEnvironment;
import dev.dagctl.account.state.StoredJson;
import dev.dagctl.account.transport.AccountGuard;
import dev.dagctl.account.transport.JdbcTransport;
import dev.dagctl.account.transport.LazyWarehouseTransport;
import dev.dagctl.account.transport.RetryingTransport;
import dev.dagctl.account.transport.ScopeGuard;
import dev.dagctl.account.transport.SequentialTransport;
import dev.dagctl.account.transport.SessionSetup;
import dev.dagctl.account.transport.SqlApiTransport;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.DebugLogger;
import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.definition.ProjectHeader;
import dev.dagctl.emulator.LocalAccountHandle;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.ProjectScope;
import dev.dagctl.release.SavedPlan;
import dev.dagctl.sql.name.Identifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The options that select an account, and the methods that connect to it. The local emulator is never the default, so
 * that a deploy cannot "succeed" there by accident.
 */
public final class TargetOptions {
    private static final String LOCAL = "local";

    private enum TransportType {
        JDBC,
        SQL_API
    }

    /**
     * The session settings that a definition requires.
     *
     * @param warehouses fallbacks for when neither the connection nor the user has a default warehouse
     */
    private record SessionOptions(
            @Nullable Identifier role, @Nullable String account, List<Identifier> warehouses) {}

    @Option(
            names = {"-c", "--connection"},
            paramLabel = "NAME",
            description = "A Snowflake CLI connection. Default: its default connection.")
    private @Nullable String connection;

    @Option(names = "--config-file", paramLabel = "FILE", description = "Read the connection from this TOML file.")
    private @Nullable Path configFile;

    @Option(names = "--local", description = "Use the local emulator instead of Snowflake.")
    private boolean local;

    @Option(names = "--local-dir", paramLabel = "DIR", description = LocalFolderOption.DESCRIPTION)
    private @Nullable Path localDirectory;

    @Option(
            names = "--transport",
            paramLabel = "NAME",
            description = "One of: ${COMPLETION-CANDIDATES}. Default: DAGCTL_TRANSPORT, else jdbc.")
    private @Nullable TransportType transportType;

    @Option(names = "--one-by-one", description = "Send no batches and no parallel requests. Much slower.")
    private boolean oneByOne;

    /** The command that these options are mixed into. It gives access to the inherited {@code --debug}. */
    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    private @Nullable ConnectionSettings resolvedSettings;

    public Transport connect(ProcessContext context) {
        return open(context, new SessionOptions(null, null, List.of()));
    }

    /** Connects with the definition's role. The session is restricted to the definition's account and schemas. */
    public Transport connect(ProcessContext context, Definition definition) {
        return connect(context, ProjectHeader.of(definition));
    }

    public Transport connect(ProcessContext context, ProjectHeader header) {
        Definition definition = header.definition();
        SessionOptions session = new SessionOptions(definition.role(), definition.account(), header.warehouses());
        return new ScopeGuard(open(context, session), ProjectScope.of(definition));
    }

    /** Connects with the definition's role and account, for a caller that restricts the session to other schemas. */
    public Transport connectWithoutScope(ProcessContext context, Definition definition) {
        List<Identifier> warehouses = ProjectHeader.of(definition).warehouses();
        return open(context, new SessionOptions(definition.role(), definition.account(), warehouses));
    }

    /** Connects with the role, account and schemas of a saved plan. */
    public Transport connect(ProcessContext context, SavedPlan saved) {
        SessionOptions session = new SessionOptions(
                saved.role().orElse(null),
                saved.account().orElse(null),
                ProjectHeader.warehouses(saved.desired().objects().values().stream()));
        return new ScopeGuard(open(context, session), ProjectScope.of(saved.desired()));
    }

    /** Starts loading the JDBC driver if it will be used, so that this overlaps with reading the definition. */
    public void preloadDriver(ProcessContext context) {
        if (local) {
            EmulatorAvailability.require("--local");
        }
        if (context.transportOverride().isEmpty() && transportType(context) == TransportType.JDBC) {
            JdbcLogin.preloadDriver();
            StoredJson.preload();
        }
    }

    public boolean isLocal() {
        return local;
    }

    public boolean isGiven() {
        return local || connection != null || configFile != null || localDirectory != null;
    }

    /** Names the target in messages. The account's name is known only once connected. */
    public String label() {
        if (local) {
            return LOCAL;
        }
        return resolvedSettings != null
                ? resolvedSettings.toString()
                : Objects.requireNonNullElse(connection, "the default connection");
    }

    private Transport open(ProcessContext context, SessionOptions session) {
        if (local && (connection != null || configFile != null)) {
            throw new DagctlException(
                    "--local and %s name different targets".formatted(connection != null ? "-c" : "--config-file"),
                    "give one of them");
        }
        if (!local && localDirectory != null) {
            throw new DagctlException("--local-dir is given without --local", "add --local");
        }
        if (local) {
            return openLocal(context, session);
        }
        ConnectionSettings settings = new ConnectionResolver(environment(context), context::warn)
                .find(
                        connection,
                        configFile == null ? null : context.directory().resolve(configFile))
                .orElseThrow(() -> new DagctlException(
                        "no target: give -c NAME for a Snowflake connection, or --local for the local emulator",
                        "without either, the Snowflake CLI's default connection is used, and none is configured"));
        resolvedSettings = settings;
        return open(context, settings, session, () -> {});
    }

    private Transport open(
            ProcessContext context, ConnectionSettings configured, SessionOptions session, Runnable afterClose) {
        Identifier role = session.role();
        ConnectionSettings settings = role == null ? configured : configured.with(ConnectionKey.ROLE, role.toString());
        Logger logger = logger(context);
        Transport direct = context.transportOverride()
                .filter(override -> !local)
                .map(override -> override.apply(settings))
                .orElseGet(() -> switch (transportType(context)) {
                    case JDBC ->
                        JdbcTransport.open(CredentialLoader.load(settings, environment(context)), logger, afterClose);
                    case SQL_API ->
                        SqlApiTransport.open(settings, environment(context), context.timer(), logger, afterClose);
                });
        Transport transport = new RetryingTransport(
                oneByOne ? new SequentialTransport(direct) : direct,
                context.timer(),
                context.interrupt(),
                context::warn);
        try {
            logger.debug(
                    "connected to {} over {}, with the query tag \"{}\"",
                    settings.address(),
                    transportType(context),
                    transport.tag());
            String account = session.account();
            if (account != null && !local) {
                AccountGuard.require(account, settings, transport);
            }
            SessionSetup.applySecondaryRoles(transport, settings);
        } catch (RuntimeException failed) {
            transport.close();
            throw failed;
        }
        return new LazyWarehouseTransport(
                transport, settings.has(ConnectionKey.WAREHOUSE) ? List.of() : session.warehouses(), context.timer());
    }

    private Logger logger(ProcessContext context) {
        boolean debug = command != null
                && Boolean.TRUE.equals(command.findOption("--debug").getValue());
        return debug ? new DebugLogger(context) : NOPLogger.NOP_LOGGER;
    }

    private TransportType transportType(ProcessContext context) {
        String variable = context.environment().getOrDefault("DAGCTL_TRANSPORT", "");
        if (transportType != null || variable.isEmpty()) {
            return Objects.requireNonNullElse(transportType, TransportType.JDBC);
        }
        return EnumOptions.find(TransportType.class, variable)
                .orElseThrow(() -> new DagctlException("DAGCTL_TRANSPORT is neither jdbc nor sql-api"));
    }

    private static ProcessEnvironment environment(ProcessContext context) {
        return new ProcessEnvironment(context.environment(), context.directory());
    }

    private Transport openLocal(ProcessContext context, SessionOptions session) {
        EmulatorAvailability.require("--local");
        Path folder = context.directory()
                .resolve(Objects.requireNonNullElse(localDirectory, Path.of(LocalFolderOption.DEFAULT)))
                .normalize();
        LocalAccountHandle account;
        try {
            account = LocalAccountHandle.open(folder, context.timer(), context::report);
        } catch (IOException failed) {
            throw LocalFolderOption.failure("open", failed);
        }
        EmulatorEndpoint at = account.endpoint();
        ConnectionSettings settings =
                ConnectionSettings.plainHttp(LOCAL, at.account(), at.user(), at.password(), at.host(), at.port());
        return open(context, settings, session, () -> close(account, context.interrupt()));
    }

    /** Closing waits for running tasks, and Ctrl-C must be able to interrupt that wait. */
    private static void close(LocalAccountHandle account, InterruptSignal interrupt) {
        Thread closing = Thread.currentThread();
        interrupt.onRequest(closing::interrupt);
        if (interrupt.requested()) {
            closing.interrupt();
        }
        account.close();
        Thread.interrupted();
    }
}
