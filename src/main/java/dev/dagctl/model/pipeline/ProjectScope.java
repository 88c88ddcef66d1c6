package dev.dagctl.model.pipeline;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * The schemas that a command may write to: the schemas of the project's files, and those named in {@code moved_from}
 * or {@code table_schema}.
 */
public record ProjectScope(SortedSet<SchemaName> schemas) {
    public ProjectScope {
        schemas = SortedCollections.set(schemas);
    }

    public static ProjectScope of(Definition definition) {
        return of(definition.allSchemas(), definition.formerNames());
    }

    public static ProjectScope of(DesiredState desired) {
        return of(desired.schemas(), desired.formerNames());
    }

    private static ProjectScope of(Set<SchemaName> own, FormerNames names) {
        return new ProjectScope(SortedCollections.set(Stream.concat(own.stream(), names.formerSchemas().stream())));
    }

    public boolean contains(QualifiedName name) {
        return schemas.contains(name.schema());
    }

    /**
     * Throws if a stored desired state names an object or a schema outside this scope.
     *
     * @param source where it was stored, such as "the saved plan"
     */
    public DesiredState require(DesiredState stored, String source) {
        require(stored.objects().keySet().stream().map(ObjectId::name), source);
        stored.schemas().stream()
                .filter(schema -> !schemas.contains(schema))
                .findFirst()
                .ifPresent(schema -> {
                    throw outOfScopeError(source, "the schema " + schema);
                });
        return stored;
    }

    /**
     * Throws if a name is outside this scope. Call it before the first write, because the error says that nothing
     * changed.
     */
    public void require(Stream<QualifiedName> names, String source) {
        names.filter(name -> !contains(name)).findFirst().ifPresent(name -> {
            throw outOfScopeError(source, name.toString());
        });
    }

    private DagctlException outOfScopeError(String source, String name) {
        return new DagctlException(
                "%s names %s, which is outside %s; nothing was changed".formatted(source, name, this),
                "it was made for another schema, or edited; plan and deploy from the files");
    }

    @Override
    public String toString() {
        return "the project's schemas (%s)".formatted(Messages.list(schemas));
    }
}
