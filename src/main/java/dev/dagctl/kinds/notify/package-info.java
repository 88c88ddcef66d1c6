/** The settings of a graph's {@code notify} key, and the script that sends its messages. */
@NullMarked
package dev.dagctl.kinds.notify;

import org.jspecify.annotations.NullMarked;
