/** Connections and transports, and reading objects, history and the journal through them. */
@NullMarked
package dev.dagctl.account;

import org.jspecify.annotations.NullMarked;
