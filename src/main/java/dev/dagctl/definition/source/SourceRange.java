package dev.dagctl.definition.source;

import dev.dagctl.model.Finding;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A range of a file, as offsets into its text. */
public record SourceRange(SourceFile source, int start, int end) {
    /** The start of credentials that were written into a definition by mistake. */
    private static final Pattern CREDENTIALS = Pattern.compile(
            "(?i)\\b(?:credentials?|aws_key_id|aws_secret_key|aws_token|azure_sas_token|master_key)['\"]?\\s*+[:=]"
                    + "|\\b(?:s3\\w*+|gcs|azure|https)://(?:[^\\s?]*+\\?|(?=[^\\s/@:]*+:[^\\s@]*+@))");

    private static String withoutCredentials(String line) {
        Matcher start = CREDENTIALS.matcher(line);
        return start.find() && !line.substring(start.end()).isBlank() ? line.substring(0, start.end()) + " ..." : line;
    }

    public Finding.FileLocation toFileLocation() {
        int line = source.lineOf(start);
        int column = source.text().codePointCount(source.startOf(line), start) + 1;
        int width = source.text().codePointCount(start, Math.max(start, Math.min(end, source.endOf(line))));
        return new Finding.FileLocation(
                source.path().toString(), line + 1, column, Math.max(1, width), withoutCredentials(source.line(line)));
    }

    public boolean isFollowedBy(Pattern pattern) {
        return pattern.matcher(source.text())
                .region(end, source.text().length())
                .lookingAt();
    }

    @Override
    public String toString() {
        return source.path() + ":" + (source.lineOf(start) + 1);
    }
}
