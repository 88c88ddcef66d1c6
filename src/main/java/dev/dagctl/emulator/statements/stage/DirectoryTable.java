package dev.dagctl.emulator.statements.stage;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.StagedFile;
import dev.dagctl.emulator.engine.EngineSession;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StatementContext.WriteKind;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A stage's directory table: a stored table that lists the stage's files as of the last refresh, and that a stream can
 * follow like any other table.
 */
public final class DirectoryTable {
    private static final String COLUMNS =
            "(relative_path STRING, size NUMBER, last_modified TIMESTAMP_TZ, md5 STRING, etag STRING, file_url STRING)";
    private static final QualifiedName DIRECTORY = QualifiedName.of("LISTED");

    /** Resolves LISTED to the directory table, and any other name to the files that are there now. */
    private static final class RefreshContext extends QueryContext {
        private final StoredTable directory;
        private final StoredTable current;

        RefreshContext(StatementRequest request, StoredTable directory, StoredTable current) {
            super(request, request.scope(), Purpose.REFRESH);
            this.directory = directory;
            this.current = current;
        }

        @Override
        public ResolvedRelation resolveRead(QualifiedName name) {
            return new ResolvedRelation.Table(name.equals(DIRECTORY) ? directory : current);
        }

        @Override
        public Optional<ResolvedRelation.View> policyView(QualifiedName name) {
            return Optional.empty();
        }

        @Override
        public StoredTable resolveWrite(QualifiedName name, WriteKind write) {
            return directory;
        }
    }

    private DirectoryTable() {}

    /** The detail of a new stage. Every stage has one, which takes no storage until it is first refreshed. */
    public static ObjectDetail.Stage empty() {
        return new ObjectDetail.Stage(StoredTable.empty(FragmentParser.columnDefinitions(new SqlCursor(COLUMNS))));
    }

    /** Returns the rows of {@code DIRECTORY(@stage)}. */
    public static ResolvedRelation read(QueryContext context, CatalogEntry stage) {
        context.scope().access().require(stage, "READ", PrivilegeGrant.USAGE);
        StoredTable directory = directoryOf(stage);
        context.requireWarehouse();
        return new ResolvedRelation.Table(directory);
    }

    /** Parses what follows ALTER STAGE ... REFRESH. */
    public static SqlResult refresh(StatementRequest request, CatalogEntry stage) {
        SqlCursor cursor = request.cursor();
        String subpath = cursor.accept("SUBPATH", "=") ? cursor.string() : "";
        cursor.expectEnd();
        request.access().require(stage, "WRITE", PrivilegeGrant.USAGE);
        return refresh(request, new StageLocation(stage, subpath));
    }

    /** Refreshes the directory tables with AUTO_REFRESH that may list files of this location. */
    public static void refreshAutomatically(StatementRequest request, StageLocation changed) {
        for (CatalogEntry stage : request.catalog().list(CatalogKind.STAGE, ObjectKey.ACCOUNT)) {
            StageLocation location = new StageLocation(stage, "");
            if (StageProperties.hasDirectory(stage)
                    && StageProperties.directoryOption(stage, "AUTO_REFRESH").equals(Optional.of("true"))
                    && (location.root().startsWith(changed.root())
                            || changed.root().startsWith(location.root()))) {
                refresh(request, location);
            }
        }
    }

    /** Brings the rows under a path up to date, outside any open transaction, and returns the changes. */
    static SqlResult refresh(StatementRequest request, StageLocation location) {
        StoredTable directory = directoryOf(location.owner());
        StoredTable current = StoredTable.empty(Stream.of("PATH", "SIZE", "MODIFIED", "MD5", "URL")
                .map(name -> TableColumn.of(OutputColumn.of(name, ColumnType.TEXT)))
                .toList());
        String underPath = "STARTSWITH(relative_path, " + SqlText.stringLiteral(location.prefix()) + ")";
        String currentRows = "SELECT path, size::NUMBER, modified::TIMESTAMP_TZ, md5, md5, url FROM files";
        QueryContext context = new RefreshContext(request, directory, current);
        // Without this lock, a refresh that listed the files earlier could overwrite a later one.
        synchronized (request.account().engine()) {
            request.account()
                    .engine()
                    .append(
                            current,
                            row -> location.files(request.account())
                                    .forEach(file -> row.accept(Arrays.asList(
                                            file.path(),
                                            Long.toString(file.size()),
                                            file.modified().toString(),
                                            file.md5(),
                                            fileUrl(location.owner(), file)))));
            try (EngineSession engine = request.account().engine().openSession()) {
                SqlResult changes = engine.execute("""
                        SELECT COALESCE(path, relative_path) AS "file",
                          CASE WHEN path IS NULL THEN 'UNREGISTERED' WHEN relative_path IS NULL THEN 'REGISTERED_NEW'
                            ELSE 'REGISTERED_UPDATE' END AS "status",
                          IFF(path IS NULL, 'File unregistered successfully.', 'File registered successfully.') AS "description"
                        FROM files FULL JOIN (SELECT * FROM listed WHERE %s) old ON path = relative_path
                        WHERE files.md5 IS DISTINCT FROM old.md5 OR modified::TIMESTAMP_TZ <> last_modified
                        ORDER BY 1""".formatted(underPath), context);
                if (!changes.rows().isEmpty()) {
                    engine.execute(
                            "INSERT OVERWRITE INTO listed SELECT * FROM listed WHERE NOT " + underPath + " UNION ALL "
                                    + currentRows,
                            context);
                }
                return changes;
            } finally {
                request.account().engine().drop(current);
            }
        }
    }

    /** Seen in third-party recordings: the error for a stage without a directory table. */
    private static StoredTable directoryOf(CatalogEntry stage) {
        if (!StageProperties.hasDirectory(stage)) {
            throw SqlErrors.compilationError("DIRECTORY not enabled for the stage %s", stage.name());
        }
        return stage.storedTable().orElseThrow();
    }

    /** Has the documented form, with a host that cannot exist. */
    private static String fileUrl(CatalogEntry stage, StagedFile file) {
        return "https://local.invalid/api/files/" + String.join("/", stage.key().path()) + "/" + file.path();
    }
}
