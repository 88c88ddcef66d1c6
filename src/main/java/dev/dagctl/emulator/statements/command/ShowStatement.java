package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TableKey;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.statements.container.ContainerListings;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.ShowColumns;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableListings;
import dev.dagctl.emulator.statements.external.ExternalObjects;
import dev.dagctl.emulator.statements.grant.GrantListings;
import dev.dagctl.emulator.statements.pipe.PipeListings;
import dev.dagctl.emulator.statements.policy.PolicyStatements;
import dev.dagctl.emulator.statements.routine.BodySubstitutes;
import dev.dagctl.emulator.statements.routine.CodeBundleStatements;
import dev.dagctl.emulator.statements.routine.RoutineListings;
import dev.dagctl.emulator.statements.sequence.SequenceStatements;
import dev.dagctl.emulator.statements.stage.FileFormatStatements;
import dev.dagctl.emulator.statements.stage.StageListings;
import dev.dagctl.emulator.statements.stream.StreamStatements;
import dev.dagctl.emulator.statements.table.ColumnListings;
import dev.dagctl.emulator.statements.table.TableListings;
import dev.dagctl.emulator.statements.task.TaskGraphListings;
import dev.dagctl.emulator.statements.task.TaskListings;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs SHOW and DESCRIBE, with their documented filters. Neither needs a warehouse. */
public final class ShowStatement {
    private static final int MAX_ROWS = 10_000;

    private static final Set<CatalogKind> DESCRIBED = EnumSet.complementOf(EnumSet.of(
            CatalogKind.ACCOUNT,
            CatalogKind.ROLE,
            CatalogKind.USER,
            CatalogKind.WAREHOUSE,
            CatalogKind.DATABASE,
            CatalogKind.SCHEMA,
            CatalogKind.TAG,
            CatalogKind.CONTACT,
            CatalogKind.SUBSTITUTE));

    private ShowStatement() {}

    public static SqlResult run(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        SqlResult result;
        if (cursor.accept("PARAMETERS")) {
            result = parameters(request);
        } else if (cursor.accept("GRANTS")) {
            result = GrantListings.current(request);
        } else if (cursor.accept("FUTURE", "GRANTS")) {
            result = GrantListings.future(request);
        } else if (request.account().hasTaskGraphs() && cursor.accept("COMMITTED", "TASKS")) {
            result = committedTasks(request);
        } else if (cursor.accept("COLUMNS")) {
            Predicate<String> name = like(cursor);
            result = ColumnListings.columns(request.catalog(), relations(request), name);
        } else if (cursor.peek(cursor.at("TERSE") ? 2 : 1).is("KEYS")) {
            result = keys(request);
        } else {
            result = objects(request);
        }
        cursor.expectEnd();
        if (!request.session().isSet("QUOTED_IDENTIFIERS_IGNORE_CASE")) {
            return result;
        }
        List<OutputColumn> upper = result.columns().stream()
                .map(column -> OutputColumn.of(column.name().toUpperCase(Locale.ROOT), column.type()))
                .toList();
        return new SqlResult(result.type(), upper, result.rows());
    }

    public static SqlResult describe(StatementRequest request) {
        if (request.account().hasTaskGraphs() && request.cursor().accept("COMMITTED", "TASK")) {
            return describeCommittedTask(request);
        }
        CatalogKind kind = request.parseKind(false).filter(DESCRIBED::contains).orElseThrow(request::unsupported);
        ObjectKey key = request.parseKey(kind);
        request.cursor().expectEnd();
        request.access().requireUsage(key.parent());
        // Documented: DESCRIBE TABLE and DESCRIBE VIEW are interchangeable.
        boolean anyRelation = kind == CatalogKind.TABLE || kind == CatalogKind.VIEW;
        CatalogEntry entry = request.catalog()
                .findInNamespace(key)
                .filter(found -> request.access().canSee(found)
                        && (found.key().equals(key)
                                || (anyRelation
                                        && CatalogKind.RELATIONS.contains(
                                                found.key().kind()))))
                .orElseThrow(() -> SqlErrors.doesNotExist(key));
        SqlResult result = switch (kind) {
            case TASK, TASK_GRAPH, STREAM, PIPE, SEQUENCE, GIT_REPOSITORY ->
                listing(request, kind).build(List.of(entry));
            case FUNCTION, PROCEDURE -> RoutineListings.describe(request, entry);
            case CODE_BUNDLE -> CodeBundleStatements.describe(request, entry);
            case STAGE -> StageListings.describe(request, entry);
            case FILE_FORMAT -> FileFormatStatements.describe(entry);
            case INTEGRATION -> ExternalObjects.describe(entry);
            case MASKING_POLICY, ROW_ACCESS_POLICY -> PolicyStatements.describe(request, entry);
            default -> TableListings.describe(request.catalog(), entry);
        };
        return new SqlResult(StatementType.DESCRIBE, result.columns(), result.rows());
    }

    private static SqlResult objects(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        boolean terse = cursor.accept("TERSE");
        boolean all = cursor.accept("OBJECTS");
        boolean usersOnly =
                (cursor.at("USER", "FUNCTIONS") || cursor.at("USER", "PROCEDURES")) && cursor.accept("USER");
        Optional<String> subtype = request.parseSubtype(true);
        CatalogKind kind = all
                ? CatalogKind.TABLE
                : request.parseKind(true)
                        .filter(found -> found != CatalogKind.ACCOUNT && !(terse && found == CatalogKind.TASK_GRAPH))
                        .orElseThrow(request::unsupported);
        Predicate<String> name = like(cursor);
        ObjectKey container = container(request, kind);
        Function<Stream<CatalogEntry>, List<CatalogEntry>> page = page(cursor, kind, name);
        List<CatalogKind> kinds = switch (kind) {
            case TABLE -> all ? CatalogKind.RELATIONS : List.of(kind, CatalogKind.DYNAMIC_TABLE);
            case VIEW -> List.of(kind, CatalogKind.MATERIALIZED_VIEW);
            default -> List.of(kind);
        };
        List<CatalogEntry> entries;
        synchronized (request.catalog()) {
            entries = page.apply(Stream.concat(
                            kinds.stream()
                                    .flatMap(each ->
                                            request
                                                    .account()
                                                    .quirks()
                                                    .list(request.execution(), each, container)
                                                    .stream())
                                    .filter(entry -> request.access().canSee(entry)
                                            || (kind == CatalogKind.ROLE
                                                    && request.access().includesRole(entry.name()))),
                            kind.isRoutine() && !usersOnly ? Stream.of(RoutineListings.builtIn(kind)) : Stream.empty())
                    .filter(entry ->
                            subtype.isEmpty() || subtype.get().equals(entry.property(StoredProperties.SUBTYPE))));
            // The links between tasks are read from the catalog, so this must happen under the same lock.
            if (kind == CatalogKind.TASK) {
                return TaskListings.show(request.catalog(), terse).build(entries);
            }
            if (kind == CatalogKind.TASK_GRAPH) {
                return listing(request, kind).build(entries);
            }
        }
        if (terse) {
            return ShowColumns.terse(entry -> TableListings.kind(entry, all)).build(entries);
        }
        return (all ? TableListings.objects(request) : listing(request, kind)).build(entries);
    }

    /** Parses the clauses after IN, and returns the function that selects and orders the rows. */
    private static Function<Stream<CatalogEntry>, List<CatalogEntry>> page(
            SqlCursor cursor, CatalogKind kind, Predicate<String> name) {
        String prefix = cursor.accept("STARTS", "WITH") ? cursor.string() : "";
        boolean rootOnly = kind == CatalogKind.TASK && cursor.accept("ROOT", "ONLY");
        boolean limited = cursor.accept("LIMIT");
        long limit = limited ? cursor.integer() : MAX_ROWS + 1;
        String from = limited && cursor.accept("FROM") ? cursor.string() : "";
        if (limited && (limit < 0 || limit > MAX_ROWS)) {
            throw SqlErrors.invalidValue(Long.toString(limit), "LIMIT");
        }
        return all -> {
            List<CatalogEntry> entries = all.filter(entry -> name.test(entry.name())
                            && entry.name().startsWith(prefix)
                            && entry.name().compareTo(from) > 0)
                    .filter(entry -> !rootOnly || TaskLinks.isRoot(entry))
                    .sorted(Comparator.comparing(entry -> entry.key().path(), ObjectCatalog.BY_PATH))
                    .limit(limit)
                    .toList();
            if (entries.size() > MAX_ROWS) {
                throw new SqlError(
                        90153,
                        "22000",
                        "The result set size exceeded the max number of rows(10000) supported for SHOW statements. "
                                + "Use LIMIT option to limit result set to a smaller number of rows.");
            }
            return entries;
        };
    }

    private static SqlResult committedTasks(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        Predicate<String> name = like(cursor);
        ObjectKey only = cursor.accept("IN", "GRAPH")
                ? request.access().get(request.parseKey(CatalogKind.TASK_GRAPH)).key()
                : null;
        ObjectKey container = only != null ? only.parent() : container(request, CatalogKind.TASK_GRAPH);
        List<CatalogEntry> graphs =
                request.account().quirks().list(request.execution(), CatalogKind.TASK_GRAPH, container).stream()
                        .filter(graph -> (only == null || graph.key().equals(only))
                                && request.access().canSee(graph))
                        .toList();
        return TaskGraphListings.committedTasks(request, graphs, page(cursor, CatalogKind.TASK_GRAPH, name));
    }

    private static SqlResult describeCommittedTask(StatementRequest request) {
        ObjectKey task =
                request.access().get(request.parseKey(CatalogKind.TASK)).key();
        request.cursor().expectEnd();
        SqlResult result = TaskGraphListings.committedTasks(
                request,
                TaskGraphMembers.committedGraphOf(request.catalog(), task).stream()
                        .toList(),
                tasks -> tasks.filter(each -> each.key().equals(task)).toList());
        return new SqlResult(StatementType.DESCRIBE, result.columns(), result.rows());
    }

    private static ResultBuilder<CatalogEntry> listing(StatementRequest request, CatalogKind kind) {
        return switch (kind) {
            case TASK -> TaskListings.show(request.catalog(), false);
            case TASK_GRAPH -> TaskGraphListings.show(request);
            case TABLE -> TableListings.tables(request);
            case VIEW -> TableListings.views(request);
            case MATERIALIZED_VIEW -> TableListings.materializedViews(request);
            case DYNAMIC_TABLE -> DynamicTableListings.show(request);
            case SEQUENCE -> SequenceStatements.listing(request);
            case STREAM -> StreamStatements.listing(request);
            case FUNCTION, PROCEDURE -> RoutineListings.show(kind);
            case STAGE -> StageListings.show();
            case PIPE -> PipeListings.show(request.catalog());
            case FILE_FORMAT -> FileFormatStatements.listing();
            case GIT_REPOSITORY, INTEGRATION -> ExternalObjects.listing(kind);
            case MASKING_POLICY, ROW_ACCESS_POLICY -> PolicyStatements.show();
            case SUBSTITUTE -> BodySubstitutes.listing();
            default -> ContainerListings.of(request, kind);
        };
    }

    private static SqlResult keys(StatementRequest request) {
        request.cursor().accept("TERSE");
        TableKey.Kind kind = switch (request.cursor().next().value()) {
            case "PRIMARY" -> TableKey.Kind.PRIMARY;
            case "UNIQUE" -> TableKey.Kind.UNIQUE;
            case "IMPORTED" -> TableKey.Kind.FOREIGN;
            default -> throw request.unsupported();
        };
        request.cursor().expect("KEYS");
        return ColumnListings.keys(request.catalog(), relations(request), kind);
    }

    /** Parses the IN clause of SHOW COLUMNS or KEYS, and returns the visible tables and views that it covers. */
    private static List<CatalogEntry> relations(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        ObjectKey container;
        if (cursor.at("IN") && Stream.of("ACCOUNT", "DATABASE", "SCHEMA").noneMatch(cursor.peek(1)::is)) {
            cursor.next();
            boolean keyword = cursor.accept("TABLE") || cursor.accept("VIEW");
            if (!keyword || !cursor.atEnd()) {
                ObjectKey key = request.parseKey(CatalogKind.TABLE);
                return List.of(request.access()
                        .get(request.catalog()
                                .findInNamespace(key)
                                .map(CatalogEntry::key)
                                .filter(found -> CatalogKind.RELATIONS.contains(found.kind()))
                                .orElse(key)));
            }
            container = request.scope().container();
        } else {
            container = container(request, CatalogKind.TABLE);
        }
        return CatalogKind.RELATIONS.stream()
                .flatMap(kind -> request.account().quirks().list(request.execution(), kind, container).stream())
                .filter(request.access()::canSee)
                .sorted(Comparator.comparing(entry -> entry.key().path(), ObjectCatalog.BY_PATH))
                .toList();
    }

    private static ObjectKey container(StatementRequest request, CatalogKind listed) {
        SqlCursor cursor = request.cursor();
        ObjectKey container = request.scope().container();
        // Documented: without IN, the listings of task graphs cover the whole current database.
        if (listed == CatalogKind.TASK_GRAPH && container.kind() == CatalogKind.SCHEMA) {
            container = container.parent();
        }
        if (listed.nameParts() > 1 && cursor.accept("IN")) {
            CatalogKind kind = request.parseKind(false)
                    .orElse(listed == CatalogKind.SCHEMA ? CatalogKind.DATABASE : CatalogKind.SCHEMA);
            boolean named = !cursor.atEnd()
                    && !cursor.at("STARTS", "WITH")
                    && !cursor.at("LIMIT")
                    && !cursor.at("ROOT", "ONLY");
            if (kind != CatalogKind.ACCOUNT && kind != CatalogKind.DATABASE && kind != CatalogKind.SCHEMA) {
                throw cursor.previous().unexpected();
            }
            container = kind == CatalogKind.ACCOUNT
                    ? ObjectKey.ACCOUNT
                    : named ? request.parseKey(kind) : request.scope().current(kind);
            // Seen in third-party recordings: the older SHOW commands have an error of their own for this.
            if (Set.of(CatalogKind.SCHEMA, CatalogKind.TABLE, CatalogKind.VIEW).contains(listed)
                    && request.catalog()
                            .find(container)
                            .filter(request.access()::canSee)
                            .isEmpty()) {
                throw SqlErrors.cannotBePerformed();
            }
            request.access().get(container);
        }
        while (container.kind().nameParts() >= listed.nameParts()) {
            container = container.parent();
        }
        return container;
    }

    private static SqlResult parameters(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        Predicate<String> name = like(cursor);
        Stream<ParameterDefinition> parameters =
                ParameterDefinition.all().stream().filter(parameter -> name.test(parameter.name()));
        Stream<ParameterDefinition.EffectiveValue> values;
        if ((cursor.accept("IN") || cursor.accept("FOR")) && !cursor.accept("SESSION")) {
            CatalogKind kind = request.parseKind(false).orElseThrow(cursor::unexpected);
            if (kind == CatalogKind.TASK_GRAPH) {
                throw SqlError.unsupported("SHOW PARAMETERS IN TASK GRAPH");
            }
            ObjectKey key = kind == CatalogKind.ACCOUNT ? ObjectKey.ACCOUNT : request.parseKey(kind);
            CatalogEntry entry = request.access()
                    .get(request.catalog()
                            .findInNamespace(key)
                            .map(CatalogEntry::key)
                            .orElse(key));
            values = parameters
                    .filter(parameter -> parameter.appliesTo(entry.key().kind()))
                    .map(parameter -> parameter.effectiveOn(entry, request.catalog()));
        } else {
            values = parameters
                    .filter(parameter -> parameter.scope() == ParameterDefinition.Scope.SESSION)
                    .map(request.session()::effectiveValue);
        }
        return new ResultBuilder<ParameterDefinition.EffectiveValue>()
                .text("key", value -> value.parameter().name())
                .text("value", ParameterDefinition.EffectiveValue::value)
                .text("default", value -> value.parameter().defaultValue())
                .text("level", value -> value.level().replace("DYNAMIC_", ""))
                .constant("", "description")
                .text("type", value -> value.parameter().type())
                .build(values.toList());
    }

    /** Parses a LIKE clause, if there is one. It ignores case, and a backslash escapes a wildcard. */
    private static Predicate<String> like(SqlCursor cursor) {
        if (!cursor.accept("LIKE")) {
            return name -> true;
        }
        String pattern = cursor.string().toUpperCase(Locale.ROOT);
        return name -> matches(pattern, name.toUpperCase(Locale.ROOT));
    }

    /** Tracks the positions in the name that the pattern so far can reach, which avoids exponential backtracking. */
    private static boolean matches(String pattern, String name) {
        BitSet reached = new BitSet();
        reached.set(0);
        for (int i = 0; i < pattern.length() && !reached.isEmpty(); i++) {
            boolean escaped = pattern.charAt(i) == '\\' && i + 1 < pattern.length();
            i += escaped ? 1 : 0;
            char expected = pattern.charAt(i);
            BitSet next = new BitSet();
            if (expected == '%' && !escaped) {
                next.set(reached.nextSetBit(0), name.length() + 1);
            } else {
                reached.stream()
                        .filter(at ->
                                at < name.length() && (name.charAt(at) == expected || (expected == '_' && !escaped)))
                        .forEach(at -> next.set(at + 1));
            }
            reached = next;
        }
        return reached.get(name.length());
    }
}
