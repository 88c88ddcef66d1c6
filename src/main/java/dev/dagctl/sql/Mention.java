package dev.dagctl.sql;

import java.util.Comparator;

/** A name in SQL, with the set of names that it is looked up in. A function and a table may share a name. */
public record Mention(Space space, QualifiedName name) implements Comparable<Mention> {
    private static final Comparator<Mention> ORDER =
            Comparator.comparing(Mention::name).thenComparing(mention -> mention.space.name());

    /** A kind of object that shares its names with no other has a space of its own. */
    public record Space(String name) {
        /** Whatever can follow FROM: tables of all kinds, views and streams. */
        public static final Space TABLE = new Space("TABLE");

        public static final Space FUNCTION = new Space("FUNCTION");
        public static final Space PROCEDURE = new Space("PROCEDURE");
        public static final Space BUNDLE = new Space("CODE BUNDLE");
    }

    public static Mention table(QualifiedName name) {
        return new Mention(Space.TABLE, name);
    }

    @Override
    public int compareTo(Mention other) {
        return ORDER.compare(this, other);
    }
}
