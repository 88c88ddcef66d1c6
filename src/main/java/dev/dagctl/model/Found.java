package dev.dagctl.model;

import org.jspecify.annotations.Nullable;

/**
 * An object as the account shows it.
 *
 * @param owner the role that owns it, as Snowflake stores its name
 * @param readable false if the account hides part of its definition from this role
 * @param state only a task has one
 */
public record Found(
        Resource resource,
        String owner,
        boolean readable,
        @Nullable TaskState state) {
    public ObjectId id() {
        return resource.id();
    }

    public boolean started() {
        return state != null && state.started();
    }

    public Found with(Resource fuller) {
        return new Found(fuller, owner, readable, state);
    }
}
