/** What a statement answers with: typed rows, or one of Snowflake's errors. */
@NullMarked
package dev.dagctl.standin.result;

import org.jspecify.annotations.NullMarked;
