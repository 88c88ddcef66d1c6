package dev.dagctl.emulator.statements;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.scheduler.TaskSystemFunctions;
import dev.dagctl.emulator.statements.command.AlterStatement;
import dev.dagctl.emulator.statements.command.CallStatement;
import dev.dagctl.emulator.statements.command.CreateStatement;
import dev.dagctl.emulator.statements.command.DropStatement;
import dev.dagctl.emulator.statements.command.ExplainStatement;
import dev.dagctl.emulator.statements.command.GetDdlFunction;
import dev.dagctl.emulator.statements.command.ShowStatement;
import dev.dagctl.emulator.statements.copy.CopyHistoryFunction;
import dev.dagctl.emulator.statements.copy.CopyStatement;
import dev.dagctl.emulator.statements.copy.StageScan;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.UserNotices;
import dev.dagctl.emulator.statements.dispatch.FunctionRegistry;
import dev.dagctl.emulator.statements.dispatch.HandlerRegistry;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableRefresher;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableStatements;
import dev.dagctl.emulator.statements.dynamictable.DynamicTablesFunction;
import dev.dagctl.emulator.statements.dynamictable.RefreshHistory;
import dev.dagctl.emulator.statements.external.NotificationFunctions;
import dev.dagctl.emulator.statements.external.NotificationSender;
import dev.dagctl.emulator.statements.governance.ObjectContacts;
import dev.dagctl.emulator.statements.governance.ObjectTags;
import dev.dagctl.emulator.statements.grant.GrantStatements;
import dev.dagctl.emulator.statements.pipe.PipeControl;
import dev.dagctl.emulator.statements.policy.PolicyRowFilter;
import dev.dagctl.emulator.statements.policy.PolicyStatements;
import dev.dagctl.emulator.statements.routine.CodeBundleStatements;
import dev.dagctl.emulator.statements.routine.RoutineCalls;
import dev.dagctl.emulator.statements.session.QueryHistory;
import dev.dagctl.emulator.statements.session.SessionFunctions;
import dev.dagctl.emulator.statements.session.SessionStatements;
import dev.dagctl.emulator.statements.stage.DirectoryTable;
import dev.dagctl.emulator.statements.stage.FileCommands;
import dev.dagctl.emulator.statements.stream.StreamStatements;
import dev.dagctl.emulator.statements.table.TableListings;
import dev.dagctl.emulator.statements.table.ViewStatements;
import dev.dagctl.emulator.statements.task.ServerlessTaskHistory;
import dev.dagctl.emulator.statements.task.TaskControl;
import dev.dagctl.emulator.statements.task.TaskGraphListings;
import dev.dagctl.emulator.statements.task.TaskHistory;
import dev.dagctl.emulator.statements.task.TaskListings;
import dev.dagctl.emulator.statements.testing.AccountSnapshots;
import dev.dagctl.emulator.statements.testing.GraphRunStatement;
import java.util.List;
import java.util.function.Function;

/** Registers every statement and function that the emulator supports, apart from those of the query engine. */
final class StandardHandlers {
    private StandardHandlers() {}

    static void register(
            HandlerRegistry registry, TaskScheduler scheduler, DynamicTableRefresher refresher, PipeControl pipes) {
        registerCommands(registry, new DynamicTableStatements(refresher), pipes);
        registerStages(registry, pipes);
        registerSessions(registry);
        registerTasks(registry, scheduler);
        registerTables(registry, refresher);
        registerCopy(registry);
        registerRoutines(registry);
        registerGovernance(registry);
    }

    static void registerNotifications(HandlerRegistry registry, NotificationSender sender) {
        registry.functions().addProcedure("SYSTEM$SEND_EMAIL", 4, 5, sender::sendEmail);
        registry.functions().addProcedure("SYSTEM$SEND_SNOWFLAKE_NOTIFICATION", 2, 2, sender::send);
        registry.addUserFunctions(NotificationFunctions::find);
        registry.addStatement("SHOW SENT NOTIFICATIONS", sender::show);
        registry.addInformationSchemaFunction("NOTIFICATION_HISTORY", sender::history);
    }

    /** The statements that exist only in the emulator, for a client that runs tests. */
    static void registerTesting(
            HandlerRegistry registry, EmulatedAccount account, AccountSnapshots snapshots, GraphRunStatement graphs) {
        registry.addStatement("EXECUTE LOCAL SAVE STATE", snapshots::save);
        registry.addStatement("EXECUTE LOCAL RESTORE STATE", snapshots::restore);
        registry.addStatement("EXECUTE LOCAL SET CLOCK", snapshots::setClock);
        registry.addStatement("EXECUTE LOCAL GRAPH", graphs::run);
        registry.addStatement("EXECUTE LOCAL READ FILE", TestFileStatements::read);
        registry.addStatement("EXECUTE LOCAL PUT FILE", request -> TestFileStatements.put(account, request));
        registry.addStatement(
                "EXECUTE LOCAL TAKE NOTICES",
                request -> new ResultBuilder<String>()
                        .text("NOTICE", notice -> notice)
                        .text(
                                "KIND",
                                notice -> notice.startsWith(UserNotices.CAUGHT_LIMIT) ? "UNSUPPORTED" : "SUBSTITUTE")
                        .build(request.account().notices().take()));
    }

    /** The statements that apply to many kinds of object. */
    private static void registerCommands(
            HandlerRegistry registry, DynamicTableStatements dynamicTables, PipeControl pipes) {
        CreateStatement create = new CreateStatement(dynamicTables);
        registry.addDdl("CREATE", create::run);
        registry.addDdl("DROP", DropStatement::run);
        registry.addDdl("COMMENT", AlterStatement::comment);
        // ALTER commits by itself, because ALTER DYNAMIC TABLE ... REFRESH must not.
        registry.addStatement("ALTER", new AlterStatement(dynamicTables, pipes)::run);
        registry.addStatement("EXPLAIN", new ExplainStatement(create)::run);
        registry.addStatement("SHOW", withQuirks(ShowStatement::run));
        registry.addStatement("DESC", withQuirks(ShowStatement::describe));
        registry.addStatement("DESCRIBE", withQuirks(ShowStatement::describe));
        registry.addStatement("CALL", request -> CallStatement.call(request, registry.functions()));
        registry.addStatement("EXECUTE IMMEDIATE", CallStatement::executeImmediate);
        registry.addStatement("EXECUTE", request -> {
            throw request.unsupported();
        });
        registry.functions()
                .add(
                        "GET_DDL",
                        2,
                        2,
                        (context, arguments) ->
                                SqlValue.text(GetDdlFunction.call(context, arguments.get(0), arguments.get(1))));
    }

    private static void registerSessions(HandlerRegistry registry) {
        registry.addStatement("USE", SessionStatements::use);
        registry.addStatement("ALTER SESSION", SessionStatements::alter);
        registry.addStatement("SET", request -> SessionStatements.variable(request, true));
        registry.addStatement("UNSET", request -> SessionStatements.variable(request, false));
        for (String verb : List.of("BEGIN", "START", "COMMIT", "ROLLBACK")) {
            registry.addStatement(verb, request -> SessionStatements.transaction(request, verb));
        }
        for (String name : List.of("QUERY_HISTORY", "QUERY_HISTORY_BY_USER", "QUERY_HISTORY_BY_SESSION")) {
            registry.addInformationSchemaFunction(
                    name, (request, arguments) -> QueryHistory.rows(request, name, arguments));
        }
        SessionFunctions.register(registry.functions());
        // The emulator has no event table, so log messages go nowhere.
        registry.functions().add("SYSTEM$LOG", 2, 2, (context, arguments) -> SqlValue.NULL);
        for (String level : List.of("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")) {
            registry.functions().add("SYSTEM$LOG_" + level, 1, 1, (context, arguments) -> SqlValue.NULL);
        }
    }

    private static void registerTasks(HandlerRegistry registry, TaskScheduler scheduler) {
        registry.addStatement("EXECUTE TASK", request -> TaskControl.execute(scheduler, request));
        registry.addInformationSchemaFunction("TASK_GRAPH_CHANGES", TaskGraphListings::changes);
        registry.addInformationSchemaFunction("TASK_DEPENDENTS", TaskListings::dependents);
        registry.addInformationSchemaFunction(
                "TASK_HISTORY", (request, arguments) -> TaskHistory.tasks(scheduler, request, arguments));
        registry.addInformationSchemaFunction(
                "CURRENT_TASK_GRAPHS",
                (request, arguments) -> TaskHistory.graphs(scheduler, request, arguments, false));
        registry.addInformationSchemaFunction(
                "COMPLETE_TASK_GRAPHS",
                (request, arguments) -> TaskHistory.graphs(scheduler, request, arguments, true));
        registry.addInformationSchemaFunction(
                "SERVERLESS_TASK_HISTORY",
                (request, arguments) -> ServerlessTaskHistory.rows(scheduler, request, arguments));
        FunctionRegistry functions = registry.functions();
        functions.addAction(
                "SYSTEM$TASK_DEPENDENTS_ENABLE",
                1,
                (request, arguments) -> TaskControl.enableDependents(request, arguments.get(0)));
        functions.addAction(
                "SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS",
                1,
                (request, arguments) -> TaskControl.cancel(scheduler, request, arguments.get(0)));
        for (String name : TaskSystemFunctions.NAMES) {
            functions.add(
                    name, 0, 1, (context, arguments) -> TaskControl.callFromTask(context.request(), name, arguments));
        }
    }

    /** Tables, views, streams and dynamic tables. */
    private static void registerTables(HandlerRegistry registry, DynamicTableRefresher refresher) {
        registry.addReader(CatalogKind.VIEW, ViewStatements::read);
        registry.addReader(CatalogKind.MATERIALIZED_VIEW, ViewStatements::read);
        registry.addReader(CatalogKind.STREAM, StreamStatements::read);
        registry.addInformationSchemaView("TABLES", TableListings::informationSchemaTables);
        registry.addInformationSchemaFunction(
                "DYNAMIC_TABLES", (request, arguments) -> DynamicTablesFunction.rows(refresher, request, arguments));
        registry.addInformationSchemaFunction(
                "DYNAMIC_TABLE_REFRESH_HISTORY",
                (request, arguments) -> RefreshHistory.rows(refresher, request, arguments));
        registry.functions()
                .add(
                        "SYSTEM$STREAM_HAS_DATA",
                        1,
                        1,
                        (context, arguments) -> SqlValue.bool(
                                StreamStatements.hasData(context, QualifiedName.parse(arguments.get(0)))));
    }

    private static void registerCopy(HandlerRegistry registry) {
        registry.addStatement("COPY", CopyStatement::run);
        registry.setStageReader(StageScan::query);
        registry.addInformationSchemaFunction("COPY_HISTORY", CopyHistoryFunction::rows);
    }

    /** Staged files, directory tables and pipes. */
    private static void registerStages(HandlerRegistry registry, PipeControl pipes) {
        List.of("LIST", "LS").forEach(verb -> registry.addStatement(verb, FileCommands::list));
        List.of("REMOVE", "RM").forEach(verb -> registry.addStatement(verb, FileCommands::remove));
        registry.addReader(CatalogKind.STAGE, DirectoryTable::read);
        registry.functions()
                .add(
                        "SYSTEM$PIPE_STATUS",
                        1,
                        1,
                        (context, arguments) -> SqlValue.text(pipes.status(context, arguments.get(0))));
        registry.functions().addAction("SYSTEM$PIPE_FORCE_RESUME", 2, pipes::forceResume);
    }

    private static void registerRoutines(HandlerRegistry registry) {
        registry.addUserFunctions(RoutineCalls::userFunctions);
        registry.addStatement("EXECUTE CODE BUNDLE", CodeBundleStatements::execute);
    }

    /** Grants, policies, tags and contacts. */
    private static void registerGovernance(HandlerRegistry registry) {
        registry.addDdl("GRANT", GrantStatements::grant);
        registry.addDdl("REVOKE", GrantStatements::revoke);
        registry.addRowFilter(PolicyRowFilter::apply);
        registry.addInformationSchemaFunction("POLICY_REFERENCES", PolicyStatements::references);
        registry.addInformationSchemaFunction(
                "TAG_REFERENCES", (request, arguments) -> ObjectTags.references(request, arguments, false));
        registry.addInformationSchemaFunction(
                "TAG_REFERENCES_ALL_COLUMNS", (request, arguments) -> ObjectTags.references(request, arguments, true));
        registry.addTableFunction(QualifiedName.of("SNOWFLAKE", "CORE", "GET_CONTACTS"), ObjectContacts::getContacts);
    }

    private static Function<StatementRequest, SqlResult> withQuirks(Function<StatementRequest, SqlResult> listing) {
        return request -> request.account().quirks().applyToListing(request.execution(), listing.apply(request));
    }
}
