package dev.dagctl.testing.run;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Sends the statements that exist only in the local emulator. docs/emulator.md lists them. */
record EmulatorControl(Transport transport) {

    void saveState() {
        transport.execute(Sql.of("EXECUTE LOCAL SAVE STATE"));
    }

    /** Restores the saved state. The clock stops at the given time, or runs if there is none. */
    void restoreState(Optional<Instant> now) {
        transport.execute(Sql.of(
                "EXECUTE LOCAL RESTORE STATE%s",
                now.map(time -> Sql.of(" AT %s", Sql.literal(time.toString()))).orElse(Sql.EMPTY)));
    }

    void setClock(Instant now) {
        transport.execute(Sql.of("EXECUTE LOCAL SET CLOCK %s", Sql.literal(now.toString())));
    }

    /** Runs a graph to its end, and returns the NAME, STATE, ERROR_CODE and ERROR_MESSAGE of each task that started. */
    List<Row> runGraph(Graph graph, Optional<String> config, Collection<QualifiedName> omittedTasks) {
        if (!SignalTasks.upstreamOf(graph).isEmpty()) {
            // As for run-root, this lets the run pass the root's condition.
            transport.execute(
                    SignalTasks.send(GraphSignal.manual(graph.schema(), graph.name()), Sql.of("UUID_STRING()")));
        }
        return transport
                .execute(Sql.of(
                        "EXECUTE LOCAL GRAPH %s%s%s",
                        Sql.name(graph.root().task().name()),
                        config.map(json -> Sql.of(" USING CONFIG = %s", Sql.literal(json)))
                                .orElse(Sql.EMPTY),
                        omittedTasks.isEmpty() ? Sql.EMPTY : Sql.of(" OMIT %s", TaskKind.names(omittedTasks))))
                .rows();
    }

    /** Returns the rows of a CSV or JSON file as text, under the names of the table's columns. */
    QueryResult readFile(byte[] content, QualifiedName table) {
        return transport.execute(Sql.of("EXECUTE LOCAL READ FILE %s LIKE %s", encoded(content), Sql.name(table)));
    }

    /** Puts a file on a stage, and returns the PIPE, STATUS and REASON of each pipe that watches it. */
    List<Row> putFile(byte[] content, QualifiedName stage, String path) {
        return transport
                .execute(Sql.of(
                        "EXECUTE LOCAL PUT FILE %s TO %s",
                        encoded(content), Sql.literal("@" + Sql.name(stage) + "/" + path)))
                .rows();
    }

    void createSubstitute(QualifiedName code, String sql) {
        transport.execute(Sql.of("CREATE OR REPLACE SUBSTITUTE %s AS %s", Sql.name(code), Sql.literal(sql)));
    }

    /** Returns the NOTICE and KIND of each notice since the last call. */
    List<Row> takeNotices() {
        return transport.execute(Sql.of("EXECUTE LOCAL TAKE NOTICES")).rows();
    }

    private static Sql encoded(byte[] content) {
        return Sql.literal(Base64.getEncoder().encodeToString(content));
    }
}
