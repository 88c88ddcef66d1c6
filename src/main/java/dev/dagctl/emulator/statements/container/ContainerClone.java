package dev.dagctl.emulator.statements.container;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectAttachment;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.StreamOffset;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphDetail;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.DynamicTableProperties;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.governance.ObjectAttachments;
import dev.dagctl.emulator.statements.pipe.PipeStatements;
import dev.dagctl.emulator.statements.sequence.SequenceStatements;
import dev.dagctl.emulator.statements.stage.StageStatements;
import dev.dagctl.emulator.statements.stream.ChangeTracking;
import dev.dagctl.emulator.statements.table.TableStatements;
import dev.dagctl.emulator.statements.table.ViewStatements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs CREATE SCHEMA ... CLONE and CREATE DATABASE ... CLONE, as documented. SQL text is copied unchanged, so an
 * unqualified name in it refers to the clone and a qualified name to the source.
 */
public final class ContainerClone {
    private final StatementRequest request;
    private final ObjectCatalog catalog;
    private final CatalogEntry source;
    private final ObjectKey target;

    /** Maps the id of each original object to the id of its clone. */
    private final Map<String, String> ids = new HashMap<>();

    private ContainerClone(StatementRequest request, CatalogEntry source, ObjectKey target) {
        this.request = request;
        this.catalog = request.catalog();
        this.source = source;
        this.target = target;
    }

    /** Parses what follows CLONE. */
    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        ObjectKey key = request.parseKey(creation.key().kind());
        if (cursor.at("AT") || cursor.at("BEFORE")) {
            throw SqlError.unsupported("time travel");
        }
        cursor.accept("IGNORE", "TABLES", "WITH", "INSUFFICIENT", "DATA", "RETENTION");
        cursor.accept("IGNORE", "HYBRID", "TABLES");
        boolean internalStages = cursor.accept("INCLUDE", "INTERNAL", "STAGES");
        ContainerStatements.readOptions(request, creation);
        CatalogEntry source = request.access().require(request.access().get(key), PrivilegeGrant.USAGE);
        if (source.hasProperty(StoredProperties.TRANSIENT)
                && !creation.properties().containsKey(StoredProperties.TRANSIENT)) {
            // Seen in third-party recordings for a table.
            throw SqlErrors.compilationError("Transient object cannot be cloned to a permanent object.");
        }
        source.properties().forEach(creation.properties()::putIfAbsent);
        return creation.skipIfExists()
                .orElseGet(() -> new ContainerClone(request, source, creation.key()).run(creation, internalStages));
    }

    private SqlResult run(ObjectCreation creation, boolean internalStages) {
        List<CatalogEntry> originals = catalog.listRecursively(source.key()).stream()
                .filter(entry -> !entry.key().equals(source.key()) && isCloned(entry, internalStages))
                .toList();
        originals.forEach(entry -> ids.put(entry.id(), UUID.randomUUID().toString()));
        List<CatalogEntry> clones = originals.stream()
                .filter(entry -> entry.key().kind() != CatalogKind.STREAM)
                .map(entry -> copyOf(entry, detailOf(entry)))
                .toList();
        SqlResult result = catalog.atomicallyGet(() -> creation.skipIfExists().orElseGet(() -> {
            SqlResult created = creation.install(null);
            CatalogEntry container = catalog.get(target);
            List<PrivilegeGrant> grants = Stream.concat(
                            container.grants().stream(),
                            source.grants().stream().filter(grant -> grant.futureKind() != null))
                    .toList();
            Map<String, String> tags = withClonedIds(source.tags());
            tags.putAll(container.tags());
            catalog.put(
                    container.withGrants(grants).withTags(tags).withAttachments(withClonedIds(source.attachments())));
            container
                    .attachments()
                    .forEach(contact -> catalog.put(catalog.get(target).withAttachment(contact)));
            ContainerStatements.initialize(request, target);
            clones.forEach(catalog::put);
            // OR REPLACE may have dropped a policy that was not cloned.
            clones.forEach(clone -> ObjectAttachments.validated(catalog, clone));
            clones.stream()
                    .filter(clone -> clone.key().kind() == CatalogKind.PIPE)
                    .forEach(clone -> PipeStatements.initializeClone(request, clone));
            return created;
        }));
        originals.stream()
                .filter(entry -> entry.key().kind() == CatalogKind.STAGE)
                .forEach(stage -> catalog.findById(clonedId(stage.id()))
                        .ifPresent(clone -> StageStatements.cloneFiles(request, stage, clone)));
        // The sources of a cloned query can be resolved only once the clone exists.
        clones.stream()
                .filter(entry -> entry.key().kind() == CatalogKind.MATERIALIZED_VIEW)
                .forEach(this::relinkBaseTable);
        originals.stream()
                .filter(entry -> entry.key().kind() == CatalogKind.STREAM)
                .forEach(this::cloneStream);
        return result;
    }

    /** Whether a child object is cloned. One for which the role lacks the privilege is silently skipped. */
    private boolean isCloned(CatalogEntry entry, boolean internalStages) {
        RoleAccess access = request.access();
        ObjectKey schema = entry.key().kind() == CatalogKind.SCHEMA
                ? entry.key()
                : entry.key().parent();
        if (schema.name().equals(NameScope.INFORMATION_SCHEMA)
                || !access.hasPrivilege(catalog.get(schema), PrivilegeGrant.USAGE)) {
            return false;
        }
        return switch (entry.key().kind()) {
            case TASK, TASK_GRAPH, STREAM -> access.owns(entry);
            case PIPE -> access.owns(entry) && PipeStatements.isCloneable(catalog, entry);
            case TABLE, VIEW, DYNAMIC_TABLE, MATERIALIZED_VIEW ->
                access.hasPrivilege(entry, "SELECT") && !"EXTERNAL".equals(entry.property(StoredProperties.SUBTYPE));
            case STAGE ->
                (internalStages || entry.hasProperty("URL"))
                        && access.hasPrivilege(entry, PrivilegeGrant.USAGE, "READ");
            case FUNCTION, PROCEDURE, CODE_BUNDLE, FILE_FORMAT -> access.hasPrivilege(entry, PrivilegeGrant.USAGE);
            // Assumption: the documentation of cloning does not list git repositories.
            case GIT_REPOSITORY -> false;
            default -> true;
        };
    }

    /** Returns the clone of a child object, which keeps its owner and its grants. */
    private CatalogEntry copyOf(CatalogEntry original, @Nullable ObjectDetail detail) {
        List<String> path = new ArrayList<>(target.path());
        path.addAll(
                original.key().path().subList(path.size(), original.key().path().size()));
        CatalogEntry clone = new CatalogEntry(
                new ObjectKey(original.key().kind(), path),
                clonedId(original.id()),
                catalog.now(),
                original.owner(),
                request.session().user(),
                original.properties(),
                original.grants(),
                withClonedIds(original.tags()),
                withClonedIds(original.attachments()),
                detail);
        return detail instanceof ObjectDetail.DynamicTable
                ? clone.withPropertiesSet(Map.of(
                        DynamicTableProperties.CLONED,
                        "true",
                        DynamicTableProperties.SUSPENDED_ON,
                        catalog.now().toString()))
                : clone;
    }

    /**
     * Copies the kind-specific part of an object. A task refers to its predecessors and its root by unqualified names,
     * so its links point into the clone.
     */
    private @Nullable ObjectDetail detailOf(CatalogEntry original) {
        ObjectDetail detail = original.detail();
        if (detail instanceof TaskDetail task) {
            return TaskDetail.create(task.predecessors(), task.condition(), task.body());
        }
        if (detail instanceof TaskGraphDetail graph) {
            // A guess: the clone has the staged definitions and no version.
            return TaskGraphDetail.create(graph.status().condition());
        }
        if (detail instanceof ObjectDetail.Table table) {
            return TableStatements.copyOf(request, table, this::clonedId);
        }
        if (detail instanceof ObjectDetail.Sequence sequence) {
            return SequenceStatements.copyOf(request, sequence);
        }
        if (detail instanceof ObjectDetail.Stage stage) {
            return new ObjectDetail.Stage(request.copyRows(stage.directory()));
        }
        if (detail instanceof ObjectDetail.DynamicTable table) {
            return table.withContents(request.copyRows(table.stored()), table.dataTimestamp(), table.rows())
                    .withOffsets(
                            table.offsets().stream().flatMap(this::offsetsOf).toList());
        }
        return detail;
    }

    /**
     * A custom incremental table may read a source or that source's clone, and continues from the same offset in
     * either.
     */
    private Stream<StreamOffset> offsetsOf(StreamOffset offset) {
        StreamOffset onSource = ChangeTracking.copy(request, offset);
        if (!ids.containsKey(offset.sourceId()) || !offset.snapshots().containsKey(offset.sourceId())) {
            return Stream.of(onSource);
        }
        StreamOffset copy = ChangeTracking.copy(request, offset);
        return Stream.of(
                onSource,
                new StreamOffset(
                        clonedId(copy.sourceId()),
                        copy.appendOnly(),
                        withClonedIds(copy.snapshots()),
                        withClonedIds(copy.definitions())));
    }

    private void relinkBaseTable(CatalogEntry view) {
        List<CatalogEntry> read;
        try {
            read = ChangeTracking.dependencies(request, view);
        } catch (SqlError unreadable) {
            catalog.put(view.withPropertiesUnset(List.of(ViewStatements.BASE_ID)));
            return;
        }
        catalog.put(view.withPropertiesSet(
                Map.of(ViewStatements.BASE_ID, read.get(read.size() - 1).id())));
    }

    /** Clones a stream, which starts empty. Assumption: it reads the clone of its source, if there is one. */
    private void cloneStream(CatalogEntry original) {
        ObjectDetail.Stream stream = original.stream();
        StreamOffset offset = catalog.findById(clonedId(stream.offset().sourceId()))
                .flatMap(followed -> currentOffset(followed, stream.offset().appendOnly()))
                // A source id that does not exist makes the stream stale.
                .orElseGet(() -> new StreamOffset(UUID.randomUUID().toString(), false, Map.of(), Map.of()));
        catalog.put(copyOf(original, new ObjectDetail.Stream(offset, stream.sourceType(), false, catalog.now())));
    }

    private Optional<StreamOffset> currentOffset(CatalogEntry followed, boolean appendOnly) {

        try {
            StreamOffset empty = ChangeTracking.initialOffset(request, followed, appendOnly);
            Map<StoredTable, StoredTable> rows = new HashMap<>();
            empty.snapshots()
                    .forEach((id, copy) -> rows.put(
                            copy,
                            request.copyRows(catalog.findById(id)
                                    .flatMap(CatalogEntry::storedTable)
                                    .orElseThrow(SqlErrors::cannotBePerformed))));
            return Optional.of(empty.withSnapshotsReplaced(rows));
        } catch (SqlError unreadable) {
            request.throwIfCanceled();
            return Optional.empty();
        }
    }

    private String clonedId(String id) {
        return ids.getOrDefault(id, id);
    }

    private <T> Map<String, T> withClonedIds(Map<String, T> byId) {
        Map<String, T> moved = new HashMap<>();
        byId.forEach((id, value) -> moved.put(clonedId(id), value));
        return moved;
    }

    private List<ObjectAttachment> withClonedIds(List<ObjectAttachment> attachments) {
        return attachments.stream()
                .map(attachment -> attachment.withId(clonedId(attachment.id())))
                .toList();
    }
}
