/** Values as text, JSON and pictures. */
@NullMarked
package dev.dagctl.render;

import org.jspecify.annotations.NullMarked;
