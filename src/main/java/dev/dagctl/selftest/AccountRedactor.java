package dev.dagctl.selftest;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Removes from a text the names and URLs that would identify the account. */
final class AccountRedactor {
    private static final int MAX_LENGTH = 400;
    private static final List<String> IDENTIFYING_FUNCTIONS =
            List.of("ORGANIZATION_NAME", "ACCOUNT_NAME", "ACCOUNT", "USER", "ROLE");
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)https?://\\S++|(?<![\\w.-])[\\w.-]{1,200}\\.snowflakecomputing\\.\\S++");

    private final Map<String, String> labels = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    AccountRedactor(Transport transport, SelftestLocation scratch) {
        for (String function : IDENTIFYING_FUNCTIONS) {
            try {
                Row row = transport
                        .execute(Sql.of("SELECT CURRENT_%s() AS NAME", Sql.keywords(function)))
                        .rows()
                        .get(0);
                labels.put(row.text("name"), function.replace("_NAME", ""));
            } catch (SqlErrorException unsupported) {
                // A name that the account cannot report will not appear in its messages either.
            }
        }
        labels.put(scratch.warehouse().name(), "WAREHOUSE");
        labels.put(scratch.schema().database().name(), "DATABASE");
        labels.put(scratch.schema().schema().name(), "SCRATCH");
        labels.put(scratch.otherSchema().schema().name(), "OTHER");
        labels.put(scratch.clonedSchema().schema().name(), "CLONE");
        labels.put(scratch.managedSchema().schema().name(), "MANAGED");
        labels.remove("");
    }

    /** Redacts the text, puts it on one line and truncates it. */
    String redact(String text) {
        String names = labels.keySet().stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        String line = Pattern.compile("(?iu)(?<!\\w)(?:" + names + ")(?!\\w)")
                .matcher(ADDRESS.matcher(text).replaceAll("<address>"))
                .replaceAll(name -> "<%s>"
                        .formatted(labels.getOrDefault(name.group(), "NAME").toLowerCase(Locale.ROOT)))
                .replace("\n", "\\n");
        return line.length() > MAX_LENGTH ? line.substring(0, MAX_LENGTH) + "..." : line;
    }
}
