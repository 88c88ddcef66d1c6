package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import java.util.SortedSet;

/**
 * An object that is declared beside the graphs, such as a stream or a view.
 *
 * @param name as written in the YAML
 * @param reads the tables that it is made from, also through declared views, streams and functions
 */
public record DataObject(String name, Resource resource, SortedSet<QualifiedName> reads) {
    public DataObject {
        reads = Sorted.set(reads);
    }
}
