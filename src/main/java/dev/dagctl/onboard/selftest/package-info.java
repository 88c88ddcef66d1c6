/** Holds an account to what dagctl believes about Snowflake. */
@NullMarked
package dev.dagctl.onboard.selftest;

import org.jspecify.annotations.NullMarked;
