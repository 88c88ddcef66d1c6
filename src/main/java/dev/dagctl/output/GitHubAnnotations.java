package dev.dagctl.output;

import dev.dagctl.model.Finding;
import dev.dagctl.output.text.TerminalStyle;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Formats diagnostics as GitHub Actions workflow commands, which annotate the lines of a pull request. */
public final class GitHubAnnotations {
    private GitHubAnnotations() {}

    /**
     * Paths are made relative to the checkout, because GitHub resolves them from there whatever the working directory
     * is.
     */
    public static String of(List<Finding> diagnostics, Path directory, Path checkout) {
        return diagnostics.stream()
                .map(finding -> annotation(finding, directory, checkout))
                .collect(Collectors.joining());
    }

    private static String annotation(Finding finding, Path directory, Path checkout) {
        Finding.FileLocation location = finding.fileLocation();
        return "::%s file=%s,line=%s,col=%s,endColumn=%s,title=%s::%s\n"
                .formatted(
                        finding.severity(),
                        property(path(directory.resolve(location.file()).normalize(), checkout)),
                        location.line(),
                        location.column(),
                        location.column() + Math.max(1, location.width()) - 1,
                        property(finding.code()),
                        message(finding.message() + (finding.hint().isEmpty() ? "" : "\nhint: " + finding.hint())));
    }

    private static String path(Path file, Path checkout) {
        return (file.startsWith(checkout) ? checkout.relativize(file) : file)
                .toString()
                .replace(file.getFileSystem().getSeparator(), "/");
    }

    private static String message(String text) {
        return TerminalStyle.printable(text).replace("%", "%25").replace("\n", "%0A");
    }

    private static String property(String text) {
        return message(text).replace(":", "%3A").replace(",", "%2C");
    }
}
