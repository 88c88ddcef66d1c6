package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.SourceColumns;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Reads the columns of tables that a project uses and does not manage, and compares them with its {@code sources}. */
public final class SourceInspector {
    /** Defaults that mean the same on the emulator: a constant, the current time, or a sequence's next value. */
    private static final Pattern PORTABLE_DEFAULT = Pattern.compile(
            "(?i)-?[\\d.]+|'[^'\\\\]*'|TRUE|FALSE|(CURRENT_(DATE|TIMESTAMP)|SYSDATE|UUID_STRING)\\(\\)|[\\w$.]+\\.NEXTVAL");

    private final Transport transport;

    public SourceInspector(Transport transport) {
        this.transport = transport;
    }

    /** Returns the columns of each table, view or stream that exists and that the role may see. */
    public SortedMap<QualifiedName, List<TableColumn>> columns(Collection<QualifiedName> tables) {
        List<QualifiedName> names = List.copyOf(tables);
        List<Optional<List<TableColumn>>> columns = ParallelRequests.map(names, this::columns);
        SortedMap<QualifiedName, List<TableColumn>> found = new TreeMap<>();
        for (int index = 0; index < names.size(); index++) {
            QualifiedName name = names.get(index);
            columns.get(index).filter(list -> !list.isEmpty()).ifPresent(list -> found.put(name, list));
        }
        return found;
    }

    /** DESCRIBE TABLE also describes a view, and needs no SELECT privilege. It does not describe a stream. */
    private Optional<List<TableColumn>> columns(QualifiedName table) {
        return attempt(() -> transport.execute(Sql.of("DESCRIBE TABLE %s", Sql.name(table))).rows().stream()
                        .map(row -> column(new Identifier(row.text("name")), row.text("type"), row.text("default")))
                        .toList())
                .or(() -> attempt(() -> transport.columnsOf(table).stream()
                        .map(typed -> column(typed.name(), typed.type().toString(), ""))
                        .toList()));
    }

    private static Optional<List<TableColumn>> attempt(Supplier<List<TableColumn>> read) {
        try {
            return Optional.of(read.get());
        } catch (SqlErrorException missingOrOtherKind) {
            return Optional.empty();
        }
    }

    /** Leaves out NOT NULL, so that a test need not give values for columns that it is not about. */
    private static TableColumn column(Identifier name, String reportedType, String reportedDefault) {
        DataType type = DataType.parse(DataType.withoutCollation(reportedType));
        String clause = reportedDefault.startsWith("IDENTITY")
                ? " IDENTITY"
                : PORTABLE_DEFAULT.matcher(reportedDefault).matches() ? " DEFAULT " + reportedDefault : "";
        return TableColumn.parse(name, (type.isKnown() ? type.toString() : "VARIANT") + clause);
    }

    /** Returns a note for each source that the account does not have as declared. With no sources, it sends nothing. */
    public List<Finding> drift(List<DataObject> sources) {
        SortedMap<QualifiedName, List<TableColumn>> actual =
                columns(sources.stream().map(source -> source.spec().name()).toList());
        List<Finding> notes = new ArrayList<>();
        for (DataObject source : sources) {
            QualifiedName name = source.spec().name();
            List<TableColumn> columns = actual.get(name);
            if (columns == null) {
                notes.add(Finding.note("the source %s does not exist, or this role may not see it".formatted(name), "")
                        .withCode("source-missing"));
                continue;
            }
            List<String> differences = SourceColumns.differences(TableColumns.of(source.spec()), columns);
            if (!differences.isEmpty()) {
                notes.add(Finding.note(
                                "the source %s has drifted: %s".formatted(name, Messages.list(differences)),
                                "update it with " + Messages.command("sources"))
                        .withCode("source-drift"));
            }
        }
        return notes;
    }
}
