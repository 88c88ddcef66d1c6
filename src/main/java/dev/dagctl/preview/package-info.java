/** Builds what a change affects twice, in scratch schemas and from the same inputs, and compares the results. */
@NullMarked
package dev.dagctl.preview;

import org.jspecify.annotations.NullMarked;
