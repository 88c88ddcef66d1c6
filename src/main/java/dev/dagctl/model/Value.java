package dev.dagctl.model;

import org.jspecify.annotations.Nullable;

/**
 * The value of a property. Two are equal if they mean the same, however they were spelled.
 *
 * @param text as Snowflake takes and shows it
 * @param meaning the normal form
 */
public record Value(String text, String meaning) {
    public static Value exactly(String text) {
        return new Value(text, text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Value value && meaning.equals(value.meaning);
    }

    @Override
    public int hashCode() {
        return meaning.hashCode();
    }
}
