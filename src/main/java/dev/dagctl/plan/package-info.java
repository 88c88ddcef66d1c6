/** Wanted and found come to ordered steps with their hazards. Nothing here sees a connection, a file or a clock. */
@NullMarked
package dev.dagctl.plan;

import org.jspecify.annotations.NullMarked;
