/** Works out what a change reaches, and the order in which to build it. It only reads the account. */
@NullMarked
package dev.dagctl.preview.graph;

import org.jspecify.annotations.NullMarked;
