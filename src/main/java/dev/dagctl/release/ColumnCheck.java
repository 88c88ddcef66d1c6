package dev.dagctl.release;

import dev.dagctl.account.Parallel;
import dev.dagctl.account.Refused;
import dev.dagctl.account.Transport;
import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Column;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Words;
import dev.dagctl.plan.Change;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Has the account describe changed queries, to learn whether their tables can be altered or must be rebuilt. */
final class ColumnCheck {
    /** Snowflake advises at most 1 MB of text for a statement. */
    private static final int MAX_QUERY_CHARACTERS = 1_000_000;

    private static final int MAX_DEPTH = 50;

    private final Transport transport;
    private final Catalog catalog;
    private final Set<ObjectId> replaced;
    private final Map<QualifiedName, Resource> changing;
    private final Map<ObjectId, String> conflicts = new ConcurrentHashMap<>();
    private final List<Finding> findings;

    ColumnCheck(Transport transport, Plan draft) {
        this.transport = transport;
        List<Change> changes =
                draft.changes().stream().filter(change -> !change.id().isTask()).toList();
        this.changing = Sorted.index(
                changes.stream().flatMap(change -> change.wanted().stream()).filter(ColumnCheck::hasQuery),
                Resource::name);
        this.replaced = draft.objects(Step.Action.REPLACE);
        this.catalog = new Catalog(draft.goal().resources().values().stream());
        Set<ObjectId> reloaded = Sorted.set(draft.steps().stream()
                .filter(step -> step.hazards().contains(Hazard.REINITIALIZE) || step.action() == Step.Action.REPLACE)
                .map(Step::object)
                .filter(id -> hasQuery(draft.goal().resource(id))));
        this.findings = Parallel.map(reloaded, id -> check(draft.goal().resource(id))).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static boolean hasQuery(Resource resource) {
        return Kinds.ofData(resource.id()).query(resource).isPresent();
    }

    Map<ObjectId, String> conflicts() {
        return conflicts;
    }

    List<Finding> findings() {
        return findings;
    }

    private Optional<Finding> check(Resource wanted) {
        try {
            List<Column> described = transport.describe(Sql.written(standalone(wanted, 0)));
            if (replaced.contains(wanted.id())) {
                return Optional.empty();
            }
            List<Column> existing = transport.describe(Sql.of("SELECT * FROM %s", Sql.name(wanted.name())));
            Kinds.ofData(wanted.id())
                    .columnConflict(existing, wanted, described)
                    .ifPresent(reason -> conflicts.put(wanted.id(), reason));
            return Optional.empty();
        } catch (Refused refused) {
            if (refused.code() == Refused.SYNTAX_ERROR || refused.code() == Refused.INVALID_IDENTIFIER) {
                return Optional.of(Finding.error(
                        "the new query of %s does not compile: %s".formatted(wanted.id(), refused.reason()), ""));
            }
            return undetermined(wanted, refused.reason());
        } catch (InvalidText tooLarge) {
            return undetermined(wanted, tooLarge.reason());
        }
    }

    private Optional<Finding> undetermined(Resource wanted, String cause) {
        return replaced.contains(wanted.id())
                ? Optional.empty()
                : Optional.of(Finding.warning(
                        "cannot tell whether %s can be altered in place: %s".formatted(wanted.id(), cause),
                        "if Snowflake refuses, the deploy goes back; --rebuild %s replaces the table instead"
                                .formatted(Words.argument(wanted.name()))));
    }

    /** The query as it would be after the release, in any session: names qualified, changing sources written out. */
    private UserSql standalone(Resource resource, int depth) {
        UserSql query = Kinds.ofData(resource.id()).query(resource).orElseThrow();
        UserSql rewritten = query.withFunctions(
                        resource.name().schema(),
                        function -> !catalog.named(function).isEmpty())
                .withTables(resource.name().schema(), table -> {
                    Resource source = changing.get(table.name());
                    if (source == null || depth == MAX_DEPTH) {
                        return Sql.name(table.name());
                    }
                    List<Identifier> columns = Kinds.ofData(source.id()).declaredColumns(source);
                    Sql body = Sql.of("(%s)", Sql.written(standalone(source, depth + 1)));
                    if (!columns.isEmpty()) {
                        body = Sql.of(
                                "(SELECT * FROM %s AS RENAMED (%s))",
                                body,
                                Sql.join(", ", columns.stream().map(Sql::name).toList()));
                    }
                    return table.aliased()
                            ? body
                            : Sql.of("%s AS %s", body, Sql.name(table.name().name()));
                });
        if (rewritten.text().length() > MAX_QUERY_CHARACTERS) {
            throw new InvalidText("with the changed queries that it reads, it is too long to describe", "");
        }
        return rewritten;
    }
}
