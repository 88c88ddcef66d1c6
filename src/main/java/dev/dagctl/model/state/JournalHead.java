package dev.dagctl.model.state;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The current state of a schema's journal. It is stored in the journal table's comment, so reading it needs no
 * warehouse.
 *
 * @param lastRelease the number of the latest release, open or not
 * @param deployed the fingerprint of each object as the project last deployed it
 * @param suspensionReasons why a task is suspended, by {@link TaskState#stamp}, where Snowflake does not report it: a release
 *     recreated the task, or its schema was cloned
 * @param parameterCache the task parameter cache: the stamp that each started root task had when its graph was last known to
 *     match what was deployed
 * @param altered the dynamic tables that releases have altered in place
 * @param granted the grants that definitions declared and no release has revoked since; empty in format 1
 * @param reformattedValues the deployed values that Snowflake reports in a different format
 */
public record JournalHead(
        int lastRelease,
        SortedMap<ObjectId, String> deployed,
        SortedMap<String, String> suspensionReasons,
        SortedSet<String> parameterCache,
        SortedMap<ObjectId, AlteredTable> altered,
        Optional<SortedMap<ObjectId, SortedSet<Grant>>> granted,
        SortedMap<ObjectId, SortedSet<ReformattedValue>> reformattedValues,
        CrossSchemaTables crossSchemaTables,
        Optional<OpenRelease> open) {
    public static final JournalHead EMPTY = new JournalHead(
            0,
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeSet<>(),
            new TreeMap<>(),
            Optional.of(new TreeMap<>()),
            new TreeMap<>(),
            CrossSchemaTables.NONE,
            Optional.empty());

    public JournalHead {
        deployed = SortedCollections.map(deployed);
        suspensionReasons = SortedCollections.map(suspensionReasons);
        parameterCache = SortedCollections.set(parameterCache);
        altered = SortedCollections.map(altered);
        reformattedValues = SortedCollections.map(reformattedValues);
    }

    public JournalHead withSuspensionReasons(SortedMap<String, String> newReasons) {
        return new JournalHead(
                lastRelease,
                deployed,
                newReasons,
                parameterCache,
                altered,
                granted,
                reformattedValues,
                crossSchemaTables,
                open);
    }

    public JournalHead withGranted(SortedMap<ObjectId, SortedSet<Grant>> grants) {
        return new JournalHead(
                lastRelease,
                deployed,
                suspensionReasons,
                parameterCache,
                altered,
                Optional.of(grants),
                reformattedValues,
                crossSchemaTables,
                open);
    }

    /** Returns the deployed objects and those that the open release affects. */
    public Stream<ObjectId> objects() {
        return Stream.concat(deployed.keySet().stream(), open.stream().flatMap(release -> release.affected().stream()));
    }

    public JournalHead withOpenRelease(OpenRelease release) {
        return new JournalHead(
                release.number(),
                deployed,
                suspensionReasons,
                parameterCache,
                altered,
                granted,
                reformattedValues,
                crossSchemaTables,
                Optional.of(release));
    }

    public JournalHead withCrossSchemaTables(CrossSchemaTables tables) {
        return new JournalHead(
                lastRelease,
                deployed,
                suspensionReasons,
                parameterCache,
                altered,
                granted,
                reformattedValues,
                tables,
                open);
    }
}
