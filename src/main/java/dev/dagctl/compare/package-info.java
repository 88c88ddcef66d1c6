/** Compares the rows of two tables or queries, in the account. {@link dev.dagctl.compare.TableComparer} is the entry point. */
@NullMarked
package dev.dagctl.compare;

import org.jspecify.annotations.NullMarked;
