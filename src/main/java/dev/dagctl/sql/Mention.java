package dev.dagctl.sql;

import java.util.Comparator;

/** A name in SQL, with the set of names that it is looked up in. A function and a table may share a name. */
public record Mention(Space space, QualifiedName name) implements Comparable<Mention> {
    private static final Comparator<Mention> ORDER =
            Comparator.comparing(Mention::name).thenComparing(Mention::space);

    public enum Space {
        /** Whatever can follow FROM: tables of all kinds, views and streams. */
        TABLE,
        FUNCTION,
        PROCEDURE,
        BUNDLE
    }

    public static Mention table(QualifiedName name) {
        return new Mention(Space.TABLE, name);
    }

    @Override
    public int compareTo(Mention other) {
        return ORDER.compare(this, other);
    }
}
