package dev.dagctl.standin.scripting;

import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.Value;

/** What a block needs of its session. A failure is a {@code SqlError}. */
public interface Host {
    Result execute(String sql, Variables variables);

    Value evaluate(String expression, Variables variables);

    Value cast(Value value, ColumnType type);

    void throwIfCanceled();
}
