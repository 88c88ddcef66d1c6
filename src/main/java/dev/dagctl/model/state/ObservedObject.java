package dev.dagctl.model.state;

import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An object as it was read from the account.
 *
 * @param owner the role that owns it, as Snowflake stores the name; empty if SHOW does not report it
 * @param readable false if the account hides part of its definition from this role
 * @param state null for anything but a task
 * @param defect why it does not work although its definition may be correct; the message is printed after its name
 * @param created when it was created or last replaced; the epoch if that is unknown
 * @param dataTimestamp empty for anything but a dynamic table that has been refreshed
 * @param unsupported the DDL of its settings that dagctl cannot reproduce
 * @param pipeStatus empty for anything but a pipe whose details have been read
 */
public record ObservedObject(
        ObjectSpec spec,
        String owner,
        boolean readable,
        @Nullable TaskState state,
        Optional<Finding> defect,
        Instant created,
        Optional<Instant> dataTimestamp,
        List<String> unsupported,
        Optional<PipeStatus> pipeStatus) {
    public ObservedObject {
        unsupported = List.copyOf(unsupported);
    }

    public ObservedObject(ObjectSpec resource, String owner, boolean readable, @Nullable TaskState state) {
        this(
                resource,
                owner,
                readable,
                state,
                Optional.empty(),
                Instant.EPOCH,
                Optional.empty(),
                List.of(),
                Optional.empty());
    }

    public ObjectId id() {
        return spec.id();
    }

    public boolean started() {
        return state != null && state.started();
    }

    public ObservedObject with(ObjectSpec detailed) {
        return new ObservedObject(
                detailed, owner, readable, state, defect, created, dataTimestamp, unsupported, pipeStatus);
    }

    /** Returns the TASK GRAPH object whose root this task is, if that has been read. */
    public Optional<GraphObject> graphObject() {
        return state == null ? Optional.empty() : state.graph();
    }

    public ObservedObject with(TaskState other) {
        return new ObservedObject(
                spec, owner, readable, other, defect, created, dataTimestamp, unsupported, pipeStatus);
    }

    public ObservedObject with(GraphObject graph) {
        return with(Objects.requireNonNull(state).with(graph));
    }

    public ObservedObject ownedBy(String role) {
        return new ObservedObject(spec, role, readable, state, defect, created, dataTimestamp, unsupported, pipeStatus);
    }

    public ObservedObject createdAt(Instant moment) {
        return new ObservedObject(spec, owner, readable, state, defect, moment, dataTimestamp, unsupported, pipeStatus);
    }

    public ObservedObject withDataTimestamp(Optional<Instant> timestamp) {
        return new ObservedObject(spec, owner, readable, state, defect, created, timestamp, unsupported, pipeStatus);
    }

    public ObservedObject withUnsupported(List<String> settings) {
        return new ObservedObject(spec, owner, readable, state, defect, created, dataTimestamp, settings, pipeStatus);
    }

    public ObservedObject unreadable() {
        return new ObservedObject(spec, owner, false, state, defect, created, dataTimestamp, unsupported, pipeStatus);
    }

    public ObservedObject withDefect(String problem, String hint) {
        return new ObservedObject(
                spec,
                owner,
                readable,
                state,
                Optional.of(Finding.warning(problem, hint)),
                created,
                dataTimestamp,
                unsupported,
                pipeStatus);
    }

    public ObservedObject withPipeStatus(PipeStatus status) {
        return new ObservedObject(
                spec, owner, readable, state, defect, created, dataTimestamp, unsupported, Optional.of(status));
    }
}
