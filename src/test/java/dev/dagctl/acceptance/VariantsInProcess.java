package dev.dagctl.acceptance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test class whose commands call the emulator directly, because the JDBC driver takes most of a test's time.
 * Tests marked {@link OverTheDriver} still use the driver. When -Dacceptance.transport is given, as in CI, all tests
 * use that transport.
 */
@Tag("variants")
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface VariantsInProcess {}
