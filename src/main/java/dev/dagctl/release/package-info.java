/** Surveys an account, and applies a plan to it under a lock and a journal, or goes back. */
@NullMarked
package dev.dagctl.release;

import org.jspecify.annotations.NullMarked;
