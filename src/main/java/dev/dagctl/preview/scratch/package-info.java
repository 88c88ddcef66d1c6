/** Makes the copies that a preview works on, and keeps every write inside the scratch schemas. */
@NullMarked
package dev.dagctl.preview.scratch;

import org.jspecify.annotations.NullMarked;
