package dev.dagctl.emulator.engine.computed;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function that translated SQL calls through {@link JavaCallback}. Its arguments and its result are text. */
public interface JavaFunction {
    /** Its name, which is unique among all such functions. */
    String name();

    /** Computes one row. An SQL error that it throws becomes the error of the statement. */
    @Nullable
    String apply(List<@Nullable String> arguments);

    /** Returns SQL that calls this function with these expressions, which must be text. */
    default String call(String... arguments) {
        return JavaCallback.NAME + "('" + name() + "', " + String.join(", ", arguments) + ")";
    }
}
