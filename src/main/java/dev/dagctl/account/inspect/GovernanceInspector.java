package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the policies and tags that dagctl has set on an object, or is about to set. Any other object costs no request. */
public final class GovernanceInspector {

    private final Transport transport;

    public GovernanceInspector(Transport transport) {
        this.transport = transport;
    }

    /**
     * Adds what the object has in the slots that its comment records or its definition declares. The object is marked as
     * unreadable if the role cannot tell whether a recorded attachment is still there.
     */
    public ObservedObject withAttachments(ObservedObject observed, Optional<ObjectSpec> declared) {
        List<PolicyOrTag> managed = Governance.managed(observed.spec());
        List<PolicyOrTag> slots =
                Governance.merge(managed, declared.map(Governance::of).orElse(List.of()));
        if (slots.isEmpty() || !observed.readable()) {
            return observed;
        }
        List<PolicyOrTag> found;
        try {
            found = read(observed.id(), slots);
        } catch (SqlErrorException error) {
            // An owner that may apply none of its object's policies gets an error with no documented code.
            if (error.isAccessError()
                    || error.code() == SqlErrorException.NO_WAREHOUSE
                    || error.reason().contains("not authorized")) {
                return unverified(observed, "has policies or tags that this role could not list: " + error.reason());
            }
            throw error;
        }
        ObservedObject detailed = observed.with(Governance.with(observed.spec(), found));
        List<PolicyOrTag> missing = Governance.outsideSlotsOf(managed, found);
        if (missing.isEmpty()) {
            return detailed;
        }
        RolePrivileges privileges = RolePrivileges.read(
                transport,
                missing.stream().map(attachment -> attachment.name().schema()).toList());
        return missing.stream()
                .filter(attachment -> !wouldBeListed(attachment, observed, privileges))
                .findFirst()
                .map(hidden -> unverified(
                        detailed, "may have its %s, which this role cannot see".formatted(hidden.describe())))
                .orElse(detailed);
    }

    /** For import: declares every attachment that the role can list and that the YAML has a key for. */
    public ObjectSpec withAllDeclarable(ObjectSpec object) {
        if (!Governance.isSupportedBy(Kinds.of(object.id()))) {
            return object;
        }
        AttachmentReader reader = new AttachmentReader(transport, object.id());
        Stream<PolicyOrTag> found = Stream.<Supplier<List<PolicyOrTag>>>of(
                        reader::declarablePolicies, reader::declarableTags, reader::declarableColumnTags)
                .flatMap(query -> {
                    try {
                        return query.get().stream();
                    } catch (SqlErrorException reportedByImport) {
                        return Stream.empty();
                    }
                });
        return Governance.declaring(
                object,
                found.filter(attachment -> Governance.canDeclare(object, attachment))
                        .toList());
    }

    private List<PolicyOrTag> read(ObjectId object, List<PolicyOrTag> slots) {
        AttachmentReader reader = new AttachmentReader(transport, object);
        List<PolicyOrTag> tags = slots.stream().filter(slot -> !slot.isPolicy()).toList();
        List<PolicyOrTag> found = new ArrayList<>();
        if (slots.stream().anyMatch(PolicyOrTag::isPolicy)) {
            found.addAll(reader.declarablePolicies());
        }
        if (tags.stream().anyMatch(tag -> tag.column().isEmpty())) {
            found.addAll(reader.declarableTags());
        }
        if (Governance.anyOnColumn(tags)) {
            found.addAll(reader.declarableColumnTags());
        }
        found.removeAll(Governance.outsideSlotsOf(found, slots));
        return found;
    }

    private static boolean wouldBeListed(PolicyOrTag attachment, ObservedObject object, RolePrivileges privileges) {
        return mayApplyAll(attachment.type(), privileges)
                || (mayApply(attachment, privileges)
                        && (!attachment.isPolicy() || privileges.includes(object.owner())));
    }

    public static boolean mayApply(PolicyOrTag attachment, RolePrivileges privileges) {
        return mayApplyAll(attachment.type(), privileges)
                || privileges.has("APPLY", attachment.type().keywords(), Sql.name(attachment.name()));
    }

    private static boolean mayApplyAll(PolicyOrTag.Type type, RolePrivileges privileges) {
        return privileges.has("APPLY " + type.keywords(), RolePrivileges.ACCOUNT, Sql.EMPTY);
    }

    private static ObservedObject unverified(ObservedObject object, String problem) {
        return object.unreadable()
                .withDefect(
                        problem,
                        "use a warehouse, and a role that owns the object and has APPLY on its policies and tags, or has the APPLY privileges on the account");
    }
}
