package dev.dagctl.model.state;

import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A TASK GRAPH object as it was read from the account. Its settings and its state are reported as those of its root
 * task, so that the rest of dagctl sees one shape of graph.
 *
 * @param historyId the id under which the task history lists its runs
 * @param comment the user's comment and the ownership marker
 * @param hasImplicitSettings whether it has TASK_DEFAULTS, or its root has a condition of its own; dagctl writes neither
 * @param pending whether it or its members differ from the committed version
 * @param stagedEdits the tasks that differ, and the object itself if it does; empty unless they have been read
 */
public record GraphObject(
        ObjectId id,
        String historyId,
        OwnershipMarker.ParsedComment comment,
        boolean hasImplicitSettings,
        CommittedVersion committed,
        boolean pending,
        SortedSet<ObjectId> stagedEdits) {

    /**
     * The version that runs.
     *
     * @param members the edges of each task; empty if the graph was never committed, or has lost its version
     */
    public record CommittedVersion(long number, SortedMap<ObjectId, TaskEdges> members) {
        public CommittedVersion {
            members = SortedCollections.map(members);
        }
    }

    public GraphObject {
        stagedEdits = SortedCollections.set(stagedEdits);
    }

    /** Returns the object that a release leaves for this root task, with a first version of these members. */
    public static GraphObject deployed(ObjectSpec root, Collection<ObjectSpec> members) {
        SortedMap<ObjectId, TaskEdges> edges = SortedCollections.mapValues(
                SortedCollections.index(members.stream(), ObjectSpec::id), ObjectSpec::edges);
        return new GraphObject(
                root.graphObject().orElseThrow(),
                "",
                new OwnershipMarker.ParsedComment("", root.marker()),
                false,
                new CommittedVersion(1, edges),
                false,
                new TreeSet<>());
    }

    public boolean isCommitted() {
        return !committed.members().isEmpty();
    }

    /** Returns a token that changes with each commit, and when the object is recreated. It is empty without a version. */
    public String version() {
        return isCommitted() ? historyId + ":" + committed.number() : "";
    }

    public boolean hasStagedEdits() {
        return pending && isCommitted();
    }

    /** Whether it has staged edits to anything but these objects. Edits that could not be read count if there are none. */
    public boolean hasEditsBeyond(Set<ObjectId> own) {
        return hasStagedEdits() && (own.isEmpty() || !own.containsAll(stagedEdits));
    }

    /** Says that someone has staged edits to anything but these objects, and names them if they have been read. */
    public String describeEditsBeyond(Set<ObjectId> own) {
        List<ObjectId> others =
                stagedEdits.stream().filter(edited -> !own.contains(edited)).toList();
        return "someone else has staged edits in %s and has not committed them%s"
                .formatted(id, others.isEmpty() ? "" : ": " + Messages.list(others));
    }

    public GraphObject withStagedEdits(Collection<ObjectId> edits) {
        return new GraphObject(
                id, historyId, comment, hasImplicitSettings, committed, pending, SortedCollections.set(edits));
    }

    /** Returns the object as REVERT leaves it, given the marker of its committed root. */
    public GraphObject reverted(@Nullable OwnershipMarker marker) {
        return new GraphObject(
                id,
                historyId,
                new OwnershipMarker.ParsedComment(comment.comment(), marker),
                false,
                committed,
                false,
                new TreeSet<>());
    }
}
