package dev.dagctl.emulator.statements.session;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.session.QueryExecution;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.dispatch.FunctionRegistry;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The system functions that report on the session, wait, or cancel a query. None needs a warehouse. */
public final class SessionFunctions {

    private SessionFunctions() {}

    public static void register(FunctionRegistry functions) {
        functions.addSessionValue("CURRENT_ACCOUNT", context -> ObjectCatalog.ACCOUNT_LOCATOR);
        functions.addSessionValue("CURRENT_ACCOUNT_NAME", context -> ObjectCatalog.ACCOUNT_LOCATOR);
        functions.addSessionValue("CURRENT_ORGANIZATION_NAME", context -> ObjectCatalog.ORGANIZATION);
        functions.addSessionValue("CURRENT_REGION", context -> "LOCAL");
        functions.addSessionValue("CURRENT_VERSION", context -> "0.0.0");
        functions.addSessionValue(
                "CURRENT_USER", context -> context.request().session().user());
        functions.addSessionValue("CURRENT_ROLE", context -> context.request().role());
        functions.addSessionValue(
                "CURRENT_SESSION", context -> context.request().session().id());
        functions.addSessionValue(
                "CURRENT_WAREHOUSE",
                context -> context.request().hasWarehouse()
                        ? context.request().session().context().warehouse()
                        : null);
        functions.addSessionValue("CURRENT_DATABASE", context -> context.scope().database());
        functions.addSessionValue("CURRENT_SCHEMA", context -> context.scope().schema());
        functions.addSessionValue("CURRENT_SECONDARY_ROLES", context -> secondaryRoles(context.request()));
        functions.add("LAST_QUERY_ID", 0, 1, (context, arguments) -> {
            if (!arguments.isEmpty() && !arguments.get(0).equals("-1")) {
                throw SqlError.unsupported("LAST_QUERY_ID of an earlier statement");
            }
            return SqlValue.text(context.request().session().lastQueryId());
        });
        functions.add(
                "IS_ROLE_IN_SESSION",
                1,
                1,
                (context, arguments) -> SqlValue.bool(context.request().access().includesRole(arguments.get(0))));
        functions.addAction("SYSTEM$WAIT", 2, SessionFunctions::waitFor);
        functions.addAction("SYSTEM$CANCEL_QUERY", 1, (request, arguments) -> cancelQuery(request, arguments.get(0)));
    }

    private static String secondaryRoles(StatementRequest request) {
        boolean all = request.session().context().secondaryRoles();
        String roles = RoleAccess.rolesGrantedTo(
                        request.catalog(), request.session().user())
                .stream()
                .filter(role -> all && !role.equals(request.role()))
                .collect(Collectors.joining(","));
        return "{\"roles\":%s,\"value\":\"%s\"}".formatted(SqlText.jsonString(roles), all ? "ALL" : "");
    }

    /**
     * Runs SYSTEM$WAIT. It ends when the time has passed in real time or on the account's clock, so that a test can
     * skip ahead.
     */
    private static String waitFor(StatementRequest request, List<String> arguments) {
        String unit = arguments.size() > 1 ? arguments.get(1).toUpperCase(Locale.ROOT) : "SECONDS";
        if (!arguments.get(0).matches("\\d{1,9}")
                || Arrays.stream(TimeUnit.values())
                        .noneMatch(each -> each.name().equals(unit))) {
            throw SqlErrors.invalidValue(String.join(", ", arguments), "SYSTEM$WAIT");
        }
        long nanos = TimeUnit.valueOf(unit).toNanos(Long.parseLong(arguments.get(0)));
        long start = System.nanoTime();
        Instant end = request.catalog().now().plusNanos(nanos);
        request.execution().await(millis -> {
            TimeUnit.NANOSECONDS.sleep(
                    Math.min(TimeUnit.MILLISECONDS.toNanos(millis), nanos - (System.nanoTime() - start)));
            request.throwIfCanceled();
            return System.nanoTime() - start >= nanos
                    || !request.catalog().now().isBefore(end);
        });
        return "waited " + arguments.get(0) + " " + unit.toLowerCase(Locale.ROOT);
    }

    /**
     * Documented: a user may cancel their own queries, those of a user they own or on a warehouse they operate, and the
     * runs of their tasks.
     */
    private static String cancelQuery(StatementRequest request, String id) {
        for (QueryExecution running : request.account().queries().running()) {
            if (running.id().equals(id)) {
                if (!QueryHistory.mayAccess(request, running, "OPERATE")) {
                    throw SqlErrors.insufficientPrivileges(
                            ObjectKey.of(CatalogKind.USER, running.session().user()));
                }
                running.cancel(SqlError.canceled());
                return "query [" + id + "] terminated.";
            }
        }
        return "Identified SQL statement is not currently executing.";
    }
}
