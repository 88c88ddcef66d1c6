package dev.dagctl.emulator.statements.copy;

import dev.dagctl.emulator.catalog.StagedFile;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.List;

/**
 * The COPY of a pipe. It loads the files that it is given, whatever the table's load history says, and needs no warehouse.
 * Its loads appear in COPY_HISTORY, but do not make a COPY statement skip a file.
 */
public final class PipeCopy {
    private final StatementRequest request;
    private final NameScope scope;
    private final CopyCommand command;

    /**
     * Parses a pipe's definition, and refuses what a pipe may not have.
     *
     * @param request supplies the session, which must have no open transaction
     * @param scope the pipe's schema and its owner's privileges
     */
    public PipeCopy(StatementRequest request, NameScope scope, String definition) {
        SqlCursor cursor = new SqlCursor(definition);
        cursor.expect("COPY");
        this.request = request;
        this.scope = scope;
        this.command = CopyCommand.parse(cursor, cursor::qualifiedName);
        command.options().requireValidInPipe();
    }

    /** Raises the compilation and privilege errors of the COPY. */
    public void compile() {
        new CopyLoad(request, scope, QueryContext.Purpose.DEFINE, command).compile();
    }

    /** Loads the files in one commit, and returns a result for each, in order. If it throws, nothing was loaded. */
    public List<FileLoadResult> load(String pipeId, List<StagedFile> files) {
        try {
            return SchemaEvolution.loadEvolving(request, loader -> {
                CopyLoad load = new CopyLoad(request, scope, QueryContext.Purpose.REFRESH, command);
                loader.lock(load.table());
                return load.load(loader, files, command.options().onError().orElse(ErrorPolicy.SKIP_FILE), pipeId);
            });
        } finally {
            request.freeUnreferenced();
        }
    }

    /**
     * Returns the loads into the table since it was last truncated, by pipes and statements, oldest first. They commit with
     * their rows, so after a crash they say what a pipe has loaded.
     */
    public List<FileLoadResult> tableHistory() {
        StoredTable table = new CopyLoad(request, scope, QueryContext.Purpose.DEFINE, command).table();
        return new LoadHistory(request.onEngine(engine -> engine.loadHistory(table))).loads();
    }
}
