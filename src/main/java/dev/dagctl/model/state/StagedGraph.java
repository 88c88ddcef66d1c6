package dev.dagctl.model.state;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a release records about a TASK GRAPH object before it touches it. Staged edits have no author, so this is how a
 * later process tells the release's edits from someone else's, and whether the release has committed.
 *
 * @param version the {@link GraphObject#version} before the release; empty if there was none
 * @param edited the tasks that the release may have edited, and the object itself if it changes
 */
public record StagedGraph(String version, SortedSet<ObjectId> edited) {
    public static final StagedGraph NONE = new StagedGraph("", new TreeSet<>());

    public StagedGraph {
        edited = SortedCollections.set(edited);
    }

    /** Whether the version from before the release is still the committed one. */
    public boolean isUncommitted(GraphObject graph) {
        return graph.isCommitted() && graph.version().equals(version);
    }

    StagedGraph followedBy(StagedGraph later) {
        return new StagedGraph(version, SortedCollections.set(Stream.concat(edited.stream(), later.edited.stream())));
    }
}
