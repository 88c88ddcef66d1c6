package dev.dagctl.model;

import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The part of a schema's journal that can be read with no warehouse.
 *
 * @param last the number of the latest release, open or not
 * @param deployed the fingerprint of each object as the project last deployed it
 * @param reasons by {@link TaskState#stamp}, why a task had really been off before a failed release put it back
 */
public record JournalHead(
        int last, SortedMap<ObjectId, String> deployed, SortedMap<String, String> reasons, Optional<OpenRelease> open) {
    public static final JournalHead EMPTY = new JournalHead(0, new TreeMap<>(), new TreeMap<>(), Optional.empty());

    public JournalHead {
        deployed = Sorted.map(deployed);
        reasons = Sorted.map(reasons);
    }
}
