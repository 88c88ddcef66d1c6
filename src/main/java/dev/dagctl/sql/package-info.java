/** Identifiers, literals, normal forms and what a query reads: the only place that quotes. */
@NullMarked
package dev.dagctl.sql;

import org.jspecify.annotations.NullMarked;
