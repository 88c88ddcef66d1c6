/** The first steps: starter files, and a definition made from what already exists. */
@NullMarked
package dev.dagctl.onboard;

import org.jspecify.annotations.NullMarked;
