package dev.dagctl.standin.loading;

import dev.dagctl.standin.catalog.Errors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Readies a CSV file for DuckDB's reader. Left to itself that would guess the layout, skip what does not fit, and count
 * rows where people count lines.
 */
final class CsvFile {
    private static final String DELIMITERS = ",;\t|";
    private static final int MAX_ROW_CHARACTERS = 500_000;

    private final BufferedReader text;
    private char delimiter;

    /** Whether the header has a blank after each delimiter, which is then no part of a value either. */
    private boolean spaced;

    private int line;
    private int firstLine;

    private CsvFile(BufferedReader text) {
        this.text = text;
    }

    /** Writes the rows to {@code clean} in UTF-8, without the header and the empty lines. */
    static Layout prepare(BufferedReader text, Path clean) throws IOException {
        CsvFile file = new CsvFile(text);
        List<String> header = file.header();
        int headerLine = file.firstLine;
        IntStream.Builder lines = IntStream.builder();
        try (Writer out = Files.newBufferedWriter(clean)) {
            for (List<String> row = file.next(); !row.isEmpty(); row = file.next()) {
                if (row.size() < header.size()
                        || !row.subList(header.size(), row.size()).stream().allMatch(String::isBlank)) {
                    throw Layout.fault(
                            "line " + file.firstLine,
                            "it has %s value(s), but the header on line %s has %s",
                            row.size(),
                            headerLine,
                            header.size());
                }
                out.write(row.stream()
                        .limit(header.size())
                        .map(cell -> '"' + cell.replace("\"", "\"\"") + '"')
                        .collect(Collectors.joining(",", "", "\n")));
                lines.add(file.firstLine);
            }
        }
        String query =
                "FROM read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', columns = %s)"
                        .formatted(Layout.literal(clean), Layout.columns(header.size(), "VARCHAR"));
        return new Layout(query, header, Map.of(), false, Layout.byLine(lines));
    }

    /** The delimiter is the one that a spreadsheet's {@code sep=} line names, or else the header's most frequent. */
    private List<String> header() throws IOException {
        String first = readLine();
        while (first != null && first.isBlank()) {
            first = readLine();
        }
        if (first == null) {
            throw Errors.withUnknownCode("the file is empty");
        }
        String bare = first.replaceAll("\"[^\"]*+\"", "");
        delimiter = (char) DELIMITERS
                .chars()
                .boxed()
                .max(Comparator.comparing(
                        each -> bare.chars().filter(each::equals).count()))
                .orElseThrow()
                .intValue();
        spaced = !bare.replace(delimiter + " ", "").contains(String.valueOf(delimiter));
        List<String> names = first.matches("(?i)sep=.") ? List.of() : split(first);
        names = new ArrayList<>(names.stream().allMatch(String::isBlank) ? next() : names);
        while (!names.isEmpty() && names.get(names.size() - 1).isBlank()) {
            names.remove(names.size() - 1);
        }
        if (names.isEmpty() || names.stream().anyMatch(name -> name.isBlank() || name.matches("[-+\\d\\s.,/:]+"))) {
            throw Layout.fault("line " + line, "the first row must be a header, with a name for each column");
        }
        return names;
    }

    /** The next row that holds anything; empty at the end. */
    private List<String> next() throws IOException {
        for (String start = readLine(); start != null; start = readLine()) {
            List<String> row = split(start);
            if (!row.stream().allMatch(String::isBlank)) {
                return row;
            }
        }
        return List.of();
    }

    /** Reads on while a quote is open. */
    private List<String> split(String start) throws IOException {
        firstLine = line;
        List<String> cells = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        StringBuilder row = new StringBuilder(start);
        boolean quoted = false;
        boolean closed = false;
        for (int at = 0; at < row.length() || quoted; at++) {
            if (at == row.length()) {
                String more = readLine();
                if (more == null || at > MAX_ROW_CHARACTERS) {
                    throw Layout.fault("line " + firstLine, "a quote is opened and not closed");
                }
                row.append('\n').append(more);
            }
            char next = row.charAt(at);
            if (quoted && next == '"') {
                quoted = at + 1 < row.length() && row.charAt(at + 1) == '"';
                closed = !quoted;
                cell.append(quoted ? String.valueOf(row.charAt(++at)) : "");
            } else if (!quoted && next == delimiter) {
                cells.add(cell.toString());
                cell.setLength(0);
                closed = false;
                at += spaced && at + 1 < row.length() && row.charAt(at + 1) == ' ' ? 1 : 0;
            } else if (closed) {
                if (next != ' ') {
                    throw Layout.fault(
                            "line " + line, "text follows a closing quote; a quote inside a value is written twice");
                }
            } else if (next == '"' && cell.chars().allMatch(blank -> blank == ' ')) {
                cell.setLength(0);
                quoted = true;
            } else {
                cell.append(next);
            }
        }
        cells.add(cell.toString());
        return cells;
    }

    /** As {@link BufferedReader#readLine}, but never without bound. */
    private @Nullable String readLine() throws IOException {
        line++;
        StringBuilder found = new StringBuilder();
        int next = text.read();
        for (; next >= 0 && next != '\n' && next != '\r'; next = text.read()) {
            if (next == 0 || found.append((char) next).length() > MAX_ROW_CHARACTERS) {
                throw Layout.fault(
                        "line " + line,
                        "it holds a NUL character, or is longer than %s characters",
                        MAX_ROW_CHARACTERS);
            }
        }
        text.mark(1);
        if (next != '\r' || text.read() != '\n') {
            text.reset();
        }
        return next < 0 && found.isEmpty() ? null : found.toString();
    }
}
