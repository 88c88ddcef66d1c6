/** Starts task graphs, walks them, and keeps their history. */
@NullMarked
package dev.dagctl.standin.scheduler;

import org.jspecify.annotations.NullMarked;
