package dev.dagctl.sql;

import java.util.Objects;

/** Something that a user wrote cannot be read. The caller knows where it was written and adds the place. */
public final class InvalidText extends RuntimeException {
    private final String hint;

    public InvalidText(String message, String hint) {
        super(message);
        this.hint = hint;
    }

    public String reason() {
        return Objects.requireNonNull(getMessage());
    }

    public String hint() {
        return hint;
    }
}
