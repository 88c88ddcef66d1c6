package dev.dagctl.preview.scratch;

import dev.dagctl.common.DagctlException;
import dev.dagctl.sql.lineage.ObjectReference;

/** Thrown when an object cannot be made in a scratch schema. */
public final class CopyFailedException extends DagctlException {
    /** What is to blame. */
    public enum Blame {
        /** The preview cannot copy an input, which says nothing about the change. */
        PREVIEW,
        /** The object does not exist, or the role cannot see it. */
        MISSING,
        /** This version's definition of the object does not work. */
        DEFINITION
    }

    private final transient ObjectReference object;
    private final Blame blame;

    CopyFailedException(ObjectReference object, Blame blame, String message) {
        super(message);
        this.object = object;
        this.blame = blame;
    }

    static CopyFailedException missing(ObjectReference object) {
        return new CopyFailedException(
                object, Blame.MISSING, "%s does not exist, or this role cannot read it".formatted(object.name()));
    }

    public ObjectReference object() {
        return object;
    }

    public Blame blame() {
        return blame;
    }
}
