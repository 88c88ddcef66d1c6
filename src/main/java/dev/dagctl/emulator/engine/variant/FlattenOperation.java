package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.ArrayValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.engine.variant.VariantValue.ObjectValue;
import java.util.regex.Pattern;

/**
 * Lists the rows of FLATTEN for one input, as a JSON array. A row names its container by a JSON pointer, because a copy
 * in each row would take space that grows with the square of the input.
 */
final class FlattenOperation {
    private static final Pattern PLAIN_KEY = Pattern.compile("\\w+");

    private final StringBuilder rows = new StringBuilder();
    private final String mode;
    private final boolean recursive;

    private FlattenOperation(String mode, boolean recursive) {
        this.mode = mode;
        this.recursive = recursive;
    }

    /** The arguments are the input, its path, the mode, and whether to recurse. */
    static String rows(CallArguments call) {
        FlattenOperation flatten = new FlattenOperation(call.text(2), call.flag(3, false));
        flatten.expand(call.value(0), call.text(1), "");
        return "[" + flatten.rows + "]";
    }

    private void expand(VariantValue container, String path, String pointer) {
        if (container instanceof ObjectValue object && !mode.equals("ARRAY")) {
            object.members().forEach((key, value) -> {
                VariantText.quote(key, startRow().append("\"key\":"));
                String step = PLAIN_KEY.matcher(key).matches() ? (path.isEmpty() ? "" : ".") + key : "['" + key + "']";
                finishRow(value, path + step, pointer, key);
            });
        } else if (container instanceof ArrayValue array && !mode.equals("OBJECT")) {
            for (int index = 0; index < array.items().size(); index++) {
                if (array.items().get(index) != Keyword.UNDEFINED) {
                    startRow().append("\"index\":").append(index);
                    finishRow(array.items().get(index), path + "[" + index + "]", pointer, String.valueOf(index));
                }
            }
        }
    }

    private StringBuilder startRow() {
        return rows.append(rows.isEmpty() ? "{" : ",{");
    }

    private void finishRow(VariantValue value, String path, String pointer, String step) {
        VariantText.quote(path, rows.append(",\"path\":"));
        VariantText.quote(VariantText.stored(value), rows.append(",\"value\":"));
        if (!pointer.isEmpty()) {
            VariantText.quote(pointer, rows.append(",\"container\":"));
        }
        rows.append('}');
        if (recursive) {
            expand(value, path, pointer + VariantPath.pointer(step));
        }
    }
}
