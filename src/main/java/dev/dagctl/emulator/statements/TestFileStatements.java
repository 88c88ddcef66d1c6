package dev.dagctl.emulator.statements;

import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.loading.DataFileReader;
import dev.dagctl.emulator.loading.LoadOptions;
import dev.dagctl.emulator.loading.UploadResult;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements, found only in the emulator, through which a test sends a data file as Base64 text. */
final class TestFileStatements {
    private TestFileStatements() {}

    /**
     * Runs {@code EXECUTE LOCAL READ FILE 'bytes' LIKE table}. It reads the file as {@code local load} would for that
     * table or view, and returns the file's columns and rows as text.
     */
    static SqlResult read(StatementRequest request) {
        byte[] bytes = bytes(request);
        request.cursor().expect("LIKE");
        String table = request.parseName().toString();
        request.cursor().expectEnd();
        List<TableColumn> columns = request
                .onEngine(engine ->
                        engine.describe("SELECT * FROM " + table, request.context(QueryContext.Purpose.DESCRIBE)))
                .columns()
                .stream()
                .map(column -> TableColumn.of(OutputColumn.of(column.name(), column.type())))
                .toList();
        try (DataFileReader file = new DataFileReader()) {
            DataFileReader.Contents contents = file.read(
                    new ByteArrayInputStream(bytes),
                    columns,
                    new LoadOptions(table, null, false, null, null, isUtf8(bytes) ? "UTF-8" : null, null));
            List<List<@Nullable Object>> rows = new ArrayList<>();
            contents.cells().accept(row -> rows.add(new ArrayList<>(row)));
            return new SqlResult(
                    StatementType.SELECT,
                    contents.columns().stream()
                            .map(column -> OutputColumn.of(column.name(), ColumnType.TEXT))
                            .toList(),
                    rows);
        } catch (IOException | SQLException failure) {
            throw SqlErrors.withUnknownCode("the file cannot be read: %s", String.valueOf(failure.getMessage()));
        }
    }

    /** Runs {@code EXECUTE LOCAL PUT FILE 'bytes' TO '@stage/path'}, and returns what each pipe did with the file. */
    static SqlResult put(EmulatedAccount account, StatementRequest request) {
        InputStream bytes = new ByteArrayInputStream(bytes(request));
        request.cursor().expect("TO");
        String target = request.cursor().string();
        request.cursor().expectEnd();
        try {
            return new ResultBuilder<UploadResult.PipeOutcome>()
                    .text("PIPE", UploadResult.PipeOutcome::pipe)
                    .text("STATUS", UploadResult.PipeOutcome::status)
                    .text("REASON", UploadResult.PipeOutcome::reason)
                    .build(FileUploader.run(account, target, bytes).pipes());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Nobody sees a guess at the encoding here, so there is none for a file that can be UTF-8. */
    private static boolean isUtf8(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.UTF_8);
        return text.indexOf(0) < 0 && Arrays.equals(text.getBytes(StandardCharsets.UTF_8), bytes);
    }

    private static byte[] bytes(StatementRequest request) {
        try {
            return Base64.getDecoder().decode(request.cursor().string());
        } catch (IllegalArgumentException invalid) {
            throw SqlErrors.withUnknownCode("The file is not Base64 text.");
        }
    }
}
