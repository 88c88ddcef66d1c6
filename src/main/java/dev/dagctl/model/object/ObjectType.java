package dev.dagctl.model.object;

import dev.dagctl.sql.Sql;
import java.util.Locale;

/** The type of an object, identified by its SQL keywords, such as {@code DYNAMIC TABLE}. */
public record ObjectType(String keywords) {
    public static final ObjectType TASK = new ObjectType("TASK");

    /** It has no kind of its own: a TASK GRAPH object is read and planned as part of its root task. */
    public static final ObjectType TASK_GRAPH = new ObjectType("TASK GRAPH");

    public Sql sql() {
        return Sql.keywords(keywords);
    }

    @Override
    public String toString() {
        return keywords.toLowerCase(Locale.ROOT);
    }
}
