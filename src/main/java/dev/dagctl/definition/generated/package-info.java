/** The tasks and objects that dagctl adds to a graph, and how import turns them back into keys. */
@NullMarked
package dev.dagctl.definition.generated;

import org.jspecify.annotations.NullMarked;
