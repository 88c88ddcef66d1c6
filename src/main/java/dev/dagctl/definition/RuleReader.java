package dev.dagctl.definition;

import dev.dagctl.kinds.Measure;
import dev.dagctl.model.Check;
import dev.dagctl.model.Durations;
import dev.dagctl.model.Rule;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.UserSql;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a map from tables to data rules, under {@code checks} or {@code gate}. */
final class RuleReader {
    static final List<String> KEYS = List.of(
            Rule.MaxAge.KEY,
            Rule.MaxDuration.KEY,
            Rule.MaxSkew.KEY,
            Rule.MinRows.KEY,
            Rule.Newest.KEY,
            Rule.Coverage.KEY,
            Rule.NoRows.KEY,
            Environments.ONLY_IN);
    private static final String OF = "of";
    private static final String AT_LEAST = "at_least";
    private static final String COLUMN = "column";
    static final List<String> COVERAGE_KEYS = List.of(OF, AT_LEAST, COLUMN);
    private static final String INVALID = "invalid-value";
    private static final Pattern PERCENT = Pattern.compile("(\\d{1,3}(?:\\.\\d{1,4})?) ?%");
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}|\\d{1,3}(?:_\\d{3}){1,5}");

    /** A table's rules as they were read. Which inputs it has is known only when all files have been. */
    record Pending(Entry entry, Fields fields, Check check) {}

    private final Scope scope;
    private final Environments environments;
    private final Diagnostics diagnostics;
    private final Usage usage;

    /** The tables that the rules read are added to the usage. */
    RuleReader(Scope scope, Environments environments, Diagnostics diagnostics, Usage usage) {
        this.scope = scope;
        this.environments = environments;
        this.diagnostics = diagnostics;
        this.usage = usage;
    }

    List<Pending> read(List<Entry> tables) {
        List<Pending> checks = new ArrayList<>();
        for (Entry entry : tables) {
            if (KEYS.contains(entry.name()) && !(entry.value() instanceof Yaml.Mapping)) {
                entry.error(
                        "misplaced-key",
                        "a rule stands under the table that it is for",
                        "write TABLE: {%s: ...}".formatted(entry.name()));
                continue;
            }
            Fields fields = Fields.of(entry, KEYS);
            if (environments.leavesOut(fields)) {
                continue;
            }
            if (entry.isEmptyMap()) {
                entry.error(
                        "missing-key", "\"%s\" has no rules".formatted(entry.name()), "add one, such as min_rows: 1");
            }
            List<Rule> rules = rules(fields);
            diagnostics.parse("invalid-name", entry.key(), scope::resolve).ifPresent(table -> {
                usage.addRead(table, entry.key().place());
                checks.add(new Pending(entry, fields, new Check(entry.name(), table, rules)));
            });
        }
        return checks;
    }

    private List<Rule> rules(Fields fields) {
        List<Rule> rules = new ArrayList<>();
        value(fields, Rule.MaxAge.KEY, RuleReader::age).ifPresent(limit -> rules.add(new Rule.MaxAge(limit)));
        value(fields, Rule.MaxDuration.KEY, Durations::parse)
                .ifPresent(limit -> rules.add(new Rule.MaxDuration(limit)));
        value(fields, Rule.MaxSkew.KEY, Durations::parse)
                .ifPresent(limit -> rules.add(new Rule.MaxSkew(limit, new TreeSet<>())));
        value(fields, Rule.MinRows.KEY, RuleReader::count).ifPresent(rows -> rules.add(new Rule.MinRows(rows)));
        for (Entry newest : present(fields, Rule.Newest.KEY)) {
            Optional<Duration> limit = newest.parse(INVALID, Durations::parse);
            column(newest)
                    .flatMap(column -> limit.map(age -> new Rule.Newest(column, age)))
                    .ifPresent(rules::add);
        }
        present(fields, Rule.Coverage.KEY).forEach(column -> coverage(column).ifPresent(rules::add));
        List<Entry> queries = fields.get(Rule.NoRows.KEY).map(Entry::items).orElse(List.of());
        for (int index = 0; index < queries.size(); index++) {
            noRows(queries.get(index), index + 1).ifPresent(rules::add);
        }
        return rules;
    }

    private static List<Entry> present(Fields fields, String key) {
        return fields.entries(key).stream()
                .filter(entry -> entry.value().isNull() || !entry.isNull())
                .toList();
    }

    private static <T> Optional<T> value(Fields fields, String key, Function<String, T> parser) {
        return fields.get(key).flatMap(entry -> entry.parse(INVALID, parser));
    }

    private Optional<Identifier> column(Entry entry) {
        return diagnostics.parse("invalid-name", entry.key(), Identifier::parse);
    }

    private Optional<Rule> coverage(Entry entry) {
        Fields fields = Fields.of(entry, COVERAGE_KEYS);
        if (!fields.has(OF) && fields.isWhole()) {
            entry.error("missing-key", "coverage needs the table to compare with", "write {of: TABLE, at_least: 99%}");
        }
        Optional<QualifiedName> source = value(fields, OF, scope::resolve);
        source.ifPresent(table ->
                usage.addRead(table, fields.get(OF).orElseThrow().value().place()));
        BigDecimal percent = value(fields, AT_LEAST, RuleReader::percent).orElse(BigDecimal.valueOf(100));
        Optional<Identifier> sourceColumn = value(fields, COLUMN, Identifier::parse);
        return column(entry)
                .flatMap(column ->
                        source.map(table -> new Rule.Coverage(column, table, sourceColumn.orElse(column), percent)));
    }

    private Optional<Rule> noRows(Entry entry, int number) {
        SqlChecks sqlChecks = new SqlChecks(diagnostics);
        return entry.sql().filter(sqlChecks::isWhole).filter(sqlChecks::isQuery).map(query -> {
            usage.addSql(query, scope.schema());
            Source source = query.place().source();
            String name = source.equals(entry.key().place().source())
                    ? "query " + number
                    : source.path().getFileName().toString();
            return new Rule.NoRows(name, new UserSql(query.value()), scope.schema());
        });
    }

    private static Duration age(String written) {
        Duration age = Durations.parse(written);
        if (age.compareTo(Measure.HISTORY) > 0) {
            throw new InvalidText(
                    "Snowflake's refresh history reaches back 7 days",
                    "write 7d or less, or use \"newest\" on a column");
        }
        return age;
    }

    private static long count(String written) {
        if (!COUNT.matcher(written.strip()).matches()) {
            throw new InvalidText(
                    "\"%s\" is not a number of rows".formatted(written), "write a whole number, such as 1000 or 1_000");
        }
        return Long.parseLong(written.strip().replace("_", ""));
    }

    /** A bare 0.9 could mean 0.9% or 90%, so the sign is required. */
    private static BigDecimal percent(String written) {
        Matcher percent = PERCENT.matcher(written.strip());
        if (!percent.matches() || new BigDecimal(percent.group(1)).compareTo(BigDecimal.valueOf(100)) > 0) {
            throw new InvalidText(
                    "\"%s\" is not a percentage".formatted(written), "write 0% to 100% with the sign, such as 99.5%");
        }
        return new BigDecimal(percent.group(1));
    }

    /** Completes the rules with what the whole definition says about their tables. */
    static List<Check> complete(List<Pending> checks, Claims claims, Diagnostics diagnostics) {
        Map<QualifiedName, Entry> seen = new HashMap<>();
        List<Check> completed = new ArrayList<>();
        for (Pending pending : checks) {
            Check check = pending.check();
            Entry earlier = seen.putIfAbsent(check.table(), pending.entry());
            if (earlier != null) {
                pending.entry().repeats(earlier);
            }
            List<Rule> rules = check.rules().stream()
                    .map(rule ->
                            rule instanceof Rule.MaxSkew skew ? withInputs(skew, pending, claims, diagnostics) : rule)
                    .toList();
            completed.add(new Check(check.name(), check.table(), rules));
        }
        return completed;
    }

    private static Rule withInputs(Rule.MaxSkew skew, Pending pending, Claims claims, Diagnostics diagnostics) {
        SortedSet<QualifiedName> inputs = claims.dynamicInputs(pending.check().table());
        if (inputs.size() < 2) {
            diagnostics.warning(
                    "idle-rule",
                    pending.fields().get(skew.key()).orElseThrow().key().place(),
                    "there is no skew to measure: \"%s\" is not built from two or more of this definition's dynamic tables"
                            .formatted(pending.check().name()),
                    "remove the rule, or use max_age on the inputs");
        }
        return new Rule.MaxSkew(skew.limit(), inputs);
    }
}
