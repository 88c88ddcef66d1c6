/** The statements that exist only in the emulator, for a client that runs tests on it. */
@NullMarked
package dev.dagctl.emulator.statements.testing;

import org.jspecify.annotations.NullMarked;
