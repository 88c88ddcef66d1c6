package dev.dagctl.preview.graph;

import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;

/** What a name in SQL stands for, on one side of a preview. */
public sealed interface Dependency {
    /** Rows that can be cloned or copied: a table of any kind, or a view that cannot be recreated. It may not exist. */
    record Rows() implements Dependency {}

    /** A stream on a table or view. */
    record StreamChanges(ObjectSpec stream, QualifiedName source) implements Dependency {}

    /** A sequence, which may not exist. */
    record Sequence() implements Dependency {}

    /** A view, or the overloads of a SQL routine. */
    record ViewOrRoutine(List<ObjectSql> definitions) implements Dependency {
        public QualifiedName name() {
            return definitions.get(0).object().name();
        }
    }

    /** A function of Snowflake's. */
    record BuiltIn() implements Dependency {}

    /**
     * Something that a preview must not use.
     *
     * @param reason words that follow "it", about the SQL that names the object
     */
    record Unusable(String reason) implements Dependency {}
}
