/** The {@code tests} and {@code substitutes} of a project, as written. They are no part of what is deployed. */
@NullMarked
package dev.dagctl.definition.tests;

import org.jspecify.annotations.NullMarked;
