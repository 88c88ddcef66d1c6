/** Creates schemas that exist for one command, and drops them afterwards. */
@NullMarked
package dev.dagctl.account.scratch;

import org.jspecify.annotations.NullMarked;
