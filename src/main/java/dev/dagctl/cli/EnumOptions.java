package dev.dagctl.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Has every option that takes an enum spell its values one way, {@code sql-api}, in help, completion and errors. */
final class EnumOptions {
    private EnumOptions() {}

    static void respell(CommandSpec command) {
        for (OptionSpec option : List.copyOf(command.options())) {
            if (option.type().isEnum()) {
                Map<String, Object> values = new LinkedHashMap<>();
                for (Object value : option.type().getEnumConstants()) {
                    values.put(spelling(((Enum<?>) value).name()), value);
                }
                command.remove(option);
                command.addOption(option.toBuilder()
                        .completionCandidates(values.keySet())
                        .converters(written -> read(written, values))
                        .build());
            }
        }
        command.subcommands().values().forEach(below -> respell(below.getCommandSpec()));
    }

    private static Object read(String written, Map<String, Object> values) {
        Object value = values.get(spelling(written));
        if (value == null) {
            throw new CommandLine.TypeConversionException(
                    "\"%s\" is not one of %s".formatted(written, String.join(", ", values.keySet())));
        }
        return value;
    }

    private static String spelling(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
