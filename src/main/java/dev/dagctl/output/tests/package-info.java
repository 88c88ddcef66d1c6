/** Formats the results of {@code dagctl test}. */
@NullMarked
package dev.dagctl.output.tests;

import org.jspecify.annotations.NullMarked;
