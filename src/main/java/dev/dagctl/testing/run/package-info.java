/** Runs a project's tests, each on the state that its deploy left on the emulator. */
@NullMarked
package dev.dagctl.testing.run;

import org.jspecify.annotations.NullMarked;
