package dev.dagctl.testing;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * A project as {@link LocalDeployer} left it on an emulator: all tables are empty, and every root task is suspended.
 *
 * @param diagnostics errors for SQL that does not compile, and warnings for names that look misspelt; each has a {@link
 *     Finding.FileLocation}
 * @param errors the errors among them, by object
 * @param unchecked the reason for each object that could not be compiled in full, or that depends on such an object; a
 *     table's {@code checks} have the type {@link #CHECK}
 * @param notDeployed the objects that do not exist on the emulator, and the tasks that fail in place of their own SQL
 * @param nodeTables the columns of the tables that nodes and procedures create; such a table exists already, unless that
 *     would change what its CREATE does and no declared object needs it
 */
public record LocalDeployment(
        List<Finding> diagnostics,
        SortedMap<ObjectId, List<Finding>> errors,
        SortedMap<ObjectId, String> unchecked,
        SortedSet<ObjectId> notDeployed,
        SortedMap<QualifiedName, List<TypedColumn>> nodeTables) {
    public static final ObjectType CHECK = new ObjectType("CHECK");

    public LocalDeployment {
        diagnostics = List.copyOf(diagnostics);
        errors = SortedCollections.map(errors);
        unchecked = SortedCollections.map(unchecked);
        notDeployed = SortedCollections.set(notDeployed);
        nodeTables = SortedCollections.map(nodeTables);
    }

    public boolean hasErrors() {
        return !errors.isEmpty();
    }
}
