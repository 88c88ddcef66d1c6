package dev.dagctl.account;

import dev.dagctl.model.Failure;
import org.jspecify.annotations.Nullable;

/** No answer came. The statement may have run, may still be running, or may never have arrived. */
public final class Unanswered extends Failure {
    public Unanswered(String message, @Nullable Throwable cause) {
        super(message, null, cause);
    }
}
