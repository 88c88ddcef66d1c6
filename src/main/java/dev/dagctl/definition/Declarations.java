package dev.dagctl.definition;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.Objection;
import dev.dagctl.model.Dag;
import dev.dagctl.model.DataObject;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.sql.Mention;
import dev.dagctl.sql.QualifiedName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** All objects other than tasks, held against each other once every file has been read. */
final class Declarations {
    private final Map<ObjectId, Declaration> declared = new LinkedHashMap<>();
    private final Catalog catalog;
    private final Diagnostics diagnostics;

    Declarations(List<Declaration> declarations, Diagnostics diagnostics) {
        Catalog written = new Catalog(declarations.stream().map(Declaration::resource));
        for (Declaration one : declarations) {
            Resource completed = Kinds.ofData(one.resource().id()).completed(one.resource(), written);
            declared.put(completed.id(), new Declaration(one.key(), completed, one.settings()));
        }
        this.catalog = new Catalog(declared.values().stream().map(Declaration::resource));
        this.diagnostics = diagnostics;
    }

    Catalog catalog() {
        return catalog;
    }

    Collection<Declaration> all() {
        return declared.values();
    }

    /** Those that no graph owns. */
    List<DataObject> objects() {
        return all().stream()
                .filter(one -> one.resource().graph().isEmpty())
                .map(one -> new DataObject(
                        one.key().value(),
                        one.resource(),
                        Sorted.set(
                                catalog.through(catalog.lineage(one.resource()).mentions()).stream()
                                        .filter(mention -> mention.space().equals(Mention.Space.TABLE))
                                        .map(Mention::name))))
                .toList();
    }

    void check() {
        checkCycles();
        for (Declaration one : all()) {
            if (one.settings().isUsable()) {
                Kinds.ofData(one.resource().id())
                        .objections(one.resource(), catalog)
                        .forEach(objection -> report(one, objection));
            }
        }
    }

    private void report(Declaration one, Objection objection) {
        Place place = one.place(objection.key(), objection.start(), objection.end());
        if (objection.isError()) {
            diagnostics.error(objection.code(), place, objection.message(), objection.hint());
        } else {
            diagnostics.warning(objection.code(), place, objection.message(), objection.hint());
        }
    }

    /** Objects that are made from each other cannot be created, whichever graphs they are in. */
    private void checkCycles() {
        for (List<ObjectId> cycle : Dag.of(declared.keySet(), this::sources).cycles()) {
            Declaration first = declaration(cycle.get(0));
            QualifiedName source = cycle.get(cycle.size() - 2).name();
            Place place = catalog.lineage(first.resource()).reads().stream()
                    .filter(read -> read.name().equals(source))
                    .map(read -> first.place(Kinds.ofData(cycle.get(0)).sqlKey(), read.start(), read.end()))
                    .findFirst()
                    .orElse(first.key().place());
            diagnostics.error(
                    "cycle",
                    place,
                    "these are built from each other: "
                            + cycle.stream().map(id -> id.name().toString()).collect(Collectors.joining(" -> ")),
                    cycle.size() == 2
                            ? "a %s cannot read itself; if its source has the same name, qualify that"
                                    .formatted(cycle.get(0).type())
                            : "change one of their queries");
        }
    }

    private List<ObjectId> sources(ObjectId id) {
        Resource resource = declaration(id).resource();
        return Kinds.ofData(id).bindsEarly(resource)
                ? catalog.sourcesOf(resource).stream().map(Resource::id).toList()
                : List.of();
    }

    private Declaration declaration(ObjectId id) {
        return Objects.requireNonNull(declared.get(id));
    }
}
