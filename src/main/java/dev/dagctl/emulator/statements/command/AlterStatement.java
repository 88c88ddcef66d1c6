package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.ColumnComments;
import dev.dagctl.emulator.statements.ddl.PropertyChanges;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableStatements;
import dev.dagctl.emulator.statements.governance.ObjectAttachments;
import dev.dagctl.emulator.statements.governance.ObjectContacts;
import dev.dagctl.emulator.statements.governance.ObjectTags;
import dev.dagctl.emulator.statements.pipe.PipeControl;
import dev.dagctl.emulator.statements.pipe.PipeStatements;
import dev.dagctl.emulator.statements.routine.CodeBundleStatements;
import dev.dagctl.emulator.statements.routine.RoutineProperties;
import dev.dagctl.emulator.statements.routine.RoutineStatements;
import dev.dagctl.emulator.statements.sequence.SequenceStatements;
import dev.dagctl.emulator.statements.stage.DirectoryTable;
import dev.dagctl.emulator.statements.stage.FileFormatStatements;
import dev.dagctl.emulator.statements.stage.StageStatements;
import dev.dagctl.emulator.statements.table.TableAlteration;
import dev.dagctl.emulator.statements.table.TableRules;
import dev.dagctl.emulator.statements.table.ViewStatements;
import dev.dagctl.emulator.statements.task.TaskGraphStatements;
import dev.dagctl.emulator.statements.task.TaskRules;
import dev.dagctl.emulator.statements.task.TaskStatements;
import java.util.Locale;
import java.util.Map;

/** Runs ALTER and COMMENT. It handles the actions that several kinds of object share, and delegates the rest. */
public final class AlterStatement {
    private final DynamicTableStatements dynamicTables;
    private final PipeControl pipes;

    public AlterStatement(DynamicTableStatements dynamicTables, PipeControl pipes) {
        this.pipes = pipes;
        this.dynamicTables = dynamicTables;
    }

    public SqlResult run(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = request.parseKind(false).orElseThrow(request::unsupported);
        boolean ifExists = cursor.accept("IF", "EXISTS");
        ObjectKey key = kind == CatalogKind.ACCOUNT ? ObjectKey.ACCOUNT : request.parseKey(kind);
        if (kind == CatalogKind.DYNAMIC_TABLE && (cursor.at("REFRESH") || cursor.at(","))) {
            return dynamicTables.refresh(request, key, ifExists);
        }
        request.endTransaction(true);
        if ((kind == CatalogKind.STAGE || kind == CatalogKind.PIPE) && cursor.accept("REFRESH")) {
            return request.findTarget(key, ifExists)
                    .map(entry -> kind == CatalogKind.PIPE
                            ? pipes.refresh(request, entry)
                            : DirectoryTable.refresh(request, entry))
                    .orElseGet(StatementRequest::success);
        }
        if (CatalogKind.RELATIONS.contains(kind) && ObjectAttachments.isActionNext(cursor)) {
            request.catalog()
                    .atomically(() -> request.findTarget(key, ifExists)
                            .ifPresent(entry -> ObjectAttachments.alter(request, entry)));
        } else if (kind == CatalogKind.TABLE && TableAlteration.isNext(cursor)) {
            request.findTarget(key, ifExists).ifPresent(table -> TableAlteration.run(request, table));
        } else if (kind == CatalogKind.SEQUENCE && SequenceStatements.isActionNext(cursor)) {
            request.findTarget(key, ifExists).ifPresent(sequence -> SequenceStatements.alter(request, sequence));
        } else if (kind == CatalogKind.VIEW
                && cursor.at("SET")
                && !cursor.at("SET", "TAG")
                && !cursor.at("SET", "CONTACT")) {
            request.findTarget(key, ifExists).ifPresent(view -> ViewStatements.alterSet(request, view));
        } else {
            request.catalog()
                    .atomically(() -> request.findTarget(key, ifExists).ifPresent(entry -> alter(request, entry)));
        }
        if (ParameterDefinition.named("PIPE_EXECUTION_PAUSED").appliesTo(kind)) {
            pipes.loadQueued(request);
        }
        return StatementRequest.success();
    }

    public static SqlResult comment(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        boolean ifExists = cursor.accept("IF", "EXISTS");
        cursor.expect("ON");
        if (cursor.accept("COLUMN")) {
            TableAlteration.comment(request, ifExists);
            return StatementRequest.success();
        }
        ObjectKey key = request.parseKey(request.parseKind(false)
                .filter(kind -> kind != CatalogKind.TASK_GRAPH)
                .orElseThrow(request::unsupported));
        cursor.expect("IS");
        Map<String, String> comment =
                Map.of("COMMENT", new PropertySetting("COMMENT", SqlToken.Kind.STRING, cursor.string()).string());
        cursor.expectEnd();
        request.catalog()
                .atomically(() -> request.findTarget(key, ifExists).ifPresent(entry -> {
                    CatalogEntry changed = request.access().require(entry).withPropertiesSet(comment);
                    if (key.kind() == CatalogKind.TASK) {
                        TaskRules.saveChange(request, entry, changed);
                    } else {
                        request.catalog().put(changed);
                    }
                }));
        return StatementRequest.success();
    }

    private static void alter(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = entry.key().kind();
        if (cursor.at("SET", "TAG") || cursor.at("UNSET", "TAG")) {
            ObjectTags.alter(request, entry);
        } else if (ObjectContacts.SUPPORTED_KINDS.contains(kind)
                && (cursor.at("SET", "CONTACT") || cursor.at("UNSET", "CONTACT"))) {
            ObjectContacts.alter(request, entry, () -> {
                // The documentation is unclear, so the root must be suspended, as for any other change to a task.
                if (kind == CatalogKind.TASK) {
                    TaskRules.requireSuspendedRoot(request.catalog(), entry);
                }
            });
        } else if ((kind == CatalogKind.TASK || kind == CatalogKind.STREAM) && cursor.at("RENAME")) {
            // Documented for tasks, and absent from the syntax of ALTER STREAM. The error text is an assumption.
            throw SqlErrors.compilationError(
                    "A %s cannot be renamed. Clone it, and drop the old one.",
                    kind.keyword().toLowerCase(Locale.ROOT));
        } else if ((kind == CatalogKind.VIEW || kind == CatalogKind.DYNAMIC_TABLE) && ColumnComments.areNext(cursor)) {
            ColumnComments.alter(request, request.access().require(entry));
        } else if (kind == CatalogKind.TASK_GRAPH) {
            TaskGraphStatements.alter(request, entry);
        } else if (kind == CatalogKind.TASK) {
            TaskStatements.alter(request, entry);
        } else if ((CatalogKind.RELATIONS.contains(kind) || kind == CatalogKind.SEQUENCE || kind.isRoutine())
                && cursor.accept("RENAME", "TO")) {
            rename(request, request.access().require(entry));
        } else if ((kind == CatalogKind.STAGE || kind == CatalogKind.FILE_FORMAT) && cursor.accept("RENAME", "TO")) {
            rename(request, request.access().require(entry));
        } else if (kind == CatalogKind.PIPE) {
            PipeStatements.alter(request, entry);
        } else if (kind == CatalogKind.STAGE) {
            StageStatements.alter(request, entry);
        } else if (kind == CatalogKind.FILE_FORMAT) {
            FileFormatStatements.alter(request, entry);
        } else if (entry.storedTable().isPresent() && cursor.accept("SWAP", "WITH")) {
            swap(request, request.access().require(entry));
        } else if (kind == CatalogKind.DYNAMIC_TABLE) {
            DynamicTableStatements.alter(request, entry);
        } else if (kind == CatalogKind.CODE_BUNDLE && cursor.accept("ADD", "VERSION")) {
            CodeBundleStatements.addVersion(request, request.access().require(entry));
        } else {
            if (kind != CatalogKind.ACCOUNT || !request.access().includesRole(ObjectCatalog.ACCOUNTADMIN)) {
                request.access().require(entry, "MODIFY");
            }
            request.catalog().put(withChangedProperties(request, entry));
        }
    }

    /**
     * Renames an object. It keeps its id, and so everything that refers to it. A routine's new name has no argument
     * types.
     */
    private static void rename(StatementRequest request, CatalogEntry entry) {
        ObjectCatalog catalog = request.catalog();
        CatalogKind kind = entry.key().kind();
        ObjectKey name = request.scope().key(kind, request.parseName());
        ObjectKey key = kind.isRoutine() ? name.child(kind, entry.key().path().get(3)) : name;
        request.cursor().expectEnd();
        CatalogEntry schema =
                request.access().require(request.access().requireUsage(key.parent()), "CREATE " + kind.keyword());
        // Documented; the error text is an assumption.
        if (schema.hasProperty(StoredProperties.MANAGED_ACCESS)
                && !schema.key().equals(entry.key().parent())
                && !schema.owner().equals(entry.owner())) {
            throw SqlErrors.compilationError(
                    "Only its owner can move an object into the managed access schema %s.", schema.key());
        }
        if (catalog.findInNamespace(key).isPresent()) {
            throw SqlErrors.alreadyExists(key);
        }
        catalog.remove(entry.key());
        catalog.put(entry.withKey(key));
    }

    private static void swap(StatementRequest request, CatalogEntry entry) {
        ObjectKey other = request.parseKey(entry.key().kind());
        request.cursor().expectEnd();
        request.catalog()
                .put(request.access().require(request.access().get(other)).withKey(entry.key()));
        request.catalog().put(entry.withKey(other));
    }

    private static CatalogEntry withChangedProperties(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = entry.key().kind();
        CatalogEntry changed;
        if (kind == CatalogKind.MATERIALIZED_VIEW && (cursor.at("SUSPEND") || cursor.at("RESUME"))) {
            changed = PropertyChanges.withFlag(
                    entry, ViewStatements.SUSPENDED, cursor.next().is("SUSPEND"));
        } else if (kind == CatalogKind.PROCEDURE && cursor.accept("EXECUTE", "AS")) {
            changed = entry.withPropertiesSet(
                    Map.of(RoutineProperties.EXECUTE_AS, RoutineStatements.parseRights(cursor)));
        } else if (kind == CatalogKind.TABLE) {
            return TableRules.validated(PropertyChanges.apply(request, entry), entry.properties());
        } else {
            return PropertyChanges.apply(request, entry);
        }
        cursor.expectEnd();
        return changed;
    }
}
