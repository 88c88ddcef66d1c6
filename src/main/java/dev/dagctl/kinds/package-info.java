/** One file for each kind of object: its property table, its DDL and how a SHOW row reads. */
@NullMarked
package dev.dagctl.kinds;

import org.jspecify.annotations.NullMarked;
