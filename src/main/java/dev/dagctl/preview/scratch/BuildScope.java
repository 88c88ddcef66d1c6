package dev.dagctl.preview.scratch;

import dev.dagctl.model.object.FormerNames;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.sql.lineage.ObjectReference;
import java.util.Set;

/**
 * What a preview may build, by key.
 *
 * @param steps the steps that may run
 * @param ownTables the plain tables that each side has its own copy of, because they are written to or their columns change
 */
public record BuildScope(
        AccountObjects account, FormerNames renames, Set<ObjectReference> steps, Set<ObjectReference> ownTables) {}
