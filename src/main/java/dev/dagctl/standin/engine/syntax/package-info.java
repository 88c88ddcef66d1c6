/** Reads Snowflake queries and DML into trees, resolving no name. */
@NullMarked
package dev.dagctl.standin.engine.syntax;

import org.jspecify.annotations.NullMarked;
