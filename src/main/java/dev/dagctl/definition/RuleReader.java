package dev.dagctl.definition;

import dev.dagctl.checks.RuleMeasurement;
import dev.dagctl.common.Durations;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceFile;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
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

/** Reads the freshness and data-quality rules under {@code checks} or {@code gate}, a map from tables to rules. */
public final class RuleReader {
    public static final List<String> KEYS = List.of(
            DataRule.MaxAge.KEY,
            DataRule.MaxDuration.KEY,
            DataRule.MaxSkew.KEY,
            DataRule.MinRows.KEY,
            DataRule.Newest.KEY,
            DataRule.Coverage.KEY,
            DataRule.Unique.KEY,
            DataRule.NotNull.KEY,
            DataRule.AcceptedValues.KEY,
            DataRule.NoRows.KEY,
            LoopExpander.FOR_EACH,
            EnvironmentReader.ONLY_IN);
    private static final String OF = "of";
    private static final String AT_LEAST = "at_least";
    private static final String COLUMN = "column";
    public static final List<String> COVERAGE_KEYS = List.of(OF, AT_LEAST, COLUMN);
    private static final String INVALID = "invalid-value";
    private static final Pattern PERCENT = Pattern.compile("(\\d{1,3}(?:\\.\\d{1,4})?) ?%");
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}|\\d{1,3}(?:_\\d{3}){1,5}");

    /** The rules of one table, still incomplete: its inputs are known only after all files have been read. */
    record PendingCheck(YamlEntry entry, YamlFields fields, TableCheck check) {}

    private final InheritedSettings inherited;
    private final EnvironmentReader environments;
    private final FindingCollector diagnostics;
    private final TableUsage usage;

    /**
     * @param usage receives the tables that the rules read
     */
    RuleReader(
            InheritedSettings inherited,
            EnvironmentReader environments,
            FindingCollector diagnostics,
            TableUsage usage) {
        this.inherited = inherited;
        this.environments = environments;
        this.diagnostics = diagnostics;
        this.usage = usage;
    }

    List<PendingCheck> read(List<YamlEntry> tables) {
        List<PendingCheck> checks = new ArrayList<>();
        for (YamlEntry entry : tables) {
            if (KEYS.contains(entry.name()) && !(entry.value() instanceof YamlNode.Mapping)) {
                entry.error(
                        "misplaced-key",
                        "a rule must be nested under its table",
                        "write TABLE: {%s: ...}".formatted(entry.name()));
                continue;
            }
            YamlFields fields = YamlFields.of(entry, KEYS);
            if (environments.excludes(fields)) {
                continue;
            }
            if (entry.isEmptyMap()) {
                entry.error(
                        "missing-key", "\"%s\" has no rules".formatted(entry.name()), "add one, such as min_rows: 1");
            }
            List<DataRule> rules = rules(fields);
            diagnostics.parse("invalid-name", entry.key(), inherited::resolve).ifPresent(table -> {
                usage.addRead(table, entry.key().location());
                checks.add(new PendingCheck(entry, fields, new TableCheck(entry.name(), table, rules)));
            });
        }
        return checks;
    }

    private List<DataRule> rules(YamlFields fields) {
        List<DataRule> rules = new ArrayList<>();
        value(fields, DataRule.MaxAge.KEY, RuleReader::age).ifPresent(limit -> rules.add(new DataRule.MaxAge(limit)));
        value(fields, DataRule.MaxDuration.KEY, Durations::parse)
                .ifPresent(limit -> rules.add(new DataRule.MaxDuration(limit)));
        value(fields, DataRule.MaxSkew.KEY, Durations::parse)
                .ifPresent(limit -> rules.add(new DataRule.MaxSkew(limit, new TreeSet<>())));
        value(fields, DataRule.MinRows.KEY, RuleReader::count).ifPresent(rows -> rules.add(new DataRule.MinRows(rows)));
        for (YamlEntry newest : present(fields, DataRule.Newest.KEY)) {
            Optional<Duration> limit = newest.parse(INVALID, Durations::parse);
            column(newest)
                    .flatMap(column -> limit.map(age -> new DataRule.Newest(column, age)))
                    .ifPresent(rules::add);
        }
        present(fields, DataRule.Coverage.KEY)
                .forEach(column -> coverage(column).ifPresent(rules::add));
        fields.get(DataRule.Unique.KEY)
                .map(RuleReader::columns)
                .filter(columns -> !columns.isEmpty())
                .ifPresent(columns -> rules.add(new DataRule.Unique(columns)));
        fields.get(DataRule.NotNull.KEY)
                .ifPresent(entry -> columns(entry).forEach(column -> rules.add(new DataRule.NotNull(column))));
        fields.get(DataRule.AcceptedValues.KEY)
                .filter(YamlEntry::isEmptyMap)
                .ifPresent(entry ->
                        entry.error("empty-list", "this rule names no column", "write {COLUMN: [VALUE, ...]}"));
        present(fields, DataRule.AcceptedValues.KEY)
                .forEach(entry -> acceptedValues(entry).ifPresent(rules::add));
        List<YamlEntry> queries =
                fields.get(DataRule.NoRows.KEY).map(YamlEntry::items).orElse(List.of());
        for (int index = 0; index < queries.size(); index++) {
            noRows(queries.get(index), index + 1).ifPresent(rules::add);
        }
        return rules;
    }

    private static List<YamlEntry> present(YamlFields fields, String key) {
        return fields.entries(key).stream()
                .filter(entry -> entry.value().isNull() || !entry.isNull())
                .toList();
    }

    private static <T> Optional<T> value(YamlFields fields, String key, Function<String, T> parser) {
        return fields.get(key).flatMap(entry -> entry.parse(INVALID, parser));
    }

    private Optional<Identifier> column(YamlEntry entry) {
        return diagnostics.parse("invalid-name", entry.key(), Identifier::parse);
    }

    private static List<Identifier> columns(YamlEntry entry) {
        if (entry.items().isEmpty()) {
            entry.error("empty-list", "this rule names no column", "write %s: [COLUMN, ...]".formatted(entry.name()));
        }
        return entry.items().stream()
                .flatMap(item -> item.parse("invalid-name", Identifier::parse).stream())
                .distinct()
                .toList();
    }

    private Optional<DataRule> acceptedValues(YamlEntry entry) {
        if (entry.value() instanceof YamlNode.Sequence list
                && list.items().stream().anyMatch(YamlNode::isNull)) {
            entry.error(
                    INVALID,
                    "YAML reads an item of this list as no value",
                    "remove it, since NULL is always accepted; for the text, put it in quotes");
        } else if (entry.items().isEmpty()) {
            entry.error("empty-list", "this rule accepts no value", "list the values: [open, paid]");
        }
        List<String> values =
                entry.list().stream().map(LocatedText::value).distinct().toList();
        return column(entry).map(column -> new DataRule.AcceptedValues(column, values));
    }

    private Optional<DataRule> coverage(YamlEntry entry) {
        YamlFields fields = YamlFields.of(entry, COVERAGE_KEYS);
        if (!fields.has(OF) && fields.allKeysKnown()) {
            entry.error("missing-key", "coverage needs the table to compare with", "write {of: TABLE, at_least: 99%}");
        }
        Optional<QualifiedName> source = value(fields, OF, inherited::resolve);
        source.ifPresent(table ->
                usage.addRead(table, fields.get(OF).orElseThrow().value().location()));
        BigDecimal percent = value(fields, AT_LEAST, RuleReader::percent).orElse(BigDecimal.valueOf(100));
        Optional<Identifier> sourceColumn = value(fields, COLUMN, Identifier::parse);
        return column(entry)
                .flatMap(column -> source.map(
                        table -> new DataRule.Coverage(column, table, sourceColumn.orElse(column), percent)));
    }

    private Optional<DataRule> noRows(YamlEntry entry, int number) {
        SqlTextCheck sqlChecks = new SqlTextCheck(diagnostics);
        return entry.sql()
                .filter(sqlChecks::isComplete)
                .filter(sqlChecks::isQuery)
                .map(query -> {
                    usage.addSql(query, inherited.schema());
                    SourceFile source = query.location().source();
                    String name =
                            source.path().equals(entry.key().location().source().path())
                                    ? "query " + number
                                    : source.path().getFileName().toString();
                    return new DataRule.NoRows(name, new UserSql(query.value()), inherited.schema());
                });
    }

    private static Duration age(String written) {
        Duration age = Durations.parse(written);
        if (age.compareTo(RuleMeasurement.HISTORY) > 0) {
            throw new InvalidTextException(
                    "Snowflake's refresh history reaches back 7 days",
                    "write 7d or less, or use \"newest\" on a column");
        }
        return age;
    }

    private static long count(String written) {
        if (!COUNT.matcher(written.strip()).matches()) {
            throw new InvalidTextException(
                    "\"%s\" is not a number of rows".formatted(written), "write a whole number, such as 1000 or 1_000");
        }
        return Long.parseLong(written.strip().replace("_", ""));
    }

    /** A bare 0.9 could mean 0.9% or 90%, so the sign is required. */
    private static BigDecimal percent(String written) {
        Matcher percent = PERCENT.matcher(written.strip());
        if (!percent.matches() || new BigDecimal(percent.group(1)).compareTo(BigDecimal.valueOf(100)) > 0) {
            throw new InvalidTextException(
                    "\"%s\" is not a percentage".formatted(written), "write 0% to 100% with the sign, such as 99.5%");
        }
        return new BigDecimal(percent.group(1));
    }

    /** Fills in the inputs of each {@code max_skew} rule, and reports tables that are listed twice. */
    static List<TableCheck> complete(
            List<PendingCheck> checks, DeclarationRegistry registry, FindingCollector diagnostics) {
        Map<QualifiedName, YamlEntry> seen = new HashMap<>();
        List<TableCheck> completed = new ArrayList<>();
        for (PendingCheck pending : checks) {
            TableCheck check = pending.check();
            YamlEntry earlier = seen.putIfAbsent(check.table(), pending.entry());
            if (earlier != null) {
                pending.entry().reportDuplicateOf(earlier);
            }
            List<DataRule> rules = check.rules().stream()
                    .map(rule -> rule instanceof DataRule.MaxSkew skew
                            ? withInputs(skew, pending, registry, diagnostics)
                            : rule)
                    .toList();
            TableCheck whole = new TableCheck(check.name(), check.table(), rules);
            registry.ruleLocations().add(whole, pending);
            completed.add(whole);
        }
        return completed;
    }

    private static DataRule withInputs(
            DataRule.MaxSkew skew, PendingCheck pending, DeclarationRegistry registry, FindingCollector diagnostics) {
        SortedSet<QualifiedName> inputs = registry.dynamicInputs(pending.check().table());
        if (inputs.size() < 2) {
            diagnostics.warning(
                    "idle-rule",
                    pending.fields().get(skew.key()).orElseThrow().key().location(),
                    "there is no skew to measure: \"%s\" is not built from two or more of this definition's dynamic tables"
                            .formatted(pending.check().name()),
                    "remove the rule, or use max_age on the inputs");
        }
        return new DataRule.MaxSkew(skew.limit(), inputs);
    }
}
