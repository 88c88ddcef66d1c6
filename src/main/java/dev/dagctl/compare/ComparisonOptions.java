package dev.dagctl.compare;

import dev.dagctl.sql.name.Identifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * How to compare two tables. Start from {@link #DEFAULT}. A renamed column may be given by either of its names.
 *
 * @param key the columns that match a row with its other version; without any, rows are only added and removed
 * @param ignored columns whose values are left out
 * @param renamed the old name of each renamed column, by its new name
 * @param unchecked columns whose values cannot be compared, each with the reason
 * @param samples how many differing rows to fetch of each kind: changed, removed and added. With 0, no value leaves the
 *     account
 */
public record ComparisonOptions(
        List<Identifier> key,
        List<Identifier> ignored,
        Map<Identifier, Identifier> renamed,
        Map<Identifier, String> unchecked,
        int samples) {
    public static final ComparisonOptions DEFAULT = new ComparisonOptions(List.of(), List.of(), Map.of(), Map.of(), 0);

    public ComparisonOptions {
        key = List.copyOf(key);
        ignored = List.copyOf(ignored);
        renamed = Map.copyOf(renamed);
        unchecked = Map.copyOf(unchecked);
    }

    public ComparisonOptions withKey(List<Identifier> columns) {
        return new ComparisonOptions(columns, ignored, renamed, unchecked, samples);
    }

    public ComparisonOptions withIgnored(Collection<Identifier> columns) {
        return new ComparisonOptions(key, List.copyOf(columns), renamed, unchecked, samples);
    }

    public ComparisonOptions withRenamed(Map<Identifier, Identifier> oldNameByNewName) {
        return new ComparisonOptions(key, ignored, oldNameByNewName, unchecked, samples);
    }

    public ComparisonOptions withUnchecked(Map<Identifier, String> reasons) {
        return new ComparisonOptions(key, ignored, renamed, reasons, samples);
    }

    public ComparisonOptions withSamples(int rows) {
        return new ComparisonOptions(key, ignored, renamed, unchecked, rows);
    }
}
