/** The Snowflake CLI's connection files and variables, and logging in with what they say. */
@NullMarked
package dev.dagctl.account.connection;

import org.jspecify.annotations.NullMarked;
