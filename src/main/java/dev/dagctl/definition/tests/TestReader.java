package dev.dagctl.definition.tests;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.tests.TableRows.WrittenCell;
import dev.dagctl.definition.tests.TableRows.WrittenRow;
import dev.dagctl.definition.tests.TestStep.ExpectedFailure;
import dev.dagctl.definition.tests.TestStep.StageFile;
import dev.dagctl.definition.tests.TestSuite.Substitute;
import dev.dagctl.definition.tests.TestSuite.TestCase;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@code tests} and {@code substitutes} of each file, and reports mistakes in their structure. */
public final class TestReader {
    public static final String TESTS = "tests";
    public static final String SUBSTITUTES = "substitutes";
    public static final String STEPS = "steps";
    public static final String GIVEN = "given";
    public static final String SQL = "sql";
    public static final String RUN = "run";
    public static final String CONFIG = "config";
    public static final String FAILS = "fails";
    public static final String EXPECT = "expect";
    private static final String NOW = "now";

    public static final List<String> STEP_KEYS = List.of(NOW, GIVEN, SQL, RUN, CONFIG, FAILS, EXPECT);
    public static final List<String> KEYS = Stream.concat(STEP_KEYS.stream(), Stream.of(STEPS, "comment", "only_in"))
            .toList();

    private final Predicate<YamlFields> excluded;
    private final List<TestCase> tests = new ArrayList<>();
    private final List<Substitute> substitutes = new ArrayList<>();
    private final Map<String, YamlEntry> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Creates a reader that skips each test that {@code only_in} excludes. */
    public TestReader(Predicate<YamlFields> excluded) {
        this.excluded = excluded;
    }

    public TestSuite suite() {
        return new TestSuite(tests, substitutes);
    }

    public void read(YamlFields file, @Nullable SchemaName schema) {
        file.entries(TESTS).forEach(test -> readTest(test, schema));
        for (YamlEntry substitute : file.entries(SUBSTITUTES)) {
            if (substitute.isNull()) {
                substitute.error(
                        "missing-key", "this substitute has no SQL", "to have a node do nothing, write SELECT 1");
            } else {
                substitute.sql().ifPresent(sql -> substitutes.add(new Substitute(substitute.key(), schema, sql)));
            }
        }
    }

    private void readTest(YamlEntry test, @Nullable SchemaName schema) {
        YamlFields fields = YamlFields.of(test, KEYS);
        if (excluded.test(fields)) {
            return;
        }
        YamlEntry earlier = names.putIfAbsent(test.name(), test);
        if (earlier != null) {
            test.reportDuplicateOf(earlier);
        }
        List<YamlFields> written = new ArrayList<>(List.of(fields));
        fields.get(STEPS).ifPresent(steps -> {
            steps.items().forEach(step -> written.add(YamlFields.of(step, STEP_KEYS)));
            Stream.of(RUN, CONFIG, FAILS, EXPECT)
                    .flatMap(key -> fields.get(key).stream())
                    .forEach(misplaced -> misplaced.error(
                            "conflict",
                            "a test with \"steps\" cannot have \"%s\" outside them".formatted(misplaced.name()),
                            "move it into a step; only now, given and sql may stand before the steps"));
        });
        List<TestStep> steps = written.stream().map(TestReader::step).toList();
        boolean expectsSomething = written.stream()
                .anyMatch(step -> !step.entries(EXPECT).isEmpty()
                        || step.get(FAILS)
                                .filter(fails -> !fails.items().isEmpty() && !fails.isEmptyMap())
                                .isPresent());
        if (!expectsSomething && written.stream().allMatch(YamlFields::allKeysKnown)) {
            test.error(
                    "empty-test",
                    "the test \"%s\" expects nothing, so it could never fail".formatted(test.name()),
                    "add \"expect: {TABLE: [ROWS]}\" or \"fails: NODE\"");
        }
        tests.add(new TestCase(test.key(), schema, steps));
    }

    private static TestStep step(YamlFields fields) {
        List<TableRows> given = new ArrayList<>();
        List<StageFile> files = new ArrayList<>();
        for (YamlEntry entry : fields.entries(GIVEN)) {
            if (entry.name().startsWith("@")) {
                files.addAll(stageFiles(entry));
            } else {
                rows(entry).ifPresent(given::add);
            }
        }
        return new TestStep(
                fields.get(NOW).flatMap(now -> now.parse("invalid-value", TestReader::instant)),
                given,
                files,
                fields.get(SQL).stream()
                        .flatMap(sql -> sql.items().stream())
                        .flatMap(sql -> sql.sql().stream())
                        .toList(),
                fields.get(RUN).map(YamlEntry::list),
                fields.get(CONFIG).flatMap(TestReader::config),
                fields.get(FAILS).map(TestReader::failures).orElse(List.of()),
                fields.entries(EXPECT).stream()
                        .flatMap(table -> rows(table).stream())
                        .toList());
    }

    /** Reads a list of nodes, in which a map gives each node the text of its error. */
    private static List<ExpectedFailure> failures(YamlEntry fails) {
        return fails.items().stream()
                .flatMap(item -> item.value() instanceof YamlNode.Mapping
                        ? item.entries().stream()
                                .map(node -> new ExpectedFailure(
                                        node.key(),
                                        node.text().map(LocatedText::value).orElse("")))
                        : item.text().stream().map(node -> new ExpectedFailure(node, "")))
                .toList();
    }

    private static Instant instant(String written) {
        try {
            OffsetDateTime time =
                    OffsetDateTime.parse(written.strip().replaceFirst(" ", "T").replace(" ", ""));
            if (time.getYear() >= 1970 && time.getYear() <= 9999) {
                return time.toInstant();
            }
        } catch (DateTimeParseException invalid) {
            // Reported below.
        }
        throw new InvalidTextException(
                "\"%s\" is not a time from 1970 on, with its offset".formatted(written),
                "write it like 2026-03-01T09:00:00Z or 2026-03-01T09:00:00+01:00");
    }

    private static Optional<String> config(YamlEntry config) {
        if (config.value() instanceof YamlNode.Mapping) {
            return Optional.of(config.json().toString());
        }
        return config.parse("invalid-value", written -> {
            JsonNode json = Json.parse(written);
            if (json.isObject()) {
                return json.toString();
            }
            throw new InvalidTextException("\"config\" is not a map", "write it like { date: 2026-03-01 }");
        });
    }

    /** A value with a line break is the text of a file, and any other is its path. */
    private static List<StageFile> stageFiles(YamlEntry entry) {
        if (entry.isNull()) {
            entry.error("missing-key", "no file is given for this stage", "write the path of a file, or its lines");
        }
        return entry.list().stream()
                .map(content ->
                        new StageFile(entry.key(), content, content.value().contains("\n")))
                .toList();
    }

    private static Optional<TableRows> rows(YamlEntry table) {
        if (table.isNull() || table.value() instanceof YamlNode.Mapping) {
            table.error(
                    "wrong-type",
                    "\"%s\" takes a list of rows, or the path of a CSV or JSON file".formatted(table.name()),
                    table.isNull() ? "for no rows, write []" : "put the row in a list: [{ column: value }]");
            return Optional.empty();
        }
        if (!(table.value() instanceof YamlNode.Sequence list)) {
            return table.text().map(path -> new TableRows.FileRows(table.key(), path));
        }
        List<WrittenRow> rows = new ArrayList<>();
        for (YamlNode row : list.items()) {
            if (row instanceof YamlNode.Mapping) {
                rows.add(new WrittenRow(
                        row.location(),
                        new YamlEntry(table.key(), row, table.context())
                                .entries().stream().map(TestReader::cell).toList()));
            } else {
                table.context()
                        .diagnostics()
                        .error("wrong-type", row.location(), "a row is a map", "write { column: value, ... }");
            }
        }
        return Optional.of(new TableRows.InlineRows(table.key(), rows));
    }

    private static WrittenCell cell(YamlEntry cell) {
        String json = cell.json().toString();
        if (cell.value().location().start() == cell.key().location().end() && cell.isNull()) {
            cell.error(
                    "wrong-type",
                    "\"%s\" has no value".formatted(cell.name()),
                    "write column: value, with a space after the colon; put a value with commas in quotes");
        }
        String text = cell.value() instanceof YamlNode.Scalar && !cell.isNull()
                ? cell.text().map(LocatedText::value).orElse("")
                : json;
        return new WrittenCell(cell.key(), cell.value().location(), cell.isNull() ? null : text, json);
    }
}
