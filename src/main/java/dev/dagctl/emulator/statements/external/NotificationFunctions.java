package dev.dagctl.emulator.statements.external;

import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.model.UserFunction;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.statements.core.QueryContext;
import java.util.List;
import java.util.stream.IntStream;

/** The functions of SNOWFLAKE.NOTIFICATION, which build the arguments of SYSTEM$SEND_SNOWFLAKE_NOTIFICATION as JSON text. */
public final class NotificationFunctions {
    private static final String EMAIL =
            "TO_JSON(OBJECT_CONSTRUCT(a, OBJECT_CONSTRUCT('subject', b, 'toAddress', c%s)))";

    private NotificationFunctions() {}

    public static List<UserFunction> find(QueryContext context, QualifiedName name) {
        if (!name.equals(QualifiedName.of("SNOWFLAKE", "NOTIFICATION", name.name()))) {
            return List.of();
        }
        ColumnType text = ColumnType.TEXT;
        ColumnType array = ColumnType.ARRAY;
        return switch (name.name()) {
            case "TEXT_PLAIN" -> List.of(message(context, "text/plain"));
            case "TEXT_HTML" -> List.of(message(context, "text/html"));
            case "APPLICATION_JSON" -> List.of(message(context, "application/json"));
            case "INTEGRATION" -> List.of(function(context, "TO_JSON(OBJECT_CONSTRUCT(a, OBJECT_CONSTRUCT()))", text));
            case "EMAIL_INTEGRATION_CONFIG" ->
                List.of(
                        function(context, EMAIL.formatted(""), text, text, array),
                        function(
                                context,
                                EMAIL.formatted(", 'ccAddress', d, 'bccAddress', e"),
                                text,
                                text,
                                array,
                                array,
                                array));
            case "SANITIZE_WEBHOOK_CONTENT" ->
                List.of(function(
                        context,
                        "REPLACE(REPLACE(a, 'SNOWFLAKE_WEBHOOK_SECRET', 'REDACTED'), 'SNOWFLAKE_WEBHOOK_MESSAGE', 'REDACTED')",
                        text));
            default -> List.of();
        };
    }

    private static UserFunction message(QueryContext context, String contentType) {
        return function(context, "TO_JSON(OBJECT_CONSTRUCT('" + contentType + "', a))", ColumnType.TEXT);
    }

    /** Returns a function whose parameters are named A, B and so on. */
    private static UserFunction function(QueryContext context, String body, ColumnType... types) {
        List<TableColumn> parameters = IntStream.range(0, types.length)
                .mapToObj(index -> TableColumn.of(OutputColumn.of(Character.toString('A' + index), types[index])))
                .toList();
        return new UserFunction(
                parameters,
                List.of(TableColumn.of(OutputColumn.of("JSON", ColumnType.TEXT))),
                false,
                false,
                () -> body,
                context);
    }
}
