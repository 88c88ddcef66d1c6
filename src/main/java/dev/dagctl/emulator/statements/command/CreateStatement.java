package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.container.ContainerClone;
import dev.dagctl.emulator.statements.container.ContainerStatements;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableStatements;
import dev.dagctl.emulator.statements.external.ExternalObjects;
import dev.dagctl.emulator.statements.pipe.PipeStatements;
import dev.dagctl.emulator.statements.policy.PolicyStatements;
import dev.dagctl.emulator.statements.routine.BodySubstitutes;
import dev.dagctl.emulator.statements.routine.CodeBundleStatements;
import dev.dagctl.emulator.statements.routine.RoutineProperties;
import dev.dagctl.emulator.statements.routine.RoutineStatements;
import dev.dagctl.emulator.statements.sequence.SequenceStatements;
import dev.dagctl.emulator.statements.stage.FileFormatStatements;
import dev.dagctl.emulator.statements.stage.StageStatements;
import dev.dagctl.emulator.statements.stream.StreamStatements;
import dev.dagctl.emulator.statements.table.TableStatements;
import dev.dagctl.emulator.statements.table.ViewStatements;
import dev.dagctl.emulator.statements.task.TaskGraphStatements;
import dev.dagctl.emulator.statements.task.TaskStatements;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Parses a CREATE statement up to the object's name, and passes it to the handler of that kind. */
public final class CreateStatement {

    private static final Set<CatalogKind> ALTERABLE = Set.of(
            CatalogKind.TASK,
            CatalogKind.TASK_GRAPH,
            CatalogKind.DYNAMIC_TABLE,
            CatalogKind.VIEW,
            CatalogKind.STREAM,
            CatalogKind.SEQUENCE,
            CatalogKind.STAGE,
            CatalogKind.FILE_FORMAT,
            CatalogKind.PIPE,
            CatalogKind.FUNCTION,
            CatalogKind.PROCEDURE);

    private final DynamicTableStatements dynamicTables;

    public CreateStatement(DynamicTableStatements dynamicTables) {
        this.dynamicTables = dynamicTables;
    }

    public SqlResult run(StatementRequest request) {
        return parseAndRun(request, false);
    }

    /** Runs the CREATE after EXPLAIN CHANGES, which checks the statement and creates nothing. */
    SqlResult explain(StatementRequest request) {
        return parseAndRun(request, true);
    }

    private SqlResult parseAndRun(StatementRequest request, boolean explained) {
        SqlCursor cursor = request.cursor();
        ObjectCreation.Mode mode = cursor.accept("OR", "REPLACE")
                ? ObjectCreation.Mode.OR_REPLACE
                : cursor.accept("OR", "ALTER") ? ObjectCreation.Mode.OR_ALTER : ObjectCreation.Mode.PLAIN;
        Optional<String> modifier = Stream.of(StoredProperties.TRANSIENT, "TEMPORARY", "TEMP", "SECURE")
                .filter(cursor::at)
                .findFirst();
        modifier.ifPresent(cursor::expect);
        Optional<String> variant =
                cursor.at(ViewStatements.RECURSIVE, "VIEW") || cursor.at(RoutineProperties.AGGREGATE, "FUNCTION")
                        ? Optional.of(cursor.next().value())
                        : Optional.empty();
        boolean dynamicIceberg = cursor.accept("DYNAMIC", "ICEBERG", "TABLE");
        Optional<String> subtype = dynamicIceberg ? Optional.of("ICEBERG") : request.parseSubtype(false);
        CatalogKind kind = (dynamicIceberg ? Optional.of(CatalogKind.DYNAMIC_TABLE) : request.parseKind(false))
                .filter(found -> found != CatalogKind.ACCOUNT
                        && (!explained || found == CatalogKind.DYNAMIC_TABLE)
                        && modifier.map(word -> acceptsModifier(found, word)).orElse(true))
                .orElseThrow(request::unsupported);
        if (cursor.accept("IF", "NOT", "EXISTS")) {
            if (mode != ObjectCreation.Mode.PLAIN) {
                throw SqlErrors.withUnknownCode(
                        "SQL compilation error:\noptions IF NOT EXISTS and %s are incompatible.",
                        mode.name().replace('_', ' '));
            }
            mode = ObjectCreation.Mode.IF_NOT_EXISTS;
        }
        if (mode == ObjectCreation.Mode.OR_ALTER && !ALTERABLE.contains(kind)) {
            throw SqlError.unsupported("CREATE OR ALTER " + kind.keyword());
        }
        ObjectCreation creation = new ObjectCreation(
                request,
                mode,
                kind.isRoutine() ? RoutineStatements.parseKey(request, kind) : request.parseKey(kind),
                explained,
                replaced -> DropStatement.remove(request, replaced));
        variant.ifPresent(word -> creation.properties().put(word, "true"));
        subtype.ifPresent(words -> creation.properties().put(StoredProperties.SUBTYPE, words));
        modifier.ifPresent(word -> creation.properties().put(word.equals("TEMP") ? "TEMPORARY" : word, "true"));
        return switch (kind) {
            case TASK_GRAPH -> TaskGraphStatements.create(request, creation);
            case TASK -> TaskStatements.create(request, creation);
            case DYNAMIC_TABLE -> dynamicTables.create(request, creation);
            case TABLE -> TableStatements.create(request, creation);
            case VIEW, MATERIALIZED_VIEW -> ViewStatements.create(request, creation);
            case SEQUENCE -> SequenceStatements.create(request, creation);
            case STREAM -> StreamStatements.create(request, creation);
            case FUNCTION, PROCEDURE -> RoutineStatements.create(request, creation);
            case MASKING_POLICY, ROW_ACCESS_POLICY -> PolicyStatements.create(request, creation);
            case CODE_BUNDLE -> CodeBundleStatements.create(request, creation);
            case SUBSTITUTE -> BodySubstitutes.create(request, creation);
            case STAGE -> StageStatements.create(request, creation);
            case PIPE -> PipeStatements.create(request, creation);
            case FILE_FORMAT -> FileFormatStatements.create(request, creation);
            case GIT_REPOSITORY, INTEGRATION -> ExternalObjects.create(request, creation);
            case DATABASE, SCHEMA ->
                cursor.accept("CLONE")
                        ? ContainerClone.create(request, creation)
                        : ContainerStatements.create(request, creation);
            default -> ContainerStatements.create(request, creation);
        };
    }

    private static boolean acceptsModifier(CatalogKind kind, String modifier) {
        return switch (modifier) {
            case StoredProperties.TRANSIENT ->
                Set.of(CatalogKind.DATABASE, CatalogKind.SCHEMA, CatalogKind.TABLE, CatalogKind.DYNAMIC_TABLE)
                        .contains(kind);
            case "SECURE" -> kind == CatalogKind.VIEW || kind == CatalogKind.MATERIALIZED_VIEW || kind.isRoutine();
            default -> kind == CatalogKind.TABLE || kind == CatalogKind.VIEW;
        };
    }
}
