package dev.dagctl.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.LocalFolderOption;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.emulator.LocalAccountHandle;
import dev.dagctl.emulator.loading.UploadResult;
import dev.dagctl.output.text.TerminalStyle;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The {@code local put} command, which puts files on a stage of the emulator. */
@Command(
        name = "put",
        customSynopsis = "dagctl local put [OPTIONS] FILE... @STAGE[/PATH]",
        description = {
            "Puts files of up to 2 GB each on a stage of the emulator, internal or external.",
            "A file replaces one of the same name. Running auto-ingest pipes load it at once."
        },
        footer = "  dagctl local put orders.csv @analytics.raw.landing/2026/")
final class LocalPutCommand extends Subcommand {
    private record Upload(String file, UploadResult result) {}

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE... @STAGE[/PATH]",
            hideParamSyntax = true,
            description = "The files, and then the stage as @DATABASE.SCHEMA.NAME, with a folder if you want one.")
    private List<String> arguments = new ArrayList<>();

    @Mixin
    private LocalFolderOption folder;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        EmulatorAvailability.require("dagctl local put");
        String stage = arguments.get(arguments.size() - 1);
        if (arguments.size() < 2 || !stage.startsWith("@")) {
            throw new DagctlException(
                    "local put needs files and then a stage", "write the stage as @DATABASE.SCHEMA.STAGE");
        }
        Map<String, String> filesByName = checkFiles(arguments.subList(0, arguments.size() - 1));
        List<Upload> uploads = new ArrayList<>();
        try (LocalAccountHandle account =
                LocalAccountHandle.open(folder.path(context()), context().timer(), context()::report)) {
            filesByName.forEach((name, file) ->
                    uploads.add(put(account, file, stage + (stage.endsWith("/") ? "" : "/") + name, uploads)));
        } catch (IOException failed) {
            throw LocalFolderOption.failure("open", failed);
        }
        format.print(context(), () -> text(uploads), () -> json(uploads));
        return ExitCode.OK;
    }

    /** Checks all files before any is put, and returns them by the name that each will have on the stage. */
    private Map<String, String> checkFiles(List<String> files) {
        Map<String, String> byName = new LinkedHashMap<>();
        for (String file : files) {
            Path path = context().directory().resolve(file);
            if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
                throw new DagctlException("cannot put %s: it is not a readable file".formatted(file));
            }
            if (path.toFile().length() > LocalAccountHandle.MAX_STAGED_FILE_BYTES) {
                throw new DagctlException(
                        "cannot put %s: it is larger than 2 GB".formatted(file), "split it into smaller files");
            }
            String other = byName.put(String.valueOf(path.getFileName()), file);
            if (other != null) {
                throw new DagctlException(
                        "%s and %s would have the same name on the stage".formatted(other, file),
                        "put them in different folders");
            }
        }
        return byName;
    }

    private Upload put(LocalAccountHandle account, String file, String target, List<Upload> earlier) {
        try (InputStream bytes = Files.newInputStream(context().directory().resolve(file))) {
            return new Upload(file, account.put(bytes, target));
        } catch (IOException failed) {
            if (!earlier.isEmpty()) {
                context().report(text(earlier));
            }
            throw new DagctlException("cannot put %s: %s".formatted(file, failed.getMessage()), null, failed);
        }
    }

    private static String text(List<Upload> uploads) {
        List<String> lines = new ArrayList<>();
        for (Upload upload : uploads) {
            UploadResult result = upload.result();
            lines.add("Put %s at %s (%s)."
                    .formatted(upload.file(), result.target(), Messages.count(result.size(), "byte")));
            for (UploadResult.PipeOutcome pipe : result.pipes()) {
                String reason = pipe.reason();
                lines.add("  Pipe " + pipe.pipe() + ": " + pipe.status()
                        + (pipe.rows() > 0 ? ", " + Messages.count(pipe.rows(), "row") : "")
                        + (reason == null ? "" : " (" + Messages.oneLine(reason) + ")"));
            }
        }
        return lines.stream().map(TerminalStyle::printable).collect(Collectors.joining("\n"));
    }

    private static JsonNode json(List<Upload> uploads) {
        return Json.object()
                .set(
                        "files",
                        Json.array(
                                uploads,
                                upload -> Json.object()
                                        .put("file", upload.file())
                                        .put("target", upload.result().target())
                                        .put("size", upload.result().size())
                                        .put("md5", upload.result().md5())
                                        .set(
                                                "pipes",
                                                Json.array(
                                                        upload.result().pipes(),
                                                        pipe -> Json.object()
                                                                .put("pipe", pipe.pipe())
                                                                .put("status", pipe.status())
                                                                .put("rows", pipe.rows())
                                                                .put("reason", pipe.reason())))));
    }
}
