package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.StagedFileStore;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.quirks.AccountQuirks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.session.QueryLog;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The parts of an account that all of its statements share. */
public final class AccountState {
    private final ObjectCatalog catalog;
    private final QueryEngine engine;
    private final StagedFileStore files;
    private final QueryLog queries;
    private final StatementHandlers handlers;
    private final UserNotices notices = new UserNotices();
    private volatile AccountQuirks quirks;
    private volatile boolean hasTaskGraphs = true;

    public AccountState(
            ObjectCatalog catalog,
            QueryEngine engine,
            StagedFileStore files,
            QueryLog queries,
            StatementHandlers handlers) {
        this.catalog = catalog;
        this.engine = engine;
        this.files = files;
        this.queries = queries;
        this.handlers = handlers;
        this.quirks = new AccountQuirks(catalog, 0);
    }

    public ObjectCatalog catalog() {
        return catalog;
    }

    public QueryEngine engine() {
        return engine;
    }

    public StagedFileStore files() {
        return files;
    }

    public QueryLog queries() {
        return queries;
    }

    public StatementHandlers handlers() {
        return handlers;
    }

    public UserNotices notices() {
        return notices;
    }

    public AccountQuirks quirks() {
        return quirks;
    }

    /** Whether the account has the preview feature of TASK GRAPH objects. */
    public boolean hasTaskGraphs() {
        return hasTaskGraphs;
    }

    public void setTaskGraphs(boolean available) {
        hasTaskGraphs = available;
    }

    public void requireTaskGraphs() {
        if (!hasTaskGraphs) {
            throw SqlError.unsupported("TASK GRAPH");
        }
    }

    public AccountQuirks seedQuirks(long seed) {
        quirks = new AccountQuirks(catalog, seed);
        return quirks;
    }

    /** The storage names of all tables in the catalog. */
    public Set<String> storageInUse() {
        synchronized (catalog) {
            return Stream.of(CatalogKind.TABLE, CatalogKind.DYNAMIC_TABLE, CatalogKind.STREAM, CatalogKind.STAGE)
                    .flatMap(kind -> catalog.list(kind, ObjectKey.ACCOUNT).stream())
                    .flatMap(entry -> entry.allStoredTables().stream())
                    .flatMap(table -> Stream.concat(table.parts().stream(), Stream.of(table.loadHistory())))
                    .map(StoredTable::storageName)
                    .collect(Collectors.toSet());
        }
    }
}
