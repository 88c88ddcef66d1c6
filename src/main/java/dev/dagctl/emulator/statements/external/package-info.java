/** Git repositories, integrations and notifications. */
@NullMarked
package dev.dagctl.emulator.statements.external;

import org.jspecify.annotations.NullMarked;
