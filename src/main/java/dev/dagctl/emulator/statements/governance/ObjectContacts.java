package dev.dagctl.emulator.statements.governance;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectAttachment;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.TableFunctionArguments;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets and lists the contacts of objects, as documented. The emulator never sends anything to a contact. */
public final class ObjectContacts {
    public static final Set<CatalogKind> SUPPORTED_KINDS = Set.of(
            CatalogKind.ACCOUNT,
            CatalogKind.DATABASE,
            CatalogKind.SCHEMA,
            CatalogKind.TABLE,
            CatalogKind.VIEW,
            CatalogKind.DYNAMIC_TABLE,
            CatalogKind.MATERIALIZED_VIEW,
            CatalogKind.TASK,
            CatalogKind.TASK_GRAPH);

    private static final List<String> PURPOSES =
            List.of("ACCESS_APPROVAL", "SECURITY_COMPLIANCE", "STEWARD", "SUPPORT");

    private record Row(
            String purpose, CatalogEntry contact, @Nullable String user, CatalogEntry holder) {}

    private ObjectContacts() {}

    /** Parses {@code purpose = contact, ...}. */
    public static List<ObjectAttachment> parseAssignments(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        return cursor.commaSeparated(() -> {
            String purpose = parsePurpose(cursor);
            cursor.expect("=");
            return new ObjectAttachment(
                    CatalogKind.CONTACT,
                    GovernanceAccess.requireApplicable(request, CatalogKind.CONTACT)
                            .id(),
                    null,
                    List.of(),
                    purpose);
        });
    }

    /**
     * Runs SET CONTACT or UNSET CONTACT.
     *
     * @param checkEditable throws if the object cannot be changed in its current state
     */
    public static void alter(StatementRequest request, CatalogEntry entry, Runnable checkEditable) {
        SqlCursor cursor = request.cursor();
        GovernanceAccess.requireMayChange(request, entry, CatalogKind.CONTACT);
        checkEditable.run();
        CatalogEntry changed = entry;
        if (cursor.accept("SET", "CONTACT")) {
            for (ObjectAttachment contact : parseAssignments(request)) {
                changed = changed.withAttachment(contact);
            }
        } else {
            cursor.expect("UNSET", "CONTACT");
            List<String> purposes = cursor.commaSeparated(() -> parsePurpose(cursor));
            changed = GovernanceAccess.detach(
                    request,
                    entry,
                    attachment -> attachment.kind() == CatalogKind.CONTACT && purposes.contains(attachment.value()));
        }
        cursor.expectEnd();
        request.catalog().put(changed);
    }

    public static String readUsers(PropertySetting setting) {
        return setting.requireValid(!parseUsers(setting.text()).isEmpty());
    }

    /**
     * Runs GET_CONTACTS. Each purpose takes its contact from the nearest of the object, its schema, its database and
     * the account.
     */
    public static SqlResult getContacts(StatementRequest request, TableFunctionArguments arguments) {
        arguments.declare("OBJECT_NAME", "OBJECT_TYPE", "CONTACT_NAME");
        ObjectCatalog catalog = request.catalog();
        CatalogEntry object =
                ObjectTags.findObject(request, arguments.required("OBJECT_NAME"), arguments.required("OBJECT_TYPE"));
        if (!SUPPORTED_KINDS.contains(object.key().kind())) {
            throw SqlErrors.invalidValue(arguments.required("OBJECT_TYPE"), "object_type");
        }
        Optional<ObjectKey> only =
                arguments.text("CONTACT_NAME").map(name -> request.scope().key(CatalogKind.CONTACT, name));
        Set<String> purposes = new HashSet<>();
        List<Row> rows = new ArrayList<>();
        for (ObjectKey key : Stream.iterate(object.key(), ObjectKey::parent)
                .limit(object.key().kind().nameParts() + 1L)
                .toList()) {
            CatalogEntry holder = catalog.get(key);
            for (ObjectAttachment attachment : holder.attachments()) {
                CatalogEntry contact = catalog.findById(attachment.id()).orElse(null);
                if (attachment.kind() != CatalogKind.CONTACT
                        || contact == null
                        || !purposes.add(attachment.value())
                        || !only.map(contact.key()::equals).orElse(true)) {
                    continue;
                }
                List<String> users = parseUsers(contact.property("USERS", ""));
                users.forEach(user -> rows.add(new Row(attachment.value(), contact, user, holder)));
                if (users.isEmpty()) {
                    rows.add(new Row(attachment.value(), contact, null, holder));
                }
            }
        }
        return new ResultBuilder<Row>()
                .text("PURPOSE", Row::purpose)
                .text("EMAIL_DISTRIBUTION_LIST", row -> row.contact().property("EMAIL_DISTRIBUTION_LIST"))
                .text("URL", row -> row.contact().property("URL"))
                .text("USER", Row::user)
                .text("LEVEL", row -> ObjectTags.domain(row.holder()))
                .build(rows);
    }

    private static List<String> parseUsers(String list) {
        SqlCursor cursor = new SqlCursor(list);
        List<String> names = cursor.atEnd()
                ? List.of()
                : cursor.commaSeparated(
                        () -> QualifiedName.parse(cursor.string()).name());
        cursor.expectEnd();
        return names;
    }

    private static String parsePurpose(SqlCursor cursor) {
        if (PURPOSES.stream().noneMatch(cursor::at)) {
            throw cursor.unexpected();
        }
        return cursor.next().value();
    }
}
