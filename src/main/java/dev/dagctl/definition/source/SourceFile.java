package dev.dagctl.definition.source;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The text of a file, with its path as the user would write it. */
public final class SourceFile {
    private final Path path;
    private final String text;
    private final int[] lineStarts;
    private final Map<Integer, String> lines;
    private final String item;

    public SourceFile(Path path, String text) {
        this.path = path;
        this.text = text;
        this.lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(offset -> offset == 0 || text.charAt(offset - 1) == '\n')
                .toArray();
        this.lines = new HashMap<>();
        this.item = "";
    }

    private SourceFile(SourceFile file, String item) {
        this.path = file.path;
        this.text = file.text;
        this.lineStarts = file.lineStarts;
        this.lines = file.lines;
        this.item = item;
    }

    /** Returns this file as it is read for one item of a loop, so that a diagnostic in it can name the item. */
    public SourceFile forItem(String description) {
        return description.equals(item) ? this : new SourceFile(this, description);
    }

    /** Describes the loop item for which this file is read, such as {@code feed = orders}; empty outside a loop. */
    public String item() {
        return item;
    }

    public Path path() {
        return path;
    }

    public String text() {
        return text;
    }

    public SourceRange range(int start, int end) {
        return new SourceRange(this, Math.min(start, text.length()), Math.min(end, text.length()));
    }

    /** Returns the line that contains the offset, counted from 0. */
    public int lineOf(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        return found >= 0 ? found : -found - 2;
    }

    public int startOf(int line) {
        return lineStarts[line];
    }

    public int endOf(int line) {
        return line + 1 < lineStarts.length ? lineStarts[line + 1] - 1 : text.length();
    }

    /** Returns a line's text. It is cached, so that many findings on one long line share one copy. */
    public String line(int line) {
        return lines.computeIfAbsent(line, unused -> text.substring(startOf(line), endOf(line)));
    }
}
