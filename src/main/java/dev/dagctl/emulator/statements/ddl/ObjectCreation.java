package dev.dagctl.emulator.statements.ddl;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectAttachment;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.session.TemporaryView;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.governance.ObjectAttachments;
import dev.dagctl.emulator.statements.governance.ObjectContacts;
import dev.dagctl.emulator.statements.governance.ObjectTags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One CREATE statement in progress, with what all kinds share: common options, name conflicts, the owner and the
 * initial grants.
 */
public final class ObjectCreation {

    private static final Set<CatalogKind> SUPPORT_COPY_TAGS =
            Set.of(CatalogKind.TABLE, CatalogKind.VIEW, CatalogKind.DYNAMIC_TABLE);

    /** What to do if the name is already in use. */
    public enum Mode {
        PLAIN,
        IF_NOT_EXISTS,
        OR_REPLACE,
        OR_ALTER
    }

    private final StatementRequest request;
    private final Mode mode;
    private final ObjectKey key;
    private final boolean explained;
    private final Consumer<CatalogEntry> dropReplaced;
    private final Map<String, String> properties = new HashMap<>();
    private final Map<String, String> tags = new HashMap<>();
    private final Set<String> copyClauses = new HashSet<>();
    private final List<ObjectAttachment> attachments = new ArrayList<>();
    private @Nullable CatalogEntry original;

    /** @param dropReplaced drops the object that OR REPLACE replaces */
    public ObjectCreation(
            StatementRequest request,
            Mode mode,
            ObjectKey key,
            boolean explained,
            Consumer<CatalogEntry> dropReplaced) {
        this.dropReplaced = dropReplaced;
        this.explained = explained;
        this.request = request;
        this.mode = mode;
        this.key = key;
    }

    public ObjectKey key() {
        return key;
    }

    public Map<String, String> properties() {
        return properties;
    }

    public boolean isExplained() {
        return explained;
    }

    public boolean isOrAlter() {
        return mode == Mode.OR_ALTER;
    }

    boolean isOrReplace() {
        return mode == Mode.OR_REPLACE;
    }

    /**
     * Marks the object as a clone. It gets the tags and policies of its source and, with COPY GRANTS, the source's
     * grants too, unless it replaces an object.
     */
    public void cloneOf(CatalogEntry source) {
        original = source;
        source.tags().forEach(tags::putIfAbsent);
        attachments.addAll(0, source.attachments());
    }

    /** Parses properties, tags, a row access policy, contacts, CLUSTER BY and COPY clauses, in any order. */
    public void readOptions() {
        SqlCursor cursor = request.cursor();
        boolean relation = CatalogKind.RELATIONS.contains(key.kind());
        for (int before = -1; before != cursor.mark(); ) {
            before = cursor.mark();
            if (relation && key.kind() != CatalogKind.VIEW && cursor.accept("CLUSTER", "BY")) {
                cursor.accept("LINEAR");
                properties.put(
                        StoredProperties.CLUSTER_BY, cursor.parenthesized().strip());
            } else if (!isOrAlter()
                    && (relation
                            || key.kind() == CatalogKind.STREAM
                            || key.kind().isRoutine())
                    && (cursor.accept("COPY", "GRANTS")
                            || (SUPPORT_COPY_TAGS.contains(key.kind()) && cursor.accept("COPY", "TAGS")))) {
                copyClauses.add(cursor.previous().value());
            } else if (!isOrAlter()
                    && relation
                    && (cursor.accept("WITH", "ROW", "ACCESS", "POLICY") || cursor.accept("ROW", "ACCESS", "POLICY"))) {
                attachments.add(ObjectAttachments.parseRowAccessPolicy(request));
            } else {
                readTags();
                readContacts();
                PropertyParser.read(cursor, key.kind(), properties);
            }
        }
        // Documented for the equivalent COPY = (TAGS) of a dynamic table. A table may also copy from LIKE or CLONE.
        if (copyClauses.contains("TAGS") && !isOrReplace() && key.kind() != CatalogKind.TABLE) {
            throw SqlErrors.compilationError("COPY TAGS requires OR REPLACE.");
        }
    }

    public void readTags() {
        SqlCursor cursor = request.cursor();
        if (!isOrAlter() && (cursor.accept("WITH", "TAG", "(") || cursor.accept("TAG", "("))) {
            tags.putAll(ObjectTags.parseAssignments(request));
            cursor.expect(")");
        }
    }

    public void readContacts() {
        if (!isOrAlter()
                && ObjectContacts.SUPPORTED_KINDS.contains(key.kind())
                && request.cursor().accept("WITH", "CONTACT", "(")) {
            attachments.addAll(ObjectContacts.parseAssignments(request));
            request.cursor().expect(")");
        }
    }

    /** Parses a column's masking policy and tags. Documented: CREATE OR ALTER accepts neither. */
    public void readColumnOptions(String column) {
        attachments.addAll(ObjectAttachments.parseColumnOptions(request, column));
        if (isOrAlter() && !attachments.isEmpty()) {
            throw SqlErrors.compilationError("CREATE OR ALTER cannot set a policy or a tag.");
        }
    }

    /** Checks that the role may create the object, and returns the object that already has its name, if any. */
    Optional<CatalogEntry> findExisting() {
        Optional<CatalogEntry> found = request.catalog().findInNamespace(key);
        // Documented: only the primary role counts when an object is created.
        RoleAccess primary = RoleAccess.ofRole(request.catalog(), request.role());
        CatalogEntry parent = request.access().requireUsage(key.parent());
        if (!isOrAlter() || found.isEmpty()) {
            primary.require(parent, key.kind().createPrivilege());
        }
        found.ifPresent(other -> {
            if (other.key().kind() != key.kind()) {
                throw SqlError.compilation(
                        1998,
                        "42710",
                        "Object '%s' already exists as %s"
                                .formatted(key.name(), other.key().kind()));
            }
            if (mode == Mode.PLAIN) {
                throw SqlErrors.alreadyExists(key);
            }
            if (mode != Mode.IF_NOT_EXISTS) {
                request.access().require(other);
            }
        });
        return found;
    }

    /** Returns the statement's result if IF NOT EXISTS leaves nothing to do. */
    public Optional<SqlResult> skipIfExists() {
        return findExisting().filter(found -> mode == Mode.IF_NOT_EXISTS).map(found -> alreadyExists());
    }

    /** Adds a temporary table to the session. Temporary tables are not in the catalog. */
    public SqlResult installTemporary(StoredTable table) {
        if (!attachments.isEmpty()) {
            throw SqlError.unsupported("policies, contacts and column tags on a temporary table");
        }
        if (request.session().temporaryViews().containsKey(key)) {
            throw SqlError.unsupported("a temporary table with the name of a temporary view");
        }
        StoredTable old = request.session().temporaryTables().get(key);
        if (old != null && mode == Mode.IF_NOT_EXISTS) {
            return alreadyExists();
        }
        if (old != null && !isOrReplace()) {
            throw SqlErrors.alreadyExists(key);
        }
        Optional.ofNullable(request.session().temporaryTables().put(key, table)).ifPresent(request::freeIfUnreferenced);
        return created();
    }

    /** Adds a temporary view to the session. It may hide nothing, since only queries and DROP know of it. */
    public SqlResult installTemporary(TemporaryView view) {
        ObjectKey name = new ObjectKey(CatalogKind.TABLE, key.path());
        if (!attachments.isEmpty() || isOrAlter()) {
            throw SqlError.unsupported("policies, tags and CREATE OR ALTER on a temporary view");
        }
        if (request.catalog().findInNamespace(name).isPresent()
                || request.session().temporaryTables().containsKey(name)) {
            throw SqlError.unsupported("a temporary view with the name of another table or view");
        }
        if (request.session().temporaryViews().containsKey(name) && !isOrReplace()) {
            if (mode == Mode.IF_NOT_EXISTS) {
                return alreadyExists();
            }
            throw SqlErrors.alreadyExists(key);
        }
        request.session().temporaryViews().put(name, view);
        return created();
    }

    /** The role that will own the object: a future OWNERSHIP grant can give it to another. */
    public String owner() {
        return futureGrants().stream()
                .filter(grant -> grant.privilege().equals(PrivilegeGrant.OWNERSHIP))
                .map(grant -> grant.grantee().name())
                .findFirst()
                .orElse(request.role());
    }

    /** Returns the entry that would be created, without its detail, grants and tags. */
    public CatalogEntry draft() {
        return CatalogEntry.create(
                        key,
                        owner(),
                        request.session().user(),
                        request.catalog().now())
                .withProperties(properties);
    }

    /** The object that CREATE OR ALTER is to change, if there is one. */
    public Optional<CatalogEntry> objectToAlter() {
        return findExisting().filter(found -> isOrAlter());
    }

    /**
     * Applies CREATE OR ALTER to the existing object. It gets the new properties, and the detail that is computed from
     * its current entry.
     */
    public SqlResult alter(Function<CatalogEntry, ObjectDetail> detail) {
        ObjectCatalog catalog = request.catalog();
        catalog.atomically(() -> {
            CatalogEntry old = catalog.get(key);
            catalog.put(ObjectAttachments.withoutDroppedColumns(
                    catalog, old.withProperties(properties).withDetail(detail.apply(old))));
        });
        return StatementRequest.success();
    }

    /** Alters the existing object if this is CREATE OR ALTER and {@code check} does not throw. Otherwise creates it. */
    public SqlResult installOrAlter(ObjectDetail detail, Consumer<CatalogEntry> check) {
        return request.catalog()
                .atomicallyGet(() -> objectToAlter()
                        .map(old -> {
                            check.accept(old);
                            return alter(unused -> detail);
                        })
                        .orElseGet(() -> install(detail)));
    }

    /**
     * Checks the name and adds the object to the catalog atomically, so that exactly one of two concurrent sessions
     * wins.
     */
    public SqlResult install(@Nullable ObjectDetail detail) {
        ObjectCatalog catalog = request.catalog();
        return catalog.atomicallyGet(() -> skipIfExists().orElseGet(() -> {
            Optional<CatalogEntry> old = catalog.find(key);
            CatalogEntry entry = draft().withGrants(copiedGrants().orElseGet(this::initialGrants));
            entry = (detail == null ? entry : entry.withDetail(detail)).withTags(tags);
            for (ObjectAttachment attachment : attachments) {
                entry = entry.withAttachment(attachment);
            }
            if (old.isPresent() && copyClauses.contains("TAGS")) {
                entry = ObjectAttachments.withTagsOf(old.get(), entry);
            }
            // Seen in third-party recordings: a task that is replaced keeps the links from its children.
            old.filter(found -> key.kind() != CatalogKind.TASK).ifPresent(dropReplaced);
            catalog.put(ObjectAttachments.validated(catalog, entry));
            return created();
        }));
    }

    private SqlResult created() {
        // Seen in third-party recordings: a procedure, too, is called a function here.
        return StatementRequest.status((key.kind().isRoutine() ? CatalogKind.FUNCTION : key.kind()).label() + " "
                + key.name() + " successfully created.");
    }

    private SqlResult alreadyExists() {
        return StatementRequest.status(key.name() + " already exists, statement succeeded.");
    }

    private Optional<List<PrivilegeGrant>> copiedGrants() {
        return request.catalog()
                .find(key)
                .or(() -> Optional.ofNullable(original))
                .filter(found -> copyClauses.contains("GRANTS"))
                .map(CatalogEntry::grants);
    }

    private List<PrivilegeGrant> initialGrants() {
        return futureGrants().stream()
                .filter(grant -> !grant.privilege().equals(PrivilegeGrant.OWNERSHIP))
                .map(grant -> new PrivilegeGrant(
                        grant.privilege(),
                        grant.grantee(),
                        grant.grantOption(),
                        owner(),
                        request.catalog().now(),
                        null))
                .toList();
    }

    /** Documented: a schema's future grants for a kind override the database's, and COPY GRANTS overrides both. */
    private List<PrivilegeGrant> futureGrants() {
        boolean copies = copiedGrants().isPresent();
        for (ObjectKey container = key.parent();
                !copies && container.kind() != CatalogKind.ACCOUNT;
                container = container.parent()) {
            List<PrivilegeGrant> grants = request.catalog().get(container).grants().stream()
                    .filter(grant -> grant.futureKind() == key.kind())
                    .toList();
            if (!grants.isEmpty()) {
                return grants;
            }
        }
        return List.of();
    }
}
