package dev.dagctl.release.preflight;

import dev.dagctl.account.inspect.AttachmentReader;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.PolicyOrTag;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ColumnChange;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.plan.Direction;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the tags, policies and contacts that a plan would remove. They were set manually, so nothing would restore them.
 */
public final class AttachmentCheck {
    private final ObjectId id;
    private final AttachmentReader reader;
    private final ColumnDiff columns;

    /** The attachments that the plan itself sets again, or removes because their key was removed. */
    private final List<PolicyOrTag> managed;

    private final List<Finding> findings = new ArrayList<>();

    private AttachmentCheck(ObjectId id, Plan plan, Transport transport) {
        this.id = id;
        this.reader = new AttachmentReader(transport, plan.target().renames().currentId(id));
        this.columns = plan.changes().stream()
                .filter(change -> change.id().equals(id))
                .map(AttachmentCheck::columnsOf)
                .findAny()
                .orElse(ColumnDiff.NONE);
        this.managed = plan.changes().stream()
                .filter(change -> change.id().equals(id))
                .flatMap(change -> change.observed().stream())
                .flatMap(observed -> Governance.of(observed).stream())
                .toList();
    }

    public static List<Finding> lostBy(Plan plan, Transport transport, Collection<AllowOption> allowOptions) {
        Set<ObjectId> replaced = plan.objects(Step.Action.REPLACE);
        Set<ObjectId> created = plan.objects(Step.Action.CREATE);
        Set<ObjectReference> names = SortedCollections.set(
                created.stream().filter(id -> !id.isTask()).map(ObjectIndex::referenceTo));
        // An undo drops only tasks that the release created or has already checked.
        boolean checksTasks = !(plan.target().direction() instanceof Direction.Undo);
        Set<ObjectId> recreated = SortedCollections.set(plan.objects(Step.Action.DROP).stream()
                .filter(id -> id.isTask()
                        ? checksTasks && created.contains(id)
                        : Kinds.of(id).governance().takesPolicies() && names.contains(ObjectIndex.referenceTo(id))));
        Stream<ObjectId> narrowed = plan.changes().stream()
                .filter(change -> !columnsOf(change).removedNames().isEmpty())
                .map(ObjectChange::id);
        return ParallelRequests.map(
                        SortedCollections.set(Stream.of(replaced.stream(), recreated.stream(), narrowed)
                                .flatMap(Function.identity())
                                .filter(id -> Kinds.of(id).governance().takesTags())),
                        id -> {
                            AttachmentCheck attachments = new AttachmentCheck(id, plan, transport);
                            if (replaced.contains(id) || recreated.contains(id)) {
                                attachments.checkRecreated(replaced.contains(id)
                                        && Kinds.ofReplaceable(id).orElseThrow().copiesTags());
                            } else {
                                attachments.checkLostColumns(allowOptions);
                            }
                            return attachments.findings;
                        })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** A plain table's column keeps its policies and tags when it is renamed, so it does not count as removed. */
    private static ColumnDiff columnsOf(ObjectChange change) {
        if (!TableColumns.areDeclaredBy(change.id()) || change.columns().isEmpty()) {
            return change.columns();
        }
        return new ColumnDiff(
                TableColumns.afterRenames(
                                change.observed().orElseThrow(),
                                change.desired().orElseThrow())
                        .stream()
                        .map(TableColumn::typed)
                        .toList(),
                TableColumns.of(change.desired().orElseThrow()).stream()
                        .map(TableColumn::typed)
                        .toList());
    }

    private void checkRecreated(boolean copiesTags) {
        // A replace may recreate thousands of tasks, and hardly any has an attachment.
        if (id.isTask() && reader.hasNoTagsOrContacts()) {
            return;
        }
        if (Kinds.of(id).governance().takesPolicies()) {
            // COPY TAGS matches columns by name and type.
            Set<Identifier> changed = SortedCollections.set(Stream.concat(
                    columns.retyped().stream().map(ColumnChange::name),
                    columns.addedNames().isEmpty() ? Stream.empty() : columns.removedNames().stream()));
            refuseIfLost(
                    "column tags",
                    read("column tags", reader::columnTags).stream()
                            .filter(tag -> !copiesTags
                                    || tag.column().filter(changed::contains).isPresent())
                            .toList());
            refuseIfLost("policies", policies());
        }
        if (!copiesTags) {
            refuseIfLost("tags", read("tags", reader::tags));
        }
        refuseIfLost("contacts", read("contacts", reader::contacts));
    }

    private void refuseIfLost(String what, List<AttachmentReader.Attachment> lost) {
        if (!lost.isEmpty()) {
            findings.add(Finding.error(
                    "recreating %s would lose its %s: %s".formatted(id, what, names(lost)),
                    id.isTask()
                            ? "deploy with --strategy in-place, which keeps them"
                            : "remove them first, and set them again after the rebuild"));
        }
    }

    /** CREATE OR ALTER keeps a column's tags and policies only if the column keeps its name. */
    private void checkLostColumns(Collection<AllowOption> allowOptions) {
        List<AttachmentReader.Attachment> lost = Stream.concat(
                        policies().stream(), read("column tags", reader::columnTags).stream())
                .filter(attachment -> attachment
                        .column()
                        .filter(columns.removedNames()::contains)
                        .isPresent())
                .toList();
        if (lost.isEmpty()) {
            return;
        }
        String fact = "%s loses %s, and with it %s"
                .formatted(
                        id,
                        Messages.list(SortedCollections.set(
                                lost.stream().flatMap(attachment -> attachment.column().stream()))),
                        names(lost));
        if (!columns.addedNames().isEmpty()) {
            findings.add(Finding.error(
                            "%s, so its values could come back unprotected as %s"
                                    .formatted(fact, Messages.list(columns.addedNames())),
                            "add the new column in one release, protect it, and drop the old one in the next")
                    .withCode("unprotected-column"));
        } else if (allowOptions.stream().noneMatch(option -> option.allows(Hazard.DROP_DATA, id))) {
            findings.add(Finding.error(
                            fact + "; a rollback would bring the column back unprotected",
                            "if you mean it, add --allow " + Messages.shellQuote(Hazard.DROP_DATA + ":" + id.name()))
                    .withCode(Hazard.DROP_DATA.toString()));
        }
    }

    private List<AttachmentReader.Attachment> policies() {
        return Stream.concat(
                        read("policies", reader::policies).stream(),
                        read("masking policies", reader::maskingPolicies).stream())
                .toList();
    }

    /** Snowflake refuses to list policies that the role may not apply. That must not prevent the other checks. */
    private List<AttachmentReader.Attachment> read(String what, Supplier<List<AttachmentReader.Attachment>> query) {
        List<AttachmentReader.Attachment> attachments = new ArrayList<>();
        findings.addAll(Preflight.tryCheck("whether changing %s would lose %s".formatted(id, what), () -> {
            query.get().stream()
                    .filter(attachment -> managed.stream().noneMatch(attachment::is))
                    .forEach(attachments::add);
            return List.of();
        }));
        return attachments;
    }

    private static String names(List<AttachmentReader.Attachment> attachments) {
        return Messages.list(SortedCollections.set(attachments.stream().map(AttachmentReader.Attachment::name)));
    }
}
