package dev.dagctl.standin.catalog;

import dev.dagctl.standin.parsing.QualifiedName;
import java.util.ArrayList;
import java.util.List;

/** The kind and full name of an object, each part exactly as stored. */
public record Key(Kind kind, List<String> path) {
    public static final Key ACCOUNT = new Key(Kind.ACCOUNT, List.of());

    public Key {
        path = List.copyOf(path);
    }

    public static Key of(Kind kind, String... path) {
        return new Key(kind, List.of(path));
    }

    public String name() {
        return path.isEmpty() ? Catalog.ACCOUNT_LOCATOR : path.get(path.size() - 1);
    }

    public String database() {
        return path.get(0);
    }

    public String schema() {
        return path.get(1);
    }

    /** The schema, database or account that holds this object. */
    public Key parent() {
        return switch (path.size()) {
            case 3 -> new Key(Kind.SCHEMA, path.subList(0, 2));
            case 2 -> new Key(Kind.DATABASE, path.subList(0, 1));
            default -> ACCOUNT;
        };
    }

    public Key child(Kind childKind, String name) {
        List<String> longer = new ArrayList<>(path);
        longer.add(name);
        return new Key(childKind, longer);
    }

    public Key sibling(String name) {
        return parent().child(kind, name);
    }

    @Override
    public String toString() {
        return path.isEmpty() ? name() : new QualifiedName(path).toString();
    }
}
