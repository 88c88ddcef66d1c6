package dev.dagctl.emulator.engine.computed;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A function that is computed in Java. Arguments and results are text, and a NULL argument gives NULL. A value that a
 * function cannot handle gives NULL too, so that the calling SQL decides whether that is an error.
 */
public enum ComputedFunction implements JavaFunction {
    READ_DATE_TIME,
    READ_NUMBER,
    PRINT_NUMBER,
    ROUND,
    UPPER,
    DIGEST,
    NAMED_UUID,
    EDIT_DISTANCE,
    JARO_WINKLER,
    BYTES_TO_LETTERS,
    LETTERS_TO_BYTES;

    @Override
    public @Nullable String apply(List<@Nullable String> arguments) {
        List<String> present = arguments.stream().filter(Objects::nonNull).toList();
        return present.size() == arguments.size() ? compute(present) : null;
    }

    private @Nullable String compute(List<String> arguments) {
        String first = arguments.get(0);
        return switch (this) {
            case READ_DATE_TIME -> DateTimeReader.read(first, arguments.get(1), Integer.parseInt(arguments.get(2)));
            case READ_NUMBER -> NumberFormatModel.read(first, arguments.get(1));
            case PRINT_NUMBER -> NumberFormatModel.print(first, arguments.get(1));
            case ROUND ->
                new BigDecimal(first)
                        .setScale(Integer.parseInt(arguments.get(1)), RoundingMode.valueOf(arguments.get(2)))
                        .toPlainString();
            case UPPER -> first.toUpperCase(Locale.ROOT);
            case DIGEST -> TextAlgorithms.digest(first, arguments.get(1));
            case NAMED_UUID -> TextAlgorithms.namedUuid(first, arguments.get(1));
            case EDIT_DISTANCE -> Integer.toString(TextAlgorithms.editDistance(first, arguments.get(1)));
            case JARO_WINKLER -> Integer.toString(TextAlgorithms.jaroWinkler(first, arguments.get(1)));
            case BYTES_TO_LETTERS -> TextAlgorithms.bytesToLetters(first);
            case LETTERS_TO_BYTES -> TextAlgorithms.lettersToBytes(first);
        };
    }
}
