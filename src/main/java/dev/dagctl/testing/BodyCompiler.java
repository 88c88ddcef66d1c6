package dev.dagctl.testing;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.checks.RuleMeasurement;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.release.compile.SqlCompiler;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.BodyStatements;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.SqlRewriter;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.DdlHeader;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the statements of bodies, and the rules of gates and checks. It runs no query and no DML. It does run each
 * CREATE, with no rows, so that later statements find what it creates.
 */
final class BodyCompiler {
    private static final Pattern COMPUTED_NAME = Pattern.compile("(?i)\\b(IDENTIFIER|TABLE)\\s*\\(\\s*(NULL\\b|\\$)");

    private final Transport transport;
    private final ProjectCatalog catalog;
    private final CompileReport report;
    private final SourceLocator locations;
    private final SortedMap<ObjectReference, BodyStatements.CreatedObject> created = new TreeMap<>();

    /** The objects that exist, but only because a CREATE was run that would not run the same way a second time. */
    private final Set<ObjectReference> createdOnce = new HashSet<>();

    private @Nullable SchemaName currentSchema;

    BodyCompiler(Transport transport, ProjectCatalog catalog, CompileReport report, SourceLocator locations) {
        this.transport = transport;
        this.catalog = catalog;
        this.report = report;
        this.locations = locations;
    }

    /**
     * Compiles the statements of a body in order.
     *
     * @param prepare is given what each statement refers to, before it is compiled
     * @return the columns of each query for which they are certain, by its offset in the body
     */
    Map<Integer, List<String>> compile(
            ObjectSpec object, String key, BodyStatements body, Consumer<Set<ObjectReference>> prepare) {
        String text = object.text(key).orElse("");
        SchemaName schema = object.name().schema();
        Map<ObjectReference, BodyStatements.CreatedObject> temporary = new TreeMap<>();
        Map<ObjectReference, Runnable> checkpoints = new TreeMap<>();
        Map<Integer, List<String>> columnsByOffset = new TreeMap<>();
        for (BodyStatements.Statement statement : body.statements()) {
            int end = Math.min(statement.end(), text.length());
            CompileUnit unit = new CompileUnit(
                    object.id(),
                    schema,
                    text,
                    new Finding.PropertyLocation(key, Math.min(statement.start(), end), end),
                    Lineage.of(statement.sql().text(), schema).references(),
                    body.variables(),
                    place -> locations.locate(object.id(), place));
            prepare.accept(unit.references());
            BodyStatements.CreatedObject definition = statement.definition().orElse(null);
            if (definition == null) {
                compile(unit, statement.sql(), statement.verb() == BodyStatements.Verb.SELECT, columns -> {
                    if (report.doubtAboutColumns(unit).isEmpty()) {
                        columnsByOffset.put(
                                statement.start(),
                                columns.stream().map(ResultColumn::name).toList());
                    }
                });
            } else if (!definition.header().isTemporary()) {
                create(unit, statement, definition);
            } else {
                checkpoints.computeIfAbsent(definition.name(), report::checkpoint);
                if (create(unit, statement, definition)) {
                    temporary.put(definition.name(), definition);
                }
            }
        }
        temporary.values().forEach(this::drop);
        checkpoints.values().forEach(Runnable::run);
        if (!body.complete()) {
            report.leaveUnchecked(object.id(), "some of its SQL is known only when it runs");
        }
        return columnsByOffset;
    }

    private boolean compile(CompileUnit unit, UserSql sql, boolean isQuery) {
        return compile(unit, sql, isQuery, columns -> {});
    }

    private boolean compile(CompileUnit unit, UserSql sql, boolean isQuery, Consumer<List<ResultColumn>> onColumns) {
        if (COMPUTED_NAME.matcher(sql.text()).find()) {
            report.leaveUnchecked(unit.object(), "it takes the name of an object from a variable");
            return false;
        }
        Sql sent = isQuery ? outsideTask(sql, unit) : SqlCompiler.explaining(outsideTask(sql, unit));
        return report.attempt(unit, sent.toString(), () -> {
            use(unit.schema());
            if (isQuery) {
                onColumns.accept(transport.describe(sent));
            } else {
                transport.execute(sent);
            }
        });
    }

    private static Sql outsideTask(UserSql sql, CompileUnit unit) {
        return Sql.fromUser(
                new SqlRewriter(sql, unit.schema()).replaceTaskCallsWithNulls().sql());
    }

    /** Returns whether it created the object. What the project declares, or an earlier statement created, is kept. */
    private boolean create(
            CompileUnit unit, BodyStatements.Statement statement, BodyStatements.CreatedObject definition) {
        ObjectReference name = definition.name();
        boolean compiles = statement.queries().stream().allMatch(query -> compile(unit, query, true));
        boolean isTemporary = definition.header().isTemporary();
        if (!isTemporary
                && (created.containsKey(name) || !catalog.index().named(name).isEmpty())) {
            return false;
        }
        boolean succeeded = compiles
                && report.attempt(unit, statement.sql().text(), () -> {
                    use(unit.schema());
                    transport.execute(outsideTask(statement.sql(), unit));
                });
        report.recordCreation(unit, name, succeeded);
        if (succeeded && !isTemporary) {
            created.put(name, definition);
            boolean isRepeatable = definition.header().verb() != DdlHeader.Verb.CREATE
                    || (definition.header().conditional() && statement.queries().isEmpty());
            if (!isRepeatable) {
                createdOnce.add(name);
            }
        }
        return succeeded;
    }

    void compile(ObjectId owner, SchemaName schema, TableCheck check, DataRule rule) {
        UserSql query = rule instanceof DataRule.NoRows noRows
                ? noRows.query()
                : new UserSql(RuleMeasurement.of(check.table(), rule).query().toString());
        String text = query.text();
        Set<ObjectReference> references = ProjectCatalog.references(check, rule);
        CompileUnit unit = new CompileUnit(
                owner,
                rule instanceof DataRule.NoRows noRows ? noRows.schema() : schema,
                text,
                new Finding.PropertyLocation("", 0, text.length()),
                references,
                Set.of(),
                place -> locations.locate(
                        check,
                        rule,
                        new Finding.PropertyLocation(
                                text.substring(place.start(), place.end()).replace("\"", ""),
                                place.start(),
                                place.end())));
        // A rule about refreshes reads only their history, and so would compile for any table.
        if (text.contains("DYNAMIC_TABLE_REFRESH_HISTORY") && !(rule instanceof DataRule.NoRows)) {
            report.explainMissing(unit);
        } else {
            compile(unit, query, true);
        }
    }

    /** The tables that bodies have created. */
    Stream<QualifiedName> createdTables() {
        return created.keySet().stream()
                .filter(name -> name.namespace().equals(ObjectReference.Namespace.TABLE))
                .map(ObjectReference::name);
    }

    /** Drops what would be in the way of a first run, unless it is needed. */
    void dropAllBut(Set<ObjectReference> needed) {
        created.forEach((name, definition) -> {
            if (createdOnce.contains(name) && !needed.contains(name)) {
                drop(definition);
            }
        });
    }

    private void drop(BodyStatements.CreatedObject definition) {
        transport.execute(Sql.of(
                "DROP %s IF EXISTS %s",
                Sql.keywords(definition.header().objectType()),
                Sql.name(definition.name().name())));
    }

    /** Statements are sent as written, so that the positions in errors are right. Their names resolve in this schema. */
    private void use(SchemaName schema) {
        if (!schema.equals(currentSchema)) {
            transport.execute(Sql.of("USE SCHEMA %s", Sql.name(schema)));
            currentSchema = schema;
        }
    }
}
