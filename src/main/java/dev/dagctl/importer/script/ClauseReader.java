package dev.dagctl.importer.script;

import static dev.dagctl.kinds.property.Property.Trait.CLAUSE;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.StoredComment;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.DdlParser;
import dev.dagctl.sql.parse.DdlStatement;
import dev.dagctl.sql.parse.KeywordClause;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the clauses of a CREATE or an ALTER ... SET into an object's properties. The clauses may come in any order.
 * Their keywords and value formats come from the kind's property table.
 */
final class ClauseReader {
    private static final int LONGEST_CHOICE = 5;
    private static final Map<String, String> OLD_SPELLINGS =
            Map.of("LAG", "TARGET_LAG", "IMMUTABLE WHERE", "FROZEN WHERE");

    /** The first words of the clauses that are not in any property table. */
    private static final List<String> SPECIAL_CLAUSES = List.of(
            "AFTER",
            "FINALIZE",
            "COPY",
            "WITH",
            "TAG",
            "STRICT",
            "REFRESH USING",
            "AT",
            "BEFORE",
            "IMMUTABLE WHERE",
            "BACKFILL FROM",
            "START AT",
            "REQUIRE USER");

    private final TokenCursor cursor;
    private final ScriptState state;
    private final ScriptLocation location;
    private final Kind kind;
    private ObjectSpec spec;
    private String repositoryPackages = "";

    ClauseReader(TokenCursor cursor, ScriptState state, ScriptLocation location, ObjectSpec spec) {
        this.cursor = cursor;
        this.state = state;
        this.location = location;
        this.kind = Kinds.of(spec.id());
        this.spec = spec;
    }

    ObjectSpec spec() {
        return spec;
    }

    void readModifier(String word) {
        set(
                kind.properties().stream()
                        .filter(property -> property.key().equalsIgnoreCase(word))
                        .findFirst()
                        .orElseThrow(() -> new InvalidTextException("dagctl has no key for " + word, "")),
                "true");
    }

    /** Reads the column or argument list, which has no keyword. */
    private boolean readList() {
        Optional<Property> list = kind.properties().stream()
                .filter(property ->
                        property.keyword().equals("COLUMNS") || property.key().equals(RoutineKind.ARGS))
                .findFirst()
                .filter(property -> cursor.at("("));
        list.ifPresent(property -> set(property, cursor.readGroup()));
        return list.isPresent();
    }

    void readClause() {
        if (!cursor.accept(",")
                && !readList()
                && !readLoadingClause()
                && !readSpecialClause()
                && !readGovernance()
                && !readUnsupported()
                && !readChoice()
                && !readProperty()) {
            readUnlisted();
        }
    }

    void readAll() {
        while (!cursor.atEnd()) {
            readClause();
        }
        if (!repositoryPackages.isEmpty()) {
            // ARTIFACT_REPOSITORY_PACKAGES is the older spelling of PACKAGES combined with ARTIFACT_REPOSITORY.
            set(
                    kind.property(RoutineKind.PACKAGES),
                    spec.text(RoutineKind.PACKAGES).map(others -> others + ", ").orElse("") + repositoryPackages);
        }
    }

    void readUnset() {
        do {
            Optional<Property> property = peekProperty();
            if (cursor.accept("FINALIZE")) {
                spec = ScriptState.withEdges(spec, TaskEdges.after(spec.edges().after()));
            } else if (cursor.accept("ALLOW_OVERLAPPING_EXECUTION")) {
                set(kind.property("overlap"), "");
            } else if (property.isPresent()) {
                set(acceptKeyword(property.get()), "");
            } else {
                kind.parameter(cursor.next().text()).ifPresent(parameter -> set(parameter, ""));
            }
        } while (cursor.accept(","));
    }

    /** Reads a list of predecessors. They resolve in the task's own schema, not the session's. */
    List<QualifiedName> readTasks() {
        List<QualifiedName> tasks = new ArrayList<>();
        do {
            tasks.add(readTask());
        } while (cursor.accept(",") && !cursor.peek(1).is("=") && !cursor.at("AS") && !cursor.at("WHEN"));
        return tasks;
    }

    private QualifiedName readTask() {
        return state.recordSchemaOf(spec.name().schema().resolve(cursor.readPath()));
    }

    private boolean readLoadingClause() {
        Optional<ObjectSpec> read = new LoadingClauseReader(cursor, state, this::warnNotImported).read(spec);
        spec = read.orElse(spec);
        return read.isPresent();
    }

    private boolean readSpecialClause() {
        boolean isTask = spec.id().isTask();
        if (isTask && cursor.accept("AFTER")) {
            spec = ScriptState.withEdges(
                    spec,
                    new TaskEdges(
                            SortedCollections.set(Stream.concat(spec.edges().after().stream(), readTasks().stream())),
                            spec.edges().finalizes()));
        } else if (isTask && cursor.accept("FINALIZE =")) {
            spec = ScriptState.withEdges(spec, new TaskEdges(spec.edges().after(), readTask()));
        } else if (isTask && cursor.accept("ALLOW_OVERLAPPING_EXECUTION =")) {
            set(kind.property("overlap"), cursor.readScalar().equalsIgnoreCase("true") ? "ALLOW_CHILD_OVERLAP" : "");
        } else if (kind instanceof DynamicTableKind && cursor.accept("SCHEDULER =")) {
            if (cursor.readScalar().equalsIgnoreCase("DISABLE")) {
                set(kind.property(DynamicTableKind.LAG), "");
            }
        } else if (kind instanceof DynamicTableKind && cursor.accept("REFRESH USING")) {
            set(kind.property(DynamicTableKind.QUERY), cursor.readGroup());
        } else if (kind instanceof RoutineKind && cursor.accept("STRICT")) {
            set(kind.property("null_input"), "RETURNS NULL ON NULL INPUT");
        } else if (kind instanceof StreamKind && cursor.accept("ON")) {
            readSource();
        } else if (kind instanceof RoutineKind && cursor.accept("ARTIFACT_REPOSITORY_PACKAGES =")) {
            repositoryPackages = cursor.readGroup();
        } else {
            return cursor.accept("COPY GRANTS", "COPY TAGS");
        }
        return true;
    }

    private boolean readGovernance() {
        Optional<ObjectSpec> governed = GovernanceClauses.readClause(cursor, state, spec, Optional.empty());
        spec = governed.orElse(spec);
        return governed.isPresent();
    }

    /** Skips a clause for which dagctl has no key, with a warning. */
    private boolean readUnsupported() {
        if (cursor.at("COPY =")) {
            warnNotImported(DdlParser.readOption(cursor).keyword());
            return true;
        }
        Optional<KeywordClause> clause = KeywordClause.accept(cursor);
        clause.ifPresent(unsupported -> {
            warnNotImported(unsupported.keyword());
            unsupported.readArgument(cursor);
        });
        return clause.isPresent();
    }

    private void readSource() {
        Property type = kind.properties().get(0);
        List<Identifier> path;
        if (cursor.accept("DIRECTORY")) {
            set(type, "STAGE");
            path = Identifier.parsePath(cursor.readGroup().strip().replaceFirst("^@", ""));
        } else {
            set(type, acceptChoice(type).orElseThrow(cursor::unexpected));
            path = cursor.readPath();
        }
        if (path.size() == 1 && path.get(0).name().matches("\\w++\\.\\w++\\.\\w++")) {
            location.warn("the source %s is read as a path of three names".formatted(path.get(0)), "");
            path = Identifier.parsePath(path.get(0).name());
        }
        set(
                kind.property(StreamKind.SOURCE),
                Sql.name(state.resolveFor(spec.name(), path)).toString());
    }

    /** Reads a clause that consists only of its value, such as IMMUTABLE. */
    private boolean readChoice() {
        for (Property property : bareChoices()) {
            Optional<String> words = acceptChoice(property);
            if (words.isPresent()) {
                set(property, words.get());
                return true;
            }
        }
        // Snowflake also accepts these on a procedure, where they have no effect.
        return kind instanceof RoutineKind && cursor.accept("VOLATILE", "IMMUTABLE");
    }

    private List<Property> bareChoices() {
        return kind.properties().stream()
                .filter(property -> property.is(CLAUSE)
                        && property.keyword().isEmpty()
                        && !property.key().equals(RoutineKind.AGGREGATE))
                .toList();
    }

    private Optional<String> acceptChoice(Property property) {
        Optional<String> words = peekChoice(property);
        words.ifPresent(cursor::expect);
        return words;
    }

    /** Returns the longest phrase at the cursor that is a valid value of the property. */
    private Optional<String> peekChoice(Property property) {
        for (int count = LONGEST_CHOICE; count > 0; count--) {
            String words = IntStream.range(0, count)
                    .mapToObj(index -> cursor.peek(index).text())
                    .collect(Collectors.joining(" "));
            if (cursor.at(words) && accepts(property, words)) {
                return Optional.of(words);
            }
        }
        return Optional.empty();
    }

    private static boolean accepts(Property property, String words) {
        try {
            property.format().fromYaml(words);
            return words.equals(words.strip());
        } catch (InvalidTextException other) {
            return false;
        }
    }

    private Optional<Property> peekProperty() {
        return kind.properties().stream()
                .filter(property -> spellings(property).anyMatch(cursor::at))
                .max(Comparator.comparingInt(property -> property.keyword().length()));
    }

    private static Stream<String> spellings(Property property) {
        return Stream.concat(
                Stream.of(property.keyword()),
                OLD_SPELLINGS.keySet().stream().filter(old -> property.keyword().equals(OLD_SPELLINGS.get(old))));
    }

    private Property acceptKeyword(Property property) {
        cursor.accept(spellings(property).toArray(String[]::new));
        return property;
    }

    private boolean readProperty() {
        Optional<Property> found = peekProperty().map(this::acceptKeyword);
        found.ifPresent(property -> {
            String written = readValue(property);
            if (property.is(Property.Trait.PRESERVED)) {
                warnNotImported(property.keyword());
            } else {
                set(property, written);
            }
        });
        return found.isPresent();
    }

    private String readValue(Property property) {
        ValueFormat format = property.format();
        if (property.keyword().equals("AS")) {
            return readBody(format);
        }
        boolean assigned = cursor.accept("=");
        if (format.takesList() || format.takesMap()) {
            cursor.accept("LINEAR");
            return cursor.readGroup();
        }
        if (assigned || !property.is(CLAUSE) || format.equals(ValueFormats.NAME)) {
            // Exported DDL puts double quotes around sizes and other words.
            boolean quoted = cursor.peek(0).type() == Token.Type.QUOTED_NAME && !format.equals(ValueFormats.NAME);
            return quoted ? cursor.next().identifier().name() : cursor.readScalar();
        }
        return format.equals(ValueFormats.FLAG) ? "true" : cursor.readUntil(() -> startsClause(format));
    }

    private boolean startsClause(ValueFormat inside) {
        boolean assignment = cursor.peek(1).is("=")
                && (!inside.equals(ValueFormats.SQL) || cursor.peek(0).text().contains("_"));
        return !cursor.peek(-1).is("::")
                && cursor.peek(0).type() == Token.Type.WORD
                && (assignment
                        || peekProperty().isPresent()
                        || SPECIAL_CLAUSES.stream().anyMatch(cursor::at)
                        || cursor.at("VOLATILE")
                        || cursor.at("IMMUTABLE")
                        || bareChoices().stream()
                                .anyMatch(property -> peekChoice(property).isPresent()));
    }

    private String readBody(ValueFormat format) {
        if (cursor.atEnd()) {
            throw new InvalidTextException("nothing follows AS", "");
        }
        boolean quoted = cursor.peek(0).type() == Token.Type.STRING;
        if (quoted && (format.equals(ValueFormats.CODE) || cursor.peek(1).text().isEmpty())) {
            return cursor.next().value();
        }
        String body = cursor.readRest();
        StatementBoundaryCheck.rejectBareBegin(body);
        return body;
    }

    /** Reads an option that is not in the property table. A task accepts any session parameter. */
    private void readUnlisted() {
        DdlStatement.Clause option = DdlParser.readOption(cursor);
        kind.parameter(option.keyword())
                .ifPresentOrElse(property -> set(property, option.value()), () -> warnNotImported(option.keyword()));
    }

    private void warnNotImported(String clause) {
        location.warn(
                "%s is imported without its %s, for which dagctl has no key"
                        .formatted(spec.id(), clause.toUpperCase(Locale.ROOT)),
                "");
    }

    /** Sets a property, or unsets it if the text is empty. An invalid value is kept, so that validation reports it. */
    void set(Property property, String written) {
        if (property.key().equals(Property.COMMENT)) {
            spec = StoredComment.read(spec, written);
            return;
        }
        ValueFormat format = property.format();
        SchemaName schema = spec.name().schema();
        Optional<PropertyValue> value;
        try {
            value = written.isEmpty() || format.equals(ValueFormats.TIMEOUT)
                    ? format.fromShow(written)
                    : format.fromYaml(
                            format.takesList() || format.takesMap()
                                    ? format.items(PropertyValue.exactly(written)).stream()
                                            .map(item -> format.qualify(item, schema))
                                            .collect(Collectors.joining(", "))
                                    : format.qualify(written, schema));
        } catch (InvalidTextException invalid) {
            value = format.fromShow(written);
        }
        spec = spec.withoutProperties(property.key()::equals)
                .withProperties(value.map(read -> Map.of(property.key(), read)).orElse(Map.of()));
    }
}
