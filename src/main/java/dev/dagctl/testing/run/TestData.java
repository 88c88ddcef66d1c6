package dev.dagctl.testing.run;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceFiles;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.tests.TableRows;
import dev.dagctl.definition.tests.TableRows.WrittenCell;
import dev.dagctl.definition.tests.TableRows.WrittenRow;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows and files of one test, and reports each value that does not fit its column. */
final class TestData {
    private static final int MAX_FILE_BYTES = 10 << 20;
    private static final int MAX_FILE_ROWS = 20_000;

    /** A JSON file with no rows, which the reader refuses because it names no column. */
    private static final Pattern EMPTY_LIST = Pattern.compile("\\uFEFF?\\s*+\\[\\s*+]\\s*+");

    /** A row with a value for each column that it names. */
    record TypedRow(SourceRange location, Map<TypedColumn, @Nullable Object> values) {}

    private final EmulatorControl emulator;
    private final Path directory;
    private final FindingCollector diagnostics;

    TestData(EmulatorControl emulator, Path directory, FindingCollector diagnostics) {
        this.emulator = emulator;
        this.directory = directory;
        this.diagnostics = diagnostics;
    }

    /**
     * Returns the rows, without the cells that have a mistake.
     *
     * @param stored whether the values must fit the columns' sizes. An expected value that does not is only different.
     */
    List<TypedRow> rows(ResolvedStep.NamedRows named, List<TypedColumn> columns, boolean stored) {
        List<WrittenRow> written = named.rows() instanceof TableRows.InlineRows inline
                ? inline.rows()
                : fileRows(((TableRows.FileRows) named.rows()).path(), named.table());
        List<ZoneId> zone = new ArrayList<>();
        Supplier<ZoneId> sessionZone = () -> {
            if (zone.isEmpty()) {
                zone.add(ZoneId.of(emulator.transport()
                        .execute(Sql.of("SHOW PARAMETERS LIKE 'TIMEZONE'"))
                        .rows()
                        .get(0)
                        .text("value")));
            }
            return zone.get(0);
        };
        List<TypedRow> rows = new ArrayList<>();
        for (WrittenRow row : written) {
            Map<TypedColumn, @Nullable Object> values = new LinkedHashMap<>();
            for (WrittenCell cell : row.cells()) {
                diagnostics
                        .parse("unknown-column", cell.column(), name -> column(name, named, columns, values.keySet()))
                        .ifPresent(column -> values.put(column, value(cell, column.type(), stored, sessionZone)));
            }
            rows.add(new TypedRow(row.location(), values));
        }
        return rows;
    }

    private @Nullable Object value(WrittenCell cell, DataType type, boolean stored, Supplier<ZoneId> zone) {
        if (cell.text() == null) {
            return null;
        }
        try {
            Object value = CellValues.parse(cell, type, zone);
            if (stored) {
                CellValues.requireFit(value, cell, type);
            }
            return value;
        } catch (InvalidTextException invalid) {
            diagnostics.error("invalid-value", cell.location(), invalid.reason(), invalid.hint());
            return cell.text();
        }
    }

    /** A name matches as it is written, and otherwise in any case. */
    private static TypedColumn column(
            String written, ResolvedStep.NamedRows table, List<TypedColumn> columns, Set<TypedColumn> taken) {
        String name = written.matches("(?s)\".+\"") ? Identifier.parse(written).name() : written;
        TypedColumn found = Stream.<Predicate<String>>of(name::equals, name::equalsIgnoreCase)
                .flatMap(matches -> columns.stream()
                        .filter(column -> matches.test(column.name().name())))
                .findFirst()
                .orElseThrow(() -> new InvalidTextException(
                        "%s has no column \"%s\"".formatted(table.rows().table().value(), written),
                        SpellingSuggestions.hint(
                                written,
                                columns.stream()
                                        .map(column -> column.name().asWritten())
                                        .toList(),
                                "columns")));
        if (taken.contains(found)) {
            throw new InvalidTextException("this row names \"%s\" twice".formatted(written), "remove one");
        }
        return found;
    }

    private List<WrittenRow> fileRows(LocatedText path, QualifiedName table) {
        byte[] content = bytes(path);
        if (EMPTY_LIST.matcher(new String(content, StandardCharsets.UTF_8)).matches()) {
            return List.of();
        }
        QueryResult file;
        try {
            file = emulator.readFile(content, table);
        } catch (SqlErrorException refused) {
            // The reader's advice is about options that only "local load" has.
            String reason = Messages.joinLines(refused.reason()).replaceFirst("[;.,]? [^;.]*--[a-z].*", "");
            diagnostics.error(
                    "invalid-data",
                    path.location(),
                    "in %s: %s".formatted(path.value(), reason),
                    "save it as UTF-8 with the header first, and write values like 2026-03-01 and 1234.5");
            throw TestStoppedException.invalid();
        }
        if (file.cells().size() > MAX_FILE_ROWS) {
            diagnostics.error(
                    "limit",
                    path.location(),
                    "a test's file has at most %s rows".formatted(MAX_FILE_ROWS),
                    "put it on a stage and load it with COPY, or generate the rows with \"sql\"");
            throw TestStoppedException.invalid();
        }
        List<WrittenRow> rows = new ArrayList<>();
        for (List<@Nullable Object> row : file.cells()) {
            List<WrittenCell> cells = new ArrayList<>();
            for (ResultColumn column : file.columns()) {
                String text = Objects.toString(row.get(cells.size()), null);
                LocatedText name = new LocatedText(column.name(), path.location(), path.origin());
                cells.add(new WrittenCell(name, path.location(), text, String.valueOf(text)));
            }
            rows.add(new WrittenRow(path.location(), cells));
        }
        return rows;
    }

    /** Reads the file that a YAML value names. */
    byte[] bytes(LocatedText path) {
        Path file = new SourceFiles(directory, diagnostics).locate(path).orElseThrow(TestStoppedException::invalid);
        try (InputStream in = Files.newInputStream(directory.resolve(file))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length <= MAX_FILE_BYTES) {
                return bytes;
            }
            diagnostics.error(
                    "limit",
                    path.location(),
                    "a test's file has at most %s MB".formatted(MAX_FILE_BYTES >> 20),
                    "keep only the rows that matter");
        } catch (IOException unreadable) {
            diagnostics.error(
                    "unreadable-file", path.location(), "cannot read " + file.normalize(), "check its permissions");
        }
        throw TestStoppedException.invalid();
    }
}
