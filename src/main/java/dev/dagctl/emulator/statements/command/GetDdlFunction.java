package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.ddl.ColumnComments;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableListings;
import dev.dagctl.emulator.statements.governance.ObjectAttachments;
import dev.dagctl.emulator.statements.pipe.PipeListings;
import dev.dagctl.emulator.statements.routine.RoutineListings;
import dev.dagctl.emulator.statements.routine.RoutineProperties;
import dev.dagctl.emulator.statements.stream.StreamStatements;
import dev.dagctl.emulator.statements.table.ColumnDefaults;
import dev.dagctl.emulator.statements.table.TableKeys;
import dev.dagctl.emulator.statements.table.ViewStatements;
import dev.dagctl.emulator.statements.task.TaskGraphListings;
import dev.dagctl.emulator.statements.task.TaskListings;
import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements GET_DDL. The layouts are assumptions, except that of a task. */
public final class GetDdlFunction {
    private GetDdlFunction() {}

    public static String call(QueryContext context, String type, String name) {
        CatalogKind named = CatalogKind.fromKeyword(type)
                .filter(kind -> kind != CatalogKind.TASK_GRAPH
                        || context.request().account().hasTaskGraphs())
                .orElseThrow(() -> SqlErrors.invalidValue(type, "GET_DDL"));
        StatementRequest request = context.request();
        RoleAccess access = context.scope().access();
        ObjectKey key = context.scope().key(named, name);
        // Documented: TABLE and VIEW are interchangeable.
        CatalogEntry entry = access.get(
                request.catalog().findInNamespace(key).map(CatalogEntry::key).orElse(key));
        CatalogKind kind = entry.key().kind();
        String head = "create or replace " + (entry.hasProperty("SECURE") ? "secure " : "")
                + (entry.hasProperty(ViewStatements.RECURSIVE) ? "recursive " : "")
                + (entry.hasProperty(RoutineProperties.AGGREGATE) ? "aggregate " : "")
                + kind.keyword().toLowerCase(Locale.ROOT) + " " + QualifiedName.quoteIfNeeded(entry.name());
        if (entry.hasProperty("SECURE") || kind == CatalogKind.PROCEDURE) {
            access.require(entry);
        }
        String comment = entry.hasProperty("COMMENT") ? " COMMENT=" + SqlText.stringLiteral(entry.comment()) : "";
        return switch (kind) {
            case TASK_GRAPH -> TaskGraphListings.ddl(request.catalog(), entry);
            case TASK -> TaskListings.ddl(entry);
            case VIEW, MATERIALIZED_VIEW ->
                head + columns(request.catalog(), entry, false) + comment + " as "
                        + entry.property(ViewStatements.RECURSIVE, entry.view().query()) + ";";
            case TABLE -> head + columns(request.catalog(), entry, true) + comment + ";";
            case DYNAMIC_TABLE -> DynamicTableListings.ddl(access.require(entry, "MONITOR", "OPERATE")) + ";";
            case PIPE -> head + PipeListings.ddl(entry) + ";";
            case STREAM -> head + StreamStatements.ddl(request.catalog(), entry) + comment + ";";
            case FUNCTION, PROCEDURE -> head + RoutineListings.ddl(entry) + ";";
            default -> throw SqlError.unsupported("GET_DDL of a " + kind.keyword());
        };
    }

    private static String columns(ObjectCatalog catalog, CatalogEntry entry, boolean typed) {
        Stream<String> columns = ColumnComments.columnsWithComments(entry).stream()
                .map(column -> QualifiedName.quoteIfNeeded(column.name())
                        + (typed ? " " + column.typeSql() : "")
                        + (column.nullable() ? "" : " NOT NULL")
                        + (column.defaultValue() == null
                                ? ""
                                : (AutoIncrement.of(column).isPresent() ? " " : " DEFAULT ")
                                        + (column.isGenerated()
                                                ? ColumnDefaults.reported(catalog, entry, column)
                                                : column.defaultValue()))
                        + policy(catalog, entry, column.name())
                        + Optional.ofNullable(column.comment())
                                .map(text -> " COMMENT " + SqlText.stringLiteral(text))
                                .orElse(""));
        return Stream.concat(columns, TableKeys.ddl(catalog, entry).stream())
                        .collect(Collectors.joining(",\n\t", "(\n\t", "\n)"))
                + policy(catalog, entry, null);
    }

    /** Returns the clause for a column's masking policy, or for the row access policy if {@code column} is null. */
    private static String policy(ObjectCatalog catalog, CatalogEntry entry, @Nullable String column) {
        return entry.policies().stream()
                .filter(attachment -> Objects.equals(column, attachment.column()))
                .map(attachment -> " WITH " + attachment.kind().keyword() + " "
                        + ObjectAttachments.policyOf(catalog, attachment).key()
                        + (attachment.arguments().equals(Collections.singletonList(column))
                                ? ""
                                : attachment.arguments().stream()
                                        .map(QualifiedName::quoteIfNeeded)
                                        .collect(Collectors.joining(", ", column == null ? " ON (" : " USING (", ")"))))
                .collect(Collectors.joining());
    }
}
