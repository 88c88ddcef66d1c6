/** Logged-in sessions, their parameters, and the statements that they are running. */
@NullMarked
package dev.dagctl.standin.session;

import org.jspecify.annotations.NullMarked;
