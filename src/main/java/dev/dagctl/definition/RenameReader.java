package dev.dagctl.definition;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads {@code renamed_from} and {@code moved_from}, and checks that each former name is unambiguous. */
final class RenameReader {
    static final String RENAMED_FROM = "renamed_from";
    static final String MOVED_FROM = "moved_from";

    static final String ONE_AT_A_TIME = "to reuse or swap a name, deploy the rename first and then remove its key";

    /** The value of a {@code renamed_from}. */
    record OldName(Identifier name, SourceRange location) {}

    /** An object that was renamed, moved or both. */
    private record Rename(ObjectId id, Identifier oldName, SchemaName oldSchema, SourceRange location) {
        ObjectId original() {
            return at(oldSchema, oldName);
        }

        ObjectId beforeRename() {
            return at(id.name().schema(), oldName);
        }

        /**
         * Returns the names that the object may have now. The rename and the move may have been deployed separately.
         */
        Stream<ObjectId> candidates() {
            return Stream.of(beforeRename(), at(oldSchema, id.name().name()), original())
                    .filter(candidate -> !candidate.equals(id))
                    .distinct();
        }

        private ObjectId at(SchemaName schema, Identifier name) {
            return new ObjectId(id.type(), schema.object(name), id.arguments());
        }
    }

    private final FindingCollector diagnostics;
    private final Map<ObjectId, Rename> objects = new LinkedHashMap<>();
    private final Map<String, LocatedText> graphs = new LinkedHashMap<>();
    private final SortedMap<SchemaName, SortedSet<SchemaName>> schemas = new TreeMap<>();
    private final SortedMap<ObjectId, SortedMap<Identifier, Identifier>> columns = new TreeMap<>();
    private final Set<SourceRange> reported = new HashSet<>();

    RenameReader(FindingCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    /** Returns the schema that {@code moved_from} names, or else the file's own. */
    SchemaName readMove(YamlFields file, SchemaName own) {
        YamlEntry entry = file.get(MOVED_FROM).orElse(null);
        List<Identifier> path = entry == null
                ? List.of()
                : entry.parse("invalid-name", Identifier::parsePath).orElse(List.of());
        if (entry == null || path.isEmpty()) {
            return own;
        }
        SourceRange location = entry.value().location();
        SchemaName old = new SchemaName(own.database(), path.get(path.size() - 1));
        if (path.size() > 2) {
            diagnostics.error("invalid-name", location, "this does not name a schema", "write the schema's name alone");
        } else if (path.size() == 2 && !path.get(0).equals(own.database())) {
            diagnostics.error(
                    "invalid-value",
                    location,
                    "a file can be moved only within its database, %s".formatted(own.database()),
                    "remove moved_from; the objects are then recreated in this database");
        } else if (old.equals(own)) {
            diagnostics.error(
                    "conflict",
                    location,
                    "%s is this file's own schema".formatted(own),
                    "name the schema that it was in before");
        } else {
            schemas.computeIfAbsent(own, unused -> new TreeSet<>()).add(old);
            return old;
        }
        return own;
    }

    Optional<OldName> readOldName(YamlFields fields, Identifier own) {
        return fields.get(RENAMED_FROM)
                .flatMap(entry -> entry.parse("invalid-name", Identifier::parse)
                        .map(name -> new OldName(name, entry.value().location())))
                .filter(old -> !isOwnName(old.name().equals(own), old.location()))
                .filter(old -> !DeclarationRegistry.isReserved(old.name(), old.location(), diagnostics));
    }

    void addGraph(YamlEntry graph, YamlFields fields) {
        fields.get(RENAMED_FROM)
                .flatMap(YamlEntry::text)
                .filter(old -> diagnostics
                        .parse("invalid-name", old, DeclarationRegistry::parseLabel)
                        .isPresent())
                .filter(old -> !isOwnName(old.value().equalsIgnoreCase(graph.name()), old.location()))
                .ifPresent(old -> graphs.put(graph.name().toLowerCase(Locale.ROOT), old));
    }

    private boolean isOwnName(boolean same, SourceRange location) {
        if (same) {
            diagnostics.error("conflict", location, "this is its own name", "write the name that it had before");
        }
        return same;
    }

    void addObject(ObjectId id, Optional<OldName> old, InheritedSettings inherited, SourceRange key) {
        // A table with table_schema does not move with its file. The planner finds out where it is.
        SchemaName own = id.name().schema();
        SchemaName former = own.equals(inherited.schema()) ? inherited.formerSchema() : own;
        if (old.isPresent() || !former.equals(own)) {
            objects.put(
                    id,
                    new Rename(
                            id,
                            old.map(OldName::name).orElse(id.name().name()),
                            former,
                            old.map(OldName::location).orElse(key)));
        }
    }

    void addColumns(ObjectId table, SortedMap<Identifier, Identifier> renames) {
        if (!renames.isEmpty()) {
            columns.put(table, renames);
        }
    }

    /** Validates and returns the former names. Must be called after everything has been declared. */
    FormerNames check(Predicate<ObjectId> isDeclared, Predicate<String> isGraph) {
        schemas.replaceAll((schema, old) -> SortedCollections.set(old));
        return new FormerNames(checkObjects(isDeclared), checkGraphs(isGraph), schemas, columns);
    }

    private SortedMap<ObjectId, List<ObjectId>> checkObjects(Predicate<ObjectId> isDeclared) {
        Map<ObjectId, Rename> byName = new HashMap<>();
        Map<ObjectId, List<Rename>> claimants = new HashMap<>();
        for (Rename rename : objects.values()) {
            byName.put(DeclarationRegistry.namespaceKey(rename.id()), rename);
            rename.candidates()
                    .forEach(old -> claimants
                            .computeIfAbsent(DeclarationRegistry.namespaceKey(old), unused -> new ArrayList<>())
                            .add(rename));
        }
        Map<ObjectId, Rename> originals = new HashMap<>();
        SortedMap<ObjectId, List<ObjectId>> former = new TreeMap<>();
        for (Rename rename : objects.values()) {
            ObjectId original = rename.original();
            Rename earlier = originals.get(DeclarationRegistry.namespaceKey(original));
            Rename successor = byName.get(DeclarationRegistry.namespaceKey(rename.beforeRename()));
            if (isDeclared.test(original)) {
                reportStillDeclared(original.name().toString(), rename.location());
            } else if (successor != null
                    && !successor.equals(rename)
                    && successor.oldSchema().equals(rename.oldSchema())) {
                reportStillDeclared(successor.id().name().toString(), rename.location());
            } else if (earlier != null) {
                reportDuplicate(original.name().toString(), rename.location(), earlier.location());
            } else {
                originals.put(DeclarationRegistry.namespaceKey(original), rename);
            }
            // Skip an intermediate name that another object has: avoiding that clash may be why it was renamed.
            former.put(
                    rename.id(),
                    rename.candidates()
                            .filter(old -> old.equals(original)
                                    || (!isDeclared.test(old)
                                            && claimants
                                                            .getOrDefault(
                                                                    DeclarationRegistry.namespaceKey(old), List.of())
                                                            .size()
                                                    == 1))
                            .toList());
        }
        return former;
    }

    private SortedMap<String, String> checkGraphs(Predicate<String> isGraph) {
        Map<String, LocatedText> originals = new HashMap<>();
        SortedMap<String, String> former = new TreeMap<>();
        graphs.forEach((graph, old) -> {
            String key = old.value().toLowerCase(Locale.ROOT);
            String description = "graph \"%s\"".formatted(old.value());
            LocatedText earlier = originals.putIfAbsent(key, old);
            if (isGraph.test(key)) {
                reportStillDeclared(description, old.location());
            } else if (earlier != null) {
                reportDuplicate(description, old.location(), earlier.location());
            }
            former.put(graph, key);
        });
        return former;
    }

    private void reportStillDeclared(String name, SourceRange location) {
        report("conflict", location, "its former name, %s, is still declared".formatted(name), ONE_AT_A_TIME);
    }

    private void reportDuplicate(String name, SourceRange location, SourceRange earlier) {
        report(
                "duplicate",
                location,
                "%s is already the former name of something else".formatted(name),
                "that is at %s; only one of them can take it over".formatted(earlier));
    }

    /** Reports once per location, because a node's table and its task share one {@code renamed_from}. */
    private void report(String code, SourceRange location, String message, String hint) {
        if (reported.add(location)) {
            diagnostics.error(code, location, message, hint);
        }
    }
}
