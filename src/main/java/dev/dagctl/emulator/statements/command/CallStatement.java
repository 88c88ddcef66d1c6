package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StatementSyntax;
import dev.dagctl.emulator.statements.dispatch.FunctionRegistry;
import dev.dagctl.emulator.statements.routine.ProcedureRunner;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Runs CALL, of a stored procedure or a system function, and EXECUTE IMMEDIATE. */
public final class CallStatement {
    private CallStatement() {}

    public static SqlResult call(StatementRequest request, FunctionRegistry functions) {
        SqlCursor cursor = request.cursor();
        int start = cursor.mark();
        QualifiedName name = cursor.qualifiedName();
        if (cursor.at("!")) {
            throw cursor.unexpected();
        }
        if (!functions.contains(name) || !name.name().startsWith("SYSTEM$")) {
            return ProcedureRunner.call(request, name);
        }
        cursor.reset(start);
        return SqlResult.single(
                StatementType.SELECT, name.name(), request.evaluate(cursor.rest(), request.variables()));
    }

    public static SqlResult executeImmediate(StatementRequest request) {
        SqlCursor cursor = request.cursor();

        SqlValue sql = request.evaluate(FragmentParser.expression(cursor), request.variables());
        Map<String, SqlValue> bound = new HashMap<>();
        if (cursor.accept("USING", "(")) {
            for (String argument : cursor.commaSeparated(() -> FragmentParser.expression(cursor))) {
                bound.put(Integer.toString(bound.size() + 1), request.evaluate(argument, request.variables()));
            }
            cursor.expect(")");
        }
        cursor.expectEnd();
        return request.execute(
                StatementSyntax.split(Objects.toString(sql.content(), ""), 1).get(0),
                name -> Optional.ofNullable(bound.get(name.name())));
    }
}
