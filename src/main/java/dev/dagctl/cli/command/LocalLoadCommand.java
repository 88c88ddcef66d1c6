package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.LocalFolderOption;
import dev.dagctl.common.DagctlException;
import dev.dagctl.emulator.LocalAccountHandle;
import dev.dagctl.emulator.loading.LoadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code local load} command, which loads a data file into a table of the emulator. */
@Command(
        name = "load",
        description = {
            "Loads a CSV, JSON or Parquet file into a table of the emulator. A failed load changes nothing.",
            "Columns are matched by name. If the table does not exist, it is created from the file."
        },
        footer = "  dagctl local load analytics.raw.orders orders.csv")
final class LocalLoadCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "The table, as DATABASE.SCHEMA.NAME.")
    private String table = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The file to load. A CSV file needs a header.")
    private Path file = Path.of("");

    @Mixin
    private LocalFolderOption folder;

    @Option(names = "--replace", description = "Delete the table's rows first.")
    private boolean replace;

    @Option(names = "--role", paramLabel = "ROLE", description = "The role to load as. Default: ACCOUNTADMIN.")
    private @Nullable String role;

    @Option(
            names = "--dates",
            paramLabel = "day-first|month-first",
            description = "How to read 01/02/2026, if the file is ambiguous.")
    private @Nullable String dates;

    @Option(
            names = "--decimal",
            paramLabel = "comma|point",
            description = "How to read 1,234, if the file is ambiguous.")
    private @Nullable String decimal;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The file's encoding, such as windows-1252. Default: detected, and printed unless UTF-8.")
    private @Nullable String encoding;

    @Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The line number of the CSV header, if a title precedes it.")
    private @Nullable Integer headerLine;

    @Override
    public Integer call() {
        EmulatorAvailability.require("dagctl local load");
        LoadOptions options = new LoadOptions(
                table,
                role,
                replace,
                isFirstChoice("--dates", dates, "day-first", "month-first"),
                isFirstChoice("--decimal", decimal, "comma", "point"),
                encoding,
                headerLine);
        if (headerLine != null && headerLine < 1) {
            throw new DagctlException("--header-line must be 1 or more");
        }
        Path path = context().directory().resolve(file);
        if (Files.isDirectory(path) || !Files.isReadable(path)) {
            throw new DagctlException("cannot load %s: it is not a readable file".formatted(file));
        }
        try (InputStream bytes = Files.newInputStream(path);
                LocalAccountHandle account = LocalAccountHandle.open(
                        folder.path(context()), context().timer(), context()::report)) {
            context().print(account.load(bytes, options));
        } catch (IOException failed) {
            throw new DagctlException("cannot load %s: %s".formatted(file, failed.getMessage()), null, failed);
        }
        return ExitCode.OK;
    }

    private static @Nullable Boolean isFirstChoice(String option, @Nullable String given, String first, String second) {
        if (given != null && !given.equals(first) && !given.equals(second)) {
            throw new DagctlException("%s is neither %s nor %s".formatted(option, first, second));
        }
        return given == null ? null : given.equals(first);
    }
}
