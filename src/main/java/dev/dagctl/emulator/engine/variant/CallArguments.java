package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of a {@link VariantOperation} for one row. DuckDB passes each as text. */
record CallArguments(VariantOperation operation, List<@Nullable String> cells) {
    /** Ends an operation with the result NULL, because an argument that it needs is NULL. */
    static final class NullArgument extends RuntimeException {
        private static final long serialVersionUID = 1;

        NullArgument() {
            super(null, null, false, false);
        }
    }

    int count() {
        return cells.size();
    }

    boolean isNull(int index) {
        return cells.get(index) == null;
    }

    String text(int index) {
        String cell = cells.get(index);
        if (cell == null) {
            throw new NullArgument();
        }
        return cell;
    }

    long integer(int index) {
        return Long.parseLong(text(index));
    }

    /** Reads an optional boolean argument. */
    boolean flag(int index, boolean absent) {
        return index < count() ? Boolean.parseBoolean(text(index)) : absent;
    }

    VariantValue value(int index) {
        return VariantText.read(text(index));
    }

    /** Reads a value that may be NULL, as an array would hold it. */
    VariantValue element(int index) {
        return isNull(index) ? Keyword.UNDEFINED : value(index);
    }

    List<VariantValue> array(int index) {
        VariantValue value = value(index);
        if (value instanceof VariantValue.ArrayValue array) {
            return array.items();
        }
        throw value.isNull()
                ? new NullArgument()
                : new SqlError(100107, "22000", "Not an array: 'argument %d of %s'".formatted(index + 1, operation));
    }

    Map<String, VariantValue> object(int index) {
        VariantValue value = value(index);
        if (value instanceof VariantValue.ObjectValue object) {
            return object.members();
        }
        throw value.isNull() ? new NullArgument() : ScalarOperations.cannotCast(value, "OBJECT");
    }
}
