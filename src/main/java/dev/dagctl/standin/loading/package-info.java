/** Reads CSV, JSON and Parquet files as people save them, for {@code dagctl local load}. */
@NullMarked
package dev.dagctl.standin.loading;

import org.jspecify.annotations.NullMarked;
