package dev.dagctl.emulator.statements.session;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.session.UserSession;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs USE, ALTER SESSION, SET, UNSET and the transaction statements. */
public final class SessionStatements {
    private SessionStatements() {}

    public static SqlResult use(StatementRequest request) {
        request.requireCallersRights();
        SqlCursor cursor = request.cursor();
        UserSession.Context context = request.session().context();
        if (cursor.accept("SECONDARY", "ROLES") || cursor.accept("SECONDARY", "ROLE")) {
            if (!cursor.at("ALL") && !cursor.at("NONE")) {
                throw request.unsupported();
            }
            context = context.withRoles(context.role(), cursor.next().is("ALL"));
        } else {
            Optional<CatalogKind> kind = request.parseKind(false);
            QualifiedName name = request.parseName();
            context = using(
                    request,
                    request.scope()
                            .key(
                                    kind.orElse(name.parts().size() == 1 ? CatalogKind.DATABASE : CatalogKind.SCHEMA),
                                    name));
        }
        cursor.expectEnd();
        request.session().use(context);
        return done(StatementType.USE);
    }

    public static SqlResult alter(StatementRequest request) {
        request.requireCallersRights();
        SqlCursor cursor = request.cursor();
        Map<String, String> parameters = request.session().parameters();
        if (cursor.accept("UNSET")) {
            List<String> names =
                    cursor.commaSeparated(() -> parameter(cursor.identifier()).name());
            cursor.expectEnd();
            names.forEach(parameters::remove);
        } else {
            cursor.expect("SET");
            Map<String, String> values = new HashMap<>();
            do {
                PropertySetting setting = PropertySetting.read(cursor);
                values.put(setting.name(), parameter(setting.name()).reader().read(setting));
            } while (cursor.accept(",") || !cursor.atEnd());
            values.forEach((name, value) -> parameter(name).requireSupported(value));
            if (values.containsKey("AUTOCOMMIT")) {
                // Documented: setting AUTOCOMMIT commits the open transaction.
                request.endTransaction(true);
            }
            parameters.putAll(values);
        }
        return done(StatementType.ALTER_SESSION);
    }

    public static SqlResult variable(StatementRequest request, boolean set) {
        request.requireCallersRights();
        SqlCursor cursor = request.cursor();
        boolean several = cursor.accept("(");
        List<String> names = several ? cursor.commaSeparated(cursor::identifier) : List.of(cursor.identifier());
        if (several) {
            cursor.expect(")");
        }
        if (!set) {
            cursor.expectEnd();
            names.forEach(request.session().variables()::remove);
        } else if (several) {
            cursor.expect("=");
            String values = cursor.at("(", "SELECT") || cursor.at("(", "WITH")
                    ? cursor.parenthesized()
                    : "SELECT " + cursor.parenthesized();
            cursor.expectEnd();
            SqlResult row = request.execute(values, request.variables());
            if (row.columns().size() != names.size() || row.rows().size() != 1) {
                throw SqlErrors.compilationError(
                        "SET needs one row with a value for each of its %d variables.", names.size());
            }
            for (int i = 0; i < names.size(); i++) {
                request.session().variables().put(names.get(i), row.value(0, i));
            }
        } else {
            cursor.expect("=");
            request.session().variables().put(names.get(0), request.evaluate(cursor.rest(), request.variables()));
        }
        return StatementRequest.success();
    }

    public static SqlResult transaction(StatementRequest request, String verb) {
        SqlCursor cursor = request.cursor();
        boolean begins = verb.equals("BEGIN") || verb.equals("START");
        if (verb.equals("START") || (begins && cursor.at("TRANSACTION"))) {
            cursor.expect("TRANSACTION");
        } else {
            cursor.accept("WORK");
        }
        if (begins && cursor.accept("NAME")) {
            cursor.identifier();
        }
        cursor.expectEnd();

        if (!begins) {
            request.endTransaction(verb.equals("COMMIT"));
        } else if (request.call().inCallersTransaction()) {
            throw SqlError.unsupported("a procedure's own transaction inside that of its caller");
        } else {
            request.session().engine().begin();
        }
        return done(StatementType.TRANSACTION);
    }

    private static UserSession.Context using(StatementRequest request, ObjectKey key) {
        UserSession session = request.session();
        UserSession.Context context = session.context();
        CatalogEntry entry = request.catalog().find(key).orElseThrow(SqlErrors::cannotBePerformed);
        if (key.kind() == CatalogKind.ROLE) {
            if (session.task().isPresent()
                    || !RoleAccess.ofUser(request.catalog(), session.user()).includesRole(key.name())) {
                throw new SqlError(
                        3013,
                        "42501",
                        "SQL access control error:\nRequested role '" + key.name()
                                + "' is not assigned to the executing user.");
            }
            return context.withRoles(key.name(), context.secondaryRoles());
        }
        if (!request.access().canSee(entry)) {
            throw SqlErrors.cannotBePerformed();
        }
        return switch (key.kind()) {
            case WAREHOUSE -> context.withWarehouse(key.name());
            case SCHEMA -> context.in(key.database(), key.name());
            case DATABASE ->
                context.in(
                        key.name(),
                        request.catalog()
                                .find(key.child(CatalogKind.SCHEMA, "PUBLIC"))
                                .map(CatalogEntry::name)
                                .orElse(null));
            default -> throw SqlErrors.cannotBePerformed();
        };
    }

    private static ParameterDefinition parameter(String name) {
        return ParameterDefinition.find(name)
                .filter(parameter -> parameter.scope() == ParameterDefinition.Scope.SESSION)
                .orElseThrow(() -> SqlError.compilation(1006, "22023", "invalid parameter '" + name + "'"));
    }

    private static SqlResult done(StatementType type) {
        return SqlResult.status(type, "Statement executed successfully.");
    }
}
