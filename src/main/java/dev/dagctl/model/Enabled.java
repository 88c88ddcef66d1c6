package dev.dagctl.model;

/** Whether a graph runs after a deploy. */
public enum Enabled {
    /** It runs unless an operator paused it. */
    AUTO,
    TRUE,
    FALSE
}
