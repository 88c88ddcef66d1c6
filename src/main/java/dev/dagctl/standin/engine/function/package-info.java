/** Snowflake's built-in functions, each written out as a DuckDB expression. */
@NullMarked
package dev.dagctl.standin.engine.function;

import org.jspecify.annotations.NullMarked;
