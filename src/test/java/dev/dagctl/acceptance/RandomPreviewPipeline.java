package dev.dagctl.acceptance;

import dev.dagctl.common.SortedCollections;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A generated pipeline and an edit of it. Every table has the columns ID and V, and running a node twice on the same inputs
 * gives the same rows. In its text, DB_ stands for the database.
 */
final class RandomPreviewPipeline {
    private enum Form {
        DYNAMIC_TABLE,
        VIEW,
        OVERWRITE,
        MERGE,
        BLOCK,
        PROCEDURE,
        STREAM
    }

    /** A table that a node can read. Its name may also be in use in the other schema. */
    private record Source(String schema, String name, Set<String> nodes, boolean onlyGrows) {}

    /** The parts of a node's query that an edit changes. */
    private record Formula(int offset, int modulus, boolean callsFunction) {}

    private record Stage(String name, Form form, Source first, Optional<Source> second, boolean keyed, long spelling) {}

    private final List<Stage> stages = new ArrayList<>();
    private final List<Formula> before = new ArrayList<>();
    private final List<Formula> after = new ArrayList<>();
    private final boolean hasPendingRows;
    private final boolean editsFunction;

    RandomPreviewPipeline(long seed) {
        Random random = new Random(seed * 7919 + 13);
        List<Form> forms = new ArrayList<>(List.of(Form.values()));
        forms.add(Form.STREAM);
        Collections.shuffle(forms, random);
        List<Source> sources = new ArrayList<>(
                List.of(new Source("raw", "t0", Set.of(), false), new Source("raw", "shown", Set.of(), false)));
        for (Form form : forms) {
            String name = "t" + stages.size();
            Source first = form == Form.STREAM
                    ? sources.stream()
                            .filter(Source::onlyGrows)
                            .findFirst()
                            .orElse(new Source("raw", "feed", Set.of(), true))
                    : sources.get(sources.size() - 1 - random.nextInt(Math.min(sources.size(), 3)));
            Optional<Source> second = Optional.of(sources.get(random.nextInt(sources.size())))
                    .filter(unused -> form != Form.STREAM && random.nextBoolean());
            Stage stage = new Stage(name, form, first, second, random.nextBoolean(), random.nextLong());
            stages.add(stage);
            sources.add(
                    new Source("s", name, form == Form.VIEW ? predecessors(stage) : Set.of(name), form == Form.STREAM));
            before.add(new Formula(random.nextInt(5), 5 + random.nextInt(6), random.nextInt(3) == 0));
        }
        after.addAll(before);
        // A preview clones a table that the change does not reach, so only an edited node may have work waiting.
        hasPendingRows = seed % 2 == 0;
        editsFunction = !hasPendingRows && random.nextBoolean();
        for (int edit = 0; edit < (hasPendingRows ? 1 : 2); edit++) {
            int index = hasPendingRows ? forms.indexOf(Form.STREAM) : random.nextInt(forms.size());
            Formula old = before.get(index);
            after.set(index, new Formula(old.offset() + random.nextInt(2), 2 + random.nextInt(3), old.callsFunction()));
        }
    }

    private static Set<String> predecessors(Stage stage) {
        return SortedCollections.set(Stream.concat(Stream.of(stage.first()), stage.second().stream())
                .flatMap(source -> source.nodes().stream()));
    }

    boolean hasPendingRows() {
        return hasPendingRows;
    }

    /** Returns each table, and whether it has a key. */
    Map<String, Boolean> tables() {
        return stages.stream().collect(Collectors.toMap(Stage::name, Stage::keyed));
    }

    String yaml(String database, boolean edited) {
        Map<String, List<String>> sections = new TreeMap<>();
        BiConsumer<String, String> add = (section, line) ->
                sections.computeIfAbsent(section, unused -> new ArrayList<>()).add("  " + line);
        add.accept(
                "functions",
                "bump: { args: { n: INT }, returns: INT, body: '%s' }"
                        .formatted(edited && editsFunction ? "IFF(n > 60, n + 2, n + 1)" : "n + 1"));
        add.accept("graphs", "main:\n    nodes:\n      begin_run: { sql: SELECT 1 }");
        for (int index = 0; index < stages.size(); index++) {
            Stage stage = stages.get(index);
            Random spelling = new Random(stage.spelling());
            String query = query(stage, (edited ? after : before).get(index), spelling);
            String name = stage.name();
            String key = stage.keyed() ? ", key: [id]" : "";
            if (stage.form() == Form.VIEW) {
                add.accept("views", "%s: { query: '%s'%s }".formatted(name, query, key));
                continue;
            }
            String node = "    %s: { after: %s, "
                    .formatted(name, predecessors(stage).isEmpty() ? "begin_run" : predecessors(stage));
            if (stage.form() == Form.DYNAMIC_TABLE) {
                add.accept("graphs", node + "dynamic_table: '%s'%s }".formatted(query, key));
                continue;
            }
            add.accept(
                    "tables",
                    "%s: { columns: { id: INT, v: INT }%s }".formatted(name, key.replace("key", "primary_key")));
            String body = body(stage, query, spelling);
            if (stage.form() == Form.STREAM) {
                add.accept(
                        "streams",
                        "%s_changes: { source: %s.%s }"
                                .formatted(
                                        name,
                                        stage.first().schema(),
                                        stage.first().name()));
            } else if (stage.form() == Form.PROCEDURE) {
                add.accept("procedures", "load_%s: { returns: INT, body: '%s' }".formatted(name, body));
                body = "CALL %s()".formatted(spell("s", "load_" + name, spelling));
            }
            add.accept("graphs", node + "sql: '%s' }".formatted(body));
        }
        StringBuilder yaml = new StringBuilder(CliHarness.HEADER.replace("DB", database));
        sections.forEach((section, lines) -> yaml.append("%s:\n%s\n".formatted(section, String.join("\n", lines))));
        return yaml.toString().replace("DB_", database);
    }

    private static String body(Stage stage, String query, Random spelling) {
        Supplier<String> table = () -> spell("s", stage.name(), spelling);
        return switch (stage.form()) {
            case OVERWRITE -> "INSERT OVERWRITE INTO %s %s".formatted(table.get(), query);
            case STREAM -> "INSERT INTO %s (id, v) %s".formatted(table.get(), query);
            case MERGE ->
                ("MERGE INTO %s USING (%s) fresh ON %s.id = fresh.id WHEN MATCHED THEN UPDATE SET v = fresh.v"
                                + " WHEN NOT MATCHED THEN INSERT (id, v) VALUES (fresh.id, fresh.v)")
                        .formatted(table.get(), query, table.get());
            case BLOCK ->
                "BEGIN CREATE TEMPORARY TABLE %s AS %s; TRUNCATE TABLE %s; IF (1 < 2) THEN INSERT INTO %s SELECT * FROM %s; END IF; END"
                        .formatted(
                                spell("s", "work", spelling),
                                query,
                                table.get(),
                                table.get(),
                                spell("s", "work", spelling));
            case PROCEDURE ->
                "BEGIN DELETE FROM %s; INSERT INTO %s WITH t0_rows AS (%s) SELECT * FROM t0_rows; RETURN 1; END"
                        .formatted(table.get(), table.get(), query);
            case DYNAMIC_TABLE, VIEW -> query;
        };
    }

    private static String query(Stage stage, Formula formula, Random spelling) {
        Source first = stage.form() == Form.STREAM
                ? new Source("s", stage.name() + "_changes", Set.of(), false)
                : stage.first();
        String from = spell(first.schema(), first.name(), spelling);
        boolean aliased = spelling.nextBoolean();
        Supplier<String> one = () ->
                aliased ? "a" : spelling.nextBoolean() ? first.name() : spell(first.schema(), first.name(), spelling);
        String value = "%s.v + %s%s"
                .formatted(one.get(), formula.offset(), stage.second().isPresent() ? " + COALESCE(b.v, 0)" : "");
        return "SELECT %s.id, %s::INT AS v FROM %s%s%s WHERE MOD(%s.id, %s) <> 0"
                .formatted(
                        one.get(),
                        "%s(%s)".formatted(formula.callsFunction() ? spell("s", "bump", spelling) : "", value),
                        from,
                        aliased ? " a" : "",
                        stage.second()
                                .map(second -> " LEFT JOIN %s b ON b.id = %s.id"
                                        .formatted(spell(second.schema(), second.name(), spelling), one.get()))
                                .orElse(""),
                        one.get(),
                        formula.modulus());
    }

    /** Writes a name with one, two or three parts, each in lower case, upper case or quotes. */
    private static String spell(String schema, String name, Random spelling) {
        List<String> path = List.of("DB_", schema, name).subList(spelling.nextInt(schema.equals("s") ? 3 : 2), 3);
        return path.stream()
                .map(part -> List.of(part, part.toUpperCase(Locale.ROOT), '"' + part.toUpperCase(Locale.ROOT) + '"')
                        .get(spelling.nextInt(3)))
                .collect(Collectors.joining(spelling.nextInt(5) == 0 ? " . " : "."));
    }
}
