/** Works out, with no account, which objects SQL scripts would leave behind. */
@NullMarked
package dev.dagctl.onboard.script;

import org.jspecify.annotations.NullMarked;
