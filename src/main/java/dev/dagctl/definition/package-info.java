/** YAML files to the model, with every mistake and its place. */
@NullMarked
package dev.dagctl.definition;

import org.jspecify.annotations.NullMarked;
