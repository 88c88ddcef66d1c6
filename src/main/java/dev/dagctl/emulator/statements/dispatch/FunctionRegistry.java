package dev.dagctl.emulator.statements.dispatch;

import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** The system functions that the emulator implements itself, rather than leaving them to the engine. */
public final class FunctionRegistry {
    /** Computes a function's value. No argument is NULL. */
    public interface Body {
        SqlValue call(QueryContext context, List<String> arguments);
    }

    private record Definition(int minArguments, int maxArguments, boolean procedure, Body body) {}

    private final Map<String, Definition> definitions = new HashMap<>();

    public boolean contains(QualifiedName name) {
        return name.parts().size() == 1 && definitions.containsKey(name.name());
    }

    SqlValue call(QueryContext context, QualifiedName name, List<SqlValue> arguments) {
        Definition definition = Objects.requireNonNull(definitions.get(name.name()));
        if (arguments.size() < definition.minArguments() || arguments.size() > definition.maxArguments()) {
            boolean few = arguments.size() < definition.minArguments();
            throw SqlError.compilation(
                    few ? 938 : 939,
                    "22023",
                    "%s arguments for function [%s]".formatted(few ? "not enough" : "too many", name.name()));
        }
        if (definition.procedure() && !context.isExecuting()) {
            return SqlValue.NULL;
        }
        if (arguments.stream().anyMatch(argument -> argument.content() == null)) {
            if (definition.procedure()) {
                throw SqlErrors.withUnknownCode("An argument of %s is NULL.", name.name());
            }
            return SqlValue.NULL;
        }
        return definition
                .body()
                .call(
                        context,
                        arguments.stream()
                                .map(argument -> String.valueOf(argument.content()))
                                .toList());
    }

    public void add(String name, int minArguments, int maxArguments, Body body) {
        definitions.put(name, new Definition(minArguments, maxArguments, false, body));
    }

    /** Adds a system procedure. It is not called while a statement is only compiled, and a NULL argument is an error. */
    public void addProcedure(String name, int minArguments, int maxArguments, Body body) {
        definitions.put(name, new Definition(minArguments, maxArguments, true, body));
    }

    /** Adds a function without arguments that returns text about the session. */
    public void addSessionValue(String name, ResultBuilder.CellValue<QueryContext> value) {
        add(name, 0, 0, (context, arguments) -> SqlValue.text(Objects.toString(value.valueOf(context), null)));
    }

    /** Adds a function with a side effect, which is not called while a query is only compiled. */
    public void addAction(String name, int maxArguments, BiFunction<StatementRequest, List<String>, String> action) {
        add(
                name,
                1,
                maxArguments,
                (context, arguments) -> context.isExecuting()
                        ? SqlValue.text(action.apply(context.request(), arguments))
                        : SqlValue.NULL);
    }
}
