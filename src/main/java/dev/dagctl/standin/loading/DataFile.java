package dev.dagctl.standin.loading;

import dev.dagctl.standin.catalog.Errors;
import dev.dagctl.standin.engine.TableColumn;
import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.parsing.Types;
import dev.dagctl.standin.result.Column;
import dev.dagctl.standin.result.ColumnType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * A file of rows. It is read by a DuckDB of its own, which runs no SQL of a user's, so the one that holds the tables stays
 * shut off from files. What is wrong with the file is an {@link SqlError}.
 */
public final class DataFile implements AutoCloseable {
    private static final long MAX_BYTES = 2L << 30;
    private static final int BUFFER_BYTES = 1 << 16;

    private final Path folder;
    private final Connection duck;

    public DataFile() throws IOException, SQLException {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "autoinstall_known_extensions",
                "false",
                "autoload_known_extensions",
                "false",
                "memory_limit",
                "1GB",
                "jdbc_stream_results",
                "true"));
        duck = new DuckDBDriver().connect("jdbc:duckdb:", settings);
        folder = Files.createTempDirectory("dagctl-load-");
    }

    /**
     * The rows of a file, known to suit their columns.
     *
     * @param cells hands over each row, as text that casts to the columns' types
     */
    public record Contents(List<TableColumn> columns, Consumer<Consumer<List<@Nullable String>>> cells) {}

    /** A header as a column's name: {@code Order ID} is ORDER_ID. */
    static String columnName(String header) {
        return Normalizer.normalize(header, Normalizer.Form.NFC)
                .replace('\u00a0', ' ')
                .strip()
                .toUpperCase(Locale.ROOT)
                .replaceAll("[\\s-]+", "_");
    }

    /** Reads a file for a table with these columns, or with none for a table that is to be made from it. */
    public Contents read(InputStream bytes, List<TableColumn> table, LoadOptions options) throws IOException {
        Layout layout = layout(save(bytes), table);
        List<String> names = layout.names().stream().map(DataFile::columnName).toList();
        if (names.size() > Layout.MAX_COLUMNS) {
            throw Errors.withUnknownCode("the file has more than %d columns", Layout.MAX_COLUMNS);
        }
        List<Survey> surveys = new ArrayList<>();
        for (String name : names) {
            if (names.indexOf(name) != surveys.size()) {
                throw Errors.withUnknownCode("the file has two columns named %s", name);
            }
            TableColumn known = table.isEmpty()
                    ? Optional.ofNullable(layout.types().get(surveys.size()))
                            .map(type -> TableColumn.of(Column.of(name, type)))
                            .orElse(null)
                    : find(table, name);
            surveys.add(new Survey(name, known, layout.json(), options));
        }
        table.stream()
                .filter(column -> !column.nullable()
                        && column.defaultValue() == null
                        && !names.contains(columnName(column.name())))
                .findFirst()
                .ifPresent(column -> {
                    throw Errors.withUnknownCode("the file lacks column %s, which is NOT NULL", column.name());
                });
        eachRow(
                layout,
                (row, place) -> IntStream.range(0, row.size())
                        .forEach(index -> surveys.get(index).see(row.get(index), place)));
        var readers = surveys.stream().map(Survey::reader).toList();
        return new Contents(
                surveys.stream().map(Survey::column).toList(),
                sink -> eachRow(layout, (row, place) -> {
                    IntStream.range(0, row.size())
                            .forEach(index -> row.set(index, readers.get(index).apply(row.get(index), place)));
                    sink.accept(row);
                }));
    }

    @Override
    public void close() throws IOException, SQLException {
        try (duck) {
            Files.deleteIfExists(folder.resolve("sent"));
            Files.deleteIfExists(folder.resolve("clean"));
            Files.delete(folder);
        }
    }

    private static TableColumn find(List<TableColumn> table, String name) {
        return table.stream()
                .filter(column -> columnName(column.name()).equals(name))
                .findFirst()
                .orElseThrow(() -> Errors.withUnknownCode(
                        "the table has no column %s, but %s",
                        name, table.stream().map(TableColumn::name).collect(Collectors.joining(", "))));
    }

    private Path save(InputStream bytes) throws IOException {
        Path file = folder.resolve("sent");
        try (OutputStream out = Files.newOutputStream(file)) {
            long size = 0;
            for (byte[] part = bytes.readNBytes(BUFFER_BYTES); part.length > 0; part = bytes.readNBytes(BUFFER_BYTES)) {
                size += part.length;
                if (size > MAX_BYTES) {
                    throw Errors.withUnknownCode("the file is larger than 2 GB");
                }
                out.write(part);
            }
        }
        return file;
    }

    /** The format is told from the content, whatever the file is called. */
    private Layout layout(Path file, List<TableColumn> table) throws IOException {
        String start = TextFile.start(file);
        if (start.equals("PAR1")) {
            return parquet(file);
        }
        if (start.startsWith("PK\3\4") || start.startsWith("\u001f\u008b")) {
            throw Errors.withUnknownCode("the file is compressed, or a workbook; unpack it, or save it as CSV");
        }
        try (BufferedReader text = TextFile.open(file)) {
            text.mark(BUFFER_BYTES);
            int first = text.read();
            for (int blanks = 1; Character.isWhitespace(first) && blanks < BUFFER_BYTES; blanks++) {
                first = text.read();
            }
            text.reset();
            Optional<String> whole = table.stream()
                    .filter(column -> table.size() == 1 && column.type().kind() == ColumnType.Kind.VARIANT)
                    .map(TableColumn::name)
                    .findFirst();
            return first == '[' || first == '{'
                    ? JsonFile.prepare(text, folder.resolve("clean"), whole)
                    : CsvFile.prepare(text, folder.resolve("clean"));
        } catch (CharacterCodingException e) {
            throw Errors.withUnknownCode("the file is neither Parquet nor text in UTF-8, UTF-16 or Windows-1252");
        }
    }

    private Layout parquet(Path file) {
        String source = "FROM read_parquet(" + Layout.literal(file) + ", hive_partitioning = false)";
        List<String> names = new ArrayList<>();
        List<String> cells = new ArrayList<>();
        Map<Integer, ColumnType> types = new HashMap<>();
        query("DESCRIBE " + source, column -> {
            ColumnType type = typeOf(String.valueOf(column.get(1)));
            types.put(names.size(), type);
            names.add(String.valueOf(column.get(0)));
            String cell = switch (type.kind()) {
                case VARIANT -> "to_json(#%s)";
                case BINARY -> "hex(#%s)";
                case TIMESTAMP_TZ -> "make_timestamp(epoch_us(#%s)) || 'Z'";
                default -> "#%s";
            };
            cells.add("CAST(" + cell.formatted(names.size()) + " AS VARCHAR)");
        });
        return new Layout(
                "SELECT " + String.join(", ", cells) + " " + source, names, types, false, row -> "row " + (row + 1));
    }

    private static ColumnType typeOf(String duckType) {
        if (duckType.matches("(STRUCT|MAP|UNION|JSON|VARIANT).*|.*]")) {
            return ColumnType.VARIANT;
        }
        if (duckType.matches("BOOLEAN|DATE|TIME|FLOAT|DOUBLE|DECIMAL.*")) {
            return Types.read(new Cursor(duckType));
        }
        if (duckType.startsWith("TIMESTAMP")) {
            return duckType.contains("ZONE") ? ColumnType.TIMESTAMP_TZ : ColumnType.TIMESTAMP_NTZ;
        }
        return duckType.matches(".*INT(EGER)?")
                ? ColumnType.INTEGER
                : duckType.equals("BLOB") ? ColumnType.BINARY : ColumnType.TEXT;
    }

    private void eachRow(Layout layout, BiConsumer<List<@Nullable String>, String> action) {
        AtomicInteger index = new AtomicInteger();
        query(layout.query(), row -> action.accept(row, layout.place().apply(index.getAndIncrement())));
    }

    private void query(String sql, Consumer<List<@Nullable String>> action) {
        try (Statement statement = duck.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            int width = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                List<@Nullable String> row = new ArrayList<>(width);
                while (row.size() < width) {
                    row.add(rows.getString(row.size() + 1));
                }
                action.accept(row);
            }
        } catch (SQLException e) {
            throw Errors.withUnknownCode(
                    "the file cannot be read: %s",
                    String.valueOf(e.getMessage())
                            .lines()
                            .findFirst()
                            .orElse("")
                            .replaceAll(" ?['\"]" + Pattern.quote(folder.toString()) + "\\S*", ""));
        }
    }
}
