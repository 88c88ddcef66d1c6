package dev.dagctl.sql.lineage;

import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an INSERT, UPDATE, DELETE or MERGE needs of the table that it writes. A placeholder cannot be written to, so these
 * needs are put as queries.
 *
 * @param columns the columns that it assigns by name
 * @param queries queries that compile only if the table has every column that the statement names
 * @param positionalRows for each insert that has no column list, a query with one column for each value
 */
public record DmlTarget(List<Identifier> columns, List<UserSql> queries, List<UserSql> positionalRows) {
    /** Reads any statement without failing. What it does not understand adds no needs. */
    public static DmlTarget of(UserSql statement) {
        Reader reader = new Reader(statement.text());
        reader.read();
        return new DmlTarget(List.copyOf(reader.columns), List.copyOf(reader.queries), List.copyOf(reader.rows));
    }

    private static final class Reader {
        private final TokenList tokens;
        private final List<Identifier> columns = new ArrayList<>();
        private final List<UserSql> queries = new ArrayList<>();
        private final List<UserSql> rows = new ArrayList<>();

        Reader(String text) {
            this.tokens = new TokenList(text);
        }

        void read() {
            if (tokens.is(0, "INSERT")) {
                readInsert();
            } else if (tokens.is(0, "MERGE", "INTO")) {
                readMerge();
            } else if (tokens.is(0, "UPDATE")) {
                readUpdate();
            } else if (tokens.is(0, "DELETE", "FROM")) {
                int using = find(2, "USING", "WHERE");
                select(List.of(), tokens.text(2, using), using, "USING");
            }
        }

        private void readInsert() {
            int first = tokens.skip(1, "OVERWRITE");
            for (int into = find(first, "INTO"); into < tokens.size(); into = find(into + 1, "INTO")) {
                int end = ParsedName.at(tokens, into + 1).to();
                if (tokens.is(end, "(") && !tokens.isAny(end + 1, Set.of("SELECT", "WITH", "("))) {
                    assign(tokens.text(into + 1, end), items(end));
                } else if (into == first && tokens.is(end, "VALUES")) {
                    addValues(end + 1);
                } else if (into == first) {
                    rows.add(new UserSql(tokens.text(end, tokens.size())));
                }
            }
        }

        private void readMerge() {
            int end = ParsedName.at(tokens, 2).to();
            for (int then = find(end, "THEN"); then < tokens.size(); then = find(then + 1, "THEN")) {
                if (tokens.is(then + 1, "INSERT", "(")) {
                    assign(tokens.text(2, end), items(then + 2));
                } else if (tokens.is(then + 1, "INSERT", "VALUES")) {
                    addValues(then + 3);
                } else if (tokens.is(then + 1, "UPDATE", "SET")) {
                    int next = then + 3;
                    while (next < tokens.size()
                            && !tokens.is(next, "WHEN", "MATCHED")
                            && !tokens.is(next, "WHEN", "NOT", "MATCHED")) {
                        next = tokens.after(next);
                    }
                    readAssignments(tokens.text(2, end), then + 3, next);
                }
            }
        }

        private void readUpdate() {
            int set = find(1, "SET");
            int rest = find(set, "FROM", "WHERE");
            while (tokens.is(rest - 1, "DISTINCT", "FROM")) {
                rest = find(rest + 1, "FROM", "WHERE");
            }
            List<String> values =
                    readAssignments(tokens.text(1, ParsedName.at(tokens, 1).to()), set + 1, rest);
            select(values, tokens.text(1, set), rest, "FROM");
        }

        /** Returns the expressions that are assigned. */
        private List<String> readAssignments(String table, int from, int to) {
            List<String> names = new ArrayList<>();
            List<String> values = new ArrayList<>();
            int equals = tokens.find(from, to, Set.of("="));
            while (equals < to) {
                int comma = tokens.find(equals, to, Set.of(","));
                names.add(tokens.get(equals - 1).text());
                if (!tokens.is(equals + 1, "DEFAULT")) {
                    values.add(tokens.text(equals + 1, comma));
                }
                equals = tokens.find(comma, to, Set.of("="));
            }
            assign(table, names);
            return values;
        }

        private void assign(String table, List<String> written) {
            List<Token> names = written.stream()
                    .map(Lexer::tokens)
                    .filter(path -> !path.isEmpty())
                    .map(path -> path.get(path.size() - 1))
                    .filter(Token::isName)
                    .toList();
            names.forEach(name -> columns.add(name.identifier()));
            select(names.stream().map(Token::text).toList(), table, tokens.size(), "FROM");
        }

        /** The rest of the statement is an optional list of more tables, and an optional WHERE. */
        private void select(List<String> expressions, String table, int rest, String beforeTables) {
            String more = tokens.is(rest, beforeTables)
                    ? ", " + tokens.text(rest + 1, tokens.size())
                    : " " + tokens.text(rest, tokens.size());
            queries.add(new UserSql("SELECT %s FROM %s%s"
                    .formatted(expressions.isEmpty() ? "1" : String.join(", ", expressions), table, more)));
        }

        private void addValues(int open) {
            int count = items(open).size();
            if (count > 0) {
                rows.add(new UserSql(IntStream.range(0, count)
                        .mapToObj(index -> "0 AS V" + index)
                        .collect(Collectors.joining(", ", "SELECT ", ""))));
            }
        }

        private List<String> items(int open) {
            return tokens.isGroup(open)
                    ? CommaSplitter.split(tokens.text(open + 1, tokens.after(open) - 1))
                    : List.of();
        }

        private int find(int from, String... words) {
            return tokens.find(from, tokens.size(), Set.of(words));
        }
    }
}
