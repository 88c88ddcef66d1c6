package dev.dagctl.testing;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides what each refusal by the emulator means, and collects the results. A refusal is an error only if Snowflake
 * would certainly refuse too. In any doubt, the object is unchecked.
 */
final class CompileReport {
    /** SQL whose columns depend on earlier statements or on data, or of which the emulator has only some columns. */
    private static final Pattern VARYING_COLUMNS = Pattern.compile(
            "(?is)\\b(RESULT_SCAN|INFORMATION_SCHEMA|INFER_SCHEMA|GETNEXTVAL)\\b|\\bPIVOT\\b.*\\bIN\\s*\\(\\s*(ANY|SELECT)\\b");

    private final ProjectCatalog catalog;
    private final Function<QualifiedName, List<TypedColumn>> columnsOf;
    private final Set<Finding> diagnostics = new LinkedHashSet<>();
    private final SortedMap<ObjectId, String> unchecked = new TreeMap<>();
    private final SortedMap<ObjectId, List<Finding>> errors = new TreeMap<>();

    /** For each name that could not be created, the reason that its readers get. */
    private final Map<ObjectReference, String> absent = new HashMap<>();

    /** For each table whose columns on the emulator may not be its real ones, the reason. */
    private final Map<ObjectReference, String> doubtful = new HashMap<>();

    CompileReport(ProjectCatalog catalog, Function<QualifiedName, List<TypedColumn>> columnsOf) {
        this.catalog = catalog;
        this.columnsOf = columnsOf;
    }

    /** Runs a request that compiles this unit as the given SQL, and returns whether it succeeded. */
    boolean attempt(CompileUnit unit, String sent, Runnable request) {
        try {
            request.run();
            return true;
        } catch (SqlErrorException refusal) {
            explain(unit, new CompileError(refusal, sent));
            return false;
        }
    }

    private void explain(CompileUnit unit, CompileError error) {
        List<SqlMistake> found = error.isAboutArguments()
                ? ArgumentCountCheck.functions(unit, catalog.index())
                : error.misplacedInWhere(unit);
        Optional<SqlMistake> misspelt = new KeywordCheck(unit).find(error.message());
        if (!found.isEmpty()) {
            addAll(unit, found);
        } else if (misspelt.isPresent()) {
            addAll(unit, List.of(misspelt.get()));
        } else if (error.isMistake()) {
            doubtAbout(unit, error)
                    .ifPresentOrElse(
                            doubt -> leaveUnchecked(unit.object(), "%s, but %s".formatted(error.message(), doubt)),
                            () -> addError(unit, error));
        } else if (error.isUnknownFunction()) {
            explainUnknownFunction(unit, error);
        } else if (!error.isMissingObject() || !explainMissing(unit)) {
            leaveUnchecked(
                    unit.object(),
                    unit.references().stream()
                            .map(ObjectReference::name)
                            .filter(name -> error.isMissingObject() && EmulatorSetup.isBuiltIn(name))
                            .findFirst()
                            .map(name -> "the local emulator does not have " + name)
                            .orElse(error.message()));
        }
    }

    private Optional<String> doubtAbout(CompileUnit unit, CompileError error) {
        return EmulatorGaps.explain(unit, error)
                .or(() -> doubtAboutColumns(unit).filter(unused -> !error.isSyntaxError()));
    }

    /** Returns why the columns that the unit sees on the emulator may not be the real ones. */
    Optional<String> doubtAboutColumns(CompileUnit unit) {
        if (VARYING_COLUMNS.matcher(new UserSql(unit.sql()).normalized()).find()) {
            return Optional.of("some columns are known only when the SQL runs");
        }
        return unit.references().stream()
                .flatMap(reference -> Optional.ofNullable(doubtful.get(reference))
                        .or(() -> Optional.ofNullable(absent.get(reference)))
                        .or(() -> catalog.whyColumnsMayDiffer(reference, unit.object()))
                        .stream())
                .findFirst();
    }

    private void addError(CompileUnit unit, CompileError error) {
        Finding.PropertyLocation place = error.locate(unit).orElseGet(() -> unit.placeOf(Optional.empty()));
        Finding finding = error.missingColumn()
                .map(column -> Finding.error(
                                "unknown column "
                                        + error.subject().stream()
                                                .map(Token::text)
                                                .collect(Collectors.joining()),
                                columnHint(unit, column))
                        .withCode("unknown-column"))
                .orElseGet(() -> Finding.error(error.message(), error.hint())
                        .withCode(error.isSyntaxError() ? "sql-syntax" : "sql-compile"));
        add(finding, unit, place);
    }

    void addAll(CompileUnit unit, List<SqlMistake> mistakes) {
        mistakes.forEach(mistake -> add(
                mistake.finding(),
                unit,
                new Finding.PropertyLocation(unit.range().key(), mistake.start(), mistake.end())));
    }

    private String columnHint(CompileUnit unit, Identifier missing) {
        if (unit.variables().contains(missing)
                || catalog.arguments(unit.object()).contains(missing)) {
            return "in a SQL statement, write a variable with a colon, as :" + missing;
        }
        List<String> columns = unit.references().stream()
                .filter(reference -> reference.namespace().equals(ObjectReference.Namespace.TABLE))
                .flatMap(table -> columnsOf.apply(table.name()).stream())
                .map(column -> column.name().toString())
                .distinct()
                .toList();
        TokenList tokens = new TokenList(unit.sql());
        Stream<String> aliases = IntStream.range(0, tokens.size())
                .filter(index -> tokens.is(index - 1, "AS") && tokens.get(index).isName())
                .mapToObj(index -> tokens.get(index).identifier().toString());
        if (columns.contains(missing.toString())) {
            return "one of the tables has that column; check the name before the dot, and what each subquery selects";
        }
        List<String> others = Stream.concat(columns.stream(), aliases)
                .filter(name -> !name.equals(missing.toString()))
                .toList();
        return others.stream()
                .filter(name -> name.replace("\"", "").equalsIgnoreCase(missing.name()))
                .findFirst()
                .map("did you mean %s? Letter case matters in a quoted name"::formatted)
                .or(() -> SpellingSuggestions.didYouMean(missing.toString(), others))
                .orElse(
                        columns.isEmpty()
                                ? "check its spelling"
                                : "the columns here are: " + Messages.longList(columns));
    }

    private void explainUnknownFunction(CompileUnit unit, CompileError error) {
        Optional<Identifier> name = error.subject().stream()
                .filter(Token::isName)
                .map(Token::identifier)
                .reduce((first, second) -> second);
        unit.references().stream()
                .filter(reference -> reference.namespace().equals(ObjectReference.Namespace.FUNCTION)
                        && name.equals(Optional.of(reference.name().name())))
                .findFirst()
                .ifPresentOrElse(
                        function -> explainMissing(unit, function),
                        () -> leaveUnchecked(unit.object(), error.message()));
    }

    /** Leaves the object unchecked if it uses something that the emulator lacks, and returns whether it does. */
    boolean explainMissing(CompileUnit unit) {
        List<ObjectReference> missing = unit.references().stream()
                .filter(reference -> absent.containsKey(reference) || isUnknown(reference))
                .toList();
        missing.forEach(reference -> explainMissing(unit, reference));
        return !missing.isEmpty();
    }

    /** A function that the project does not have is usually a built-in one. */
    private boolean isUnknown(ObjectReference reference) {
        return !catalog.isProvided(reference)
                && !reference.namespace().equals(ObjectReference.Namespace.FUNCTION)
                && !EmulatorSetup.getsSubstitute(reference)
                && !EmulatorSetup.isBuiltIn(reference.name());
    }

    private void explainMissing(CompileUnit unit, ObjectReference reference) {
        String inherited = absent.get(reference);
        if (inherited != null) {
            leaveUnchecked(unit.object(), inherited);
            return;
        }
        boolean isTable = reference.namespace().equals(ObjectReference.Namespace.TABLE);
        leaveUnchecked(
                unit.object(), describeUnknown(reference) + (isTable ? "; run " + Messages.command("sources") : ""));
        // With no sources, any table outside the project is unknown, so a similar name is no sign of a mistake.
        if (!isTable || catalog.hasSources()) {
            warnIfSimilar(unit, reference);
        }
    }

    /** Stages and sequences that the project only uses are created empty, so the emulator never misses one. */
    void warnOfSimilarNames(CompileUnit unit) {
        unit.references().stream()
                .filter(reference -> EmulatorSetup.getsSubstitute(reference) && !catalog.isProvided(reference))
                .forEach(reference -> warnIfSimilar(unit, reference));
    }

    private void warnIfSimilar(CompileUnit unit, ObjectReference reference) {
        suggestion(reference)
                .ifPresent(meant -> add(
                        Finding.warning(describeUnknown(reference), meant)
                                .withCode("unknown-" + kindOf(reference).replace(' ', '-')),
                        unit,
                        unit.placeOf(Optional.of(reference.name().name()))));
    }

    private static String describeUnknown(ObjectReference reference) {
        if (reference.namespace().equals(ObjectReference.Namespace.TABLE)) {
            return "%s is in neither the project nor its sources".formatted(reference.name());
        }
        return reference.namespace().equals(ObjectReference.Namespace.FUNCTION)
                ? "neither the project nor the local emulator has the function "
                        + reference.name().name()
                : "the %s %s is not in the project".formatted(kindOf(reference), reference.name());
    }

    private static String kindOf(ObjectReference reference) {
        return reference.namespace().name().toLowerCase(Locale.ROOT);
    }

    private Optional<String> suggestion(ObjectReference reference) {
        List<QualifiedName> known = catalog.names(reference.namespace());
        QualifiedName name = reference.name();
        return SpellingSuggestions.didYouMean(
                        name.name().toString(),
                        known.stream()
                                .filter(other -> other.schema().equals(name.schema()) && !other.equals(name))
                                .map(other -> other.name().toString())
                                .toList())
                .or(() -> known.stream()
                        .filter(other -> other.name().equals(name.name()) && !other.equals(name))
                        .findFirst()
                        .map("did you mean \"%s\"?"::formatted))
                .or(() -> CommonFunctions.didYouMean(name.name())
                        .filter(unused -> reference.namespace().equals(ObjectReference.Namespace.FUNCTION)));
    }

    /** A mistake in a body may be found twice: in its statement, and in the CREATE of its task or routine. */
    private void add(Finding finding, CompileUnit unit, Finding.PropertyLocation place) {
        Finding located = unit.locator().apply(place).map(finding::at).orElse(null);
        if (located == null) {
            leaveUnchecked(unit.object(), finding.message());
        } else if (!finding.isError()) {
            diagnostics.add(located);
        } else {
            List<Finding> own = errors.computeIfAbsent(unit.object(), unused -> new ArrayList<>());
            if (own.stream().noneMatch(earlier -> earlier.location().equals(located.location()))) {
                own.add(located);
                diagnostics.add(located);
            }
        }
    }

    void leaveUnchecked(ObjectId object, String reason) {
        unchecked.putIfAbsent(object, Messages.joinLines(reason));
    }

    /** Records whether the unit has created this name, and passes any doubt about its columns on to the new table. */
    void recordCreation(CompileUnit unit, ObjectReference name, boolean succeeded) {
        if (succeeded) {
            absent.remove(name);
            doubtAboutColumns(unit).ifPresent(doubt -> doubtful.put(name, doubt));
        } else {
            absent.put(name, dependencyReason(name.name(), unit.object()));
        }
    }

    /** Returns an action that restores what is known of this name now, for when a temporary table no longer hides it. */
    Runnable checkpoint(ObjectReference name) {
        String wasAbsent = absent.get(name);
        String wasDoubtful = doubtful.get(name);
        return () -> {
            absent.compute(name, (same, reason) -> wasAbsent);
            doubtful.compute(name, (same, reason) -> wasDoubtful);
        };
    }

    void doubt(ObjectReference name, String reason) {
        doubtful.put(name, reason);
    }

    String dependencyReason(QualifiedName name, ObjectId cause) {
        return "it depends on %s, which %s"
                .formatted(name, errors.containsKey(cause) ? "does not compile" : "is unchecked");
    }

    boolean isUnchecked(ObjectId object) {
        return unchecked.containsKey(object);
    }

    List<Finding> diagnostics() {
        return diagnostics.stream().sorted(FindingCollector.BY_LOCATION).toList();
    }

    SortedMap<ObjectId, List<Finding>> errors() {
        return errors;
    }

    SortedMap<ObjectId, String> unchecked() {
        SortedMap<ObjectId, String> withoutErrors = new TreeMap<>(unchecked);
        withoutErrors.keySet().removeAll(errors.keySet());
        return withoutErrors;
    }
}
