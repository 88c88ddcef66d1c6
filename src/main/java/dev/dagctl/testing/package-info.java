/** Compiles and tests a project with no account, on a throw-away emulator that it reaches through a transport. */
@NullMarked
package dev.dagctl.testing;

import org.jspecify.annotations.NullMarked;
