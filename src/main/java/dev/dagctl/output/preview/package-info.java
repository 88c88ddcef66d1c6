/** Formats the result of a preview. */
@NullMarked
package dev.dagctl.output.preview;

import org.jspecify.annotations.NullMarked;
