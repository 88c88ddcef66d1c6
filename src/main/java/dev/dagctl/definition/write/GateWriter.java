package dev.dagctl.definition.write;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.GateTask;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Converts a gate's body back to the YAML of its rules, if all of them are about rows and columns. The result is used
 * only if it generates the same body again, so a gate that was edited, or that has other rules, stays SQL.
 */
final class GateWriter {
    private static final Pattern MESSAGE = Pattern.compile("(?s); (.*?) breaks (\\w+) (.*): no count");

    private GateWriter() {}

    static Optional<Map<String, Object>> write(ObjectSpec task) {
        if (!GateTask.isGate(task)) {
            return Optional.empty();
        }
        Map<String, TableCheck> checks = new LinkedHashMap<>();
        List<Token> statement = new ArrayList<>();
        for (Token token : Lexer.tokens(task.text(TaskKind.BODY).orElseThrow())) {
            if (token.is(";")) {
                readStep(statement, task.name().schema())
                        .ifPresent(step -> checks.merge(step.name(), step, GateWriter::combine));
                statement.clear();
            } else {
                statement.add(token);
            }
        }
        if (!GateTask.body(List.copyOf(checks.values()))
                .equals(task.properties().get(TaskKind.BODY))) {
            return Optional.empty();
        }
        Map<String, Object> written = new LinkedHashMap<>();
        checks.forEach((name, check) -> written.put(name, rules(check.rules())));
        return Optional.of(written);
    }

    private static TableCheck combine(TableCheck first, TableCheck second) {
        return new TableCheck(
                first.name(),
                first.table(),
                Stream.concat(first.rules().stream(), second.rules().stream()).toList());
    }

    /** Reads one statement: its message names the rule, and its innermost query the table and the columns. */
    private static Optional<TableCheck> readStep(List<Token> tokens, SchemaName schema) {
        Optional<Matcher> message = strings(tokens).stream()
                .findFirst()
                .map(text -> MESSAGE.matcher(new Token(Token.Type.STRING, "'" + text + "'", 0).value()))
                .filter(Matcher::matches);
        List<Token> source = afterLast(tokens, "FROM");
        List<Identifier> path = names(source.subList(0, Math.min(5, source.size())));
        if (message.isEmpty() || path.size() != 3) {
            return Optional.empty();
        }
        QualifiedName table = schema.resolve(path);
        return rule(message.get().group(2), message.get().group(3), source)
                .flatMap(rule -> writtenName(message.get().group(1), table, schema)
                        .map(name -> new TableCheck(name, table, List.of(rule))));
    }

    private static Optional<DataRule> rule(String key, String label, List<Token> source) {
        Optional<Identifier> column = names(afterLast(source, "WHERE")).stream().findFirst();
        return switch (key) {
            case DataRule.MinRows.KEY ->
                Optional.of(label)
                        .filter(rows -> rows.matches("\\d{1,18}"))
                        .map(rows -> new DataRule.MinRows(Long.parseLong(rows)));
            case DataRule.Unique.KEY ->
                Optional.of(new DataRule.Unique(names(afterLast(source, "BY").stream()
                        .takeWhile(token -> !token.is("HAVING"))
                        .toList())));
            case DataRule.NotNull.KEY -> column.map(DataRule.NotNull::new);
            case DataRule.AcceptedValues.KEY -> column.map(name -> new DataRule.AcceptedValues(name, strings(source)));
            default -> Optional.empty();
        };
    }

    /** Finds how the table was written. A message has the name without its double quotes. */
    private static Optional<String> writtenName(String inMessage, QualifiedName table, SchemaName schema) {
        List<Identifier> path =
                List.of(table.schema().database(), table.schema().schema(), table.name());
        List<String> parts = new ArrayList<>(List.of(inMessage.split("\\.", -1)));
        if (parts.size() > path.size()) {
            return Optional.empty();
        }
        for (int index = 0; index < parts.size(); index++) {
            String name = path.get(path.size() - parts.size() + index).toString();
            if (name.startsWith("\"")) {
                parts.set(index, name);
            }
        }
        try {
            return Optional.of(String.join(".", parts))
                    .filter(name -> schema.resolve(Identifier.parsePath(name)).equals(table));
        } catch (InvalidTextException notAName) {
            return Optional.empty();
        }
    }

    private static Map<String, Object> rules(List<DataRule> rules) {
        Map<String, Object> written = new LinkedHashMap<>();
        List<String> notNull = new ArrayList<>();
        Map<String, Object> accepted = new LinkedHashMap<>();
        for (DataRule rule : rules) {
            if (rule instanceof DataRule.MinRows least) {
                written.put(rule.key(), least.rows());
            } else if (rule instanceof DataRule.Unique unique) {
                written.put(
                        rule.key(),
                        unique.columns().stream().map(Identifier::asWritten).toList());
            } else if (rule instanceof DataRule.NotNull required) {
                notNull.add(required.column().asWritten());
                written.put(rule.key(), notNull);
            } else if (rule instanceof DataRule.AcceptedValues values) {
                accepted.put(values.column().asWritten(), values.values());
                written.put(rule.key(), accepted);
            }
        }
        return written;
    }

    private static List<Token> afterLast(List<Token> tokens, String keyword) {
        for (int index = tokens.size() - 1; index >= 0; index--) {
            if (tokens.get(index).is(keyword)) {
                return tokens.subList(index + 1, tokens.size());
            }
        }
        return List.of();
    }

    private static List<Identifier> names(List<Token> tokens) {
        return tokens.stream().filter(Token::isName).map(Token::identifier).toList();
    }

    private static List<String> strings(List<Token> tokens) {
        return tokens.stream()
                .filter(token -> token.type() == Token.Type.STRING)
                .map(Token::value)
                .toList();
    }
}
