/** Running, pausing and watching deployed graphs, and checking their data. */
@NullMarked
package dev.dagctl.operate;

import org.jspecify.annotations.NullMarked;
