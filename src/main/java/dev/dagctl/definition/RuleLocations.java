package dev.dagctl.definition;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.UserSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The places where the data-quality rules of checks and gates are written. */
final class RuleLocations {
    private record Written(TableCheck check, YamlFields fields, SourceRange table, List<LocatedText> queries) {}

    private final List<Written> all = new ArrayList<>();

    void add(TableCheck check, RuleReader.PendingCheck pending) {
        List<LocatedText> queries = pending.fields().get(DataRule.NoRows.KEY).stream()
                .flatMap(entry -> entry.items().stream())
                .flatMap(item -> item.sql().stream())
                .toList();
        all.add(new Written(check, pending.fields(), pending.entry().key().location(), queries));
    }

    /** See {@link SourceLocator#locate(TableCheck, DataRule, Finding.PropertyLocation)}. */
    Optional<SourceRange> find(TableCheck check, DataRule rule, Finding.PropertyLocation place) {
        return all.stream()
                .filter(written -> written.check().equals(check))
                .findFirst()
                .map(written -> rule instanceof DataRule.NoRows noRows
                        ? inQuery(written, noRows, place)
                        : written.fields()
                                .get(rule.key())
                                .map(entry -> nameIn(entry, place.key()))
                                .orElse(written.table()));
    }

    private static SourceRange inQuery(Written written, DataRule.NoRows rule, Finding.PropertyLocation place) {
        return written.queries().stream()
                .filter(text -> new UserSql(text.value()).equals(rule.query()))
                .findFirst()
                .flatMap(text -> DeclaredObject.within(text, rule.query().text(), place.start(), place.end()))
                .orElse(written.table());
    }

    private static SourceRange nameIn(YamlEntry rule, String name) {
        SourceRange value = rule.value().location();
        Matcher found = Pattern.compile("(?i)(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
                .matcher(value.source().text())
                .region(value.start(), value.end());
        return !name.isEmpty() && found.find()
                ? value.source().range(found.start(), found.end())
                : rule.key().location();
    }
}
