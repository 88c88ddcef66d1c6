/** Functions that DuckDB's SQL cannot express. DuckDB calls them for each row, and they are computed in Java. */
@NullMarked
package dev.dagctl.emulator.engine.computed;

import org.jspecify.annotations.NullMarked;
