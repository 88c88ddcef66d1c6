/** Semi-structured values in Java: their text forms, their order, and the operations that DuckDB calls back for. */
@NullMarked
package dev.dagctl.emulator.engine.variant;

import org.jspecify.annotations.NullMarked;
