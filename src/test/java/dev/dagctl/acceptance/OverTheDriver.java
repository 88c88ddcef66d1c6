package dev.dagctl.acceptance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Makes a test in a {@link VariantsInProcess} class use the JDBC driver. It marks the class's main scenario, and any
 * test that depends on the driver's behaviour.
 */
@Tag("driver")
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface OverTheDriver {}
