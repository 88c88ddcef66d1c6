/** Parses and runs Snowflake Scripting blocks. */
@NullMarked
package dev.dagctl.standin.scripting;

import org.jspecify.annotations.NullMarked;
