/** The commands. They read options, call one thing and print its result. */
@NullMarked
package dev.dagctl.cli;

import org.jspecify.annotations.NullMarked;
