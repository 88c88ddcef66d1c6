package dev.dagctl.model;

import java.util.Locale;

/**
 * A release as the journal lists it.
 *
 * @param command deploy, rollback or destroy
 * @param summary what it set out to change
 * @param finishes the open release that it took over, or 0
 */
public record JournalEntry(int number, String command, Actor actor, String summary, int finishes, Outcome outcome) {
    public enum Outcome {
        OPEN,
        DONE,
        /** It failed or was stopped, and the old version was put back. */
        UNDONE,
        /** It was left open, and a later release took it over. */
        INTERRUPTED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public JournalEntry with(Outcome ended) {
        return new JournalEntry(number, command, actor, summary, finishes, ended);
    }
}
