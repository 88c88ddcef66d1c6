package dev.dagctl.definition.tests;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A project's tests and substitutes. Their names are resolved, and their data files read, only when tests run, so that
 * a file with tests can still be deployed by itself.
 */
public record TestSuite(List<TestCase> tests, List<Substitute> substitutes) {
    public static final TestSuite EMPTY = new TestSuite(List.of(), List.of());

    /**
     * One test.
     *
     * @param schema the schema of its file, if that names one
     */
    public record TestCase(LocatedText name, @Nullable SchemaName schema, List<TestStep> steps) {
        public TestCase {
            steps = List.copyOf(steps);
        }
    }

    /**
     * SQL that tests run in place of a routine, a code bundle or a node.
     *
     * @param schema the schema of its file, if that names one
     */
    public record Substitute(LocatedText name, @Nullable SchemaName schema, LocatedText sql) {}

    public TestSuite {
        tests = List.copyOf(tests);
        substitutes = List.copyOf(substitutes);
    }
}
