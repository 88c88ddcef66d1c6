/** Cuts Snowflake SQL into statements and tokens, and helps hand-written parsers walk them. */
@NullMarked
package dev.dagctl.standin.parsing;

import org.jspecify.annotations.NullMarked;
