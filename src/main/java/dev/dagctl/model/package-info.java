/** Graphs, objects, runs and journal entries as immutable values. */
@NullMarked
package dev.dagctl.model;

import org.jspecify.annotations.NullMarked;
