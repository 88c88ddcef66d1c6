package dev.dagctl.sql.lineage;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.DdlHeader;
import dev.dagctl.sql.parse.DdlParser;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.StatementOutline;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Extracts the queries and DML from a task's or routine's body, as {@link BodyStatements}. */
final class BodyStatementReader {
    private static final int MAX_NESTING = 8;
    private static final Set<String> QUERY = Set.of("SELECT", "WITH");
    private static final Set<String> DML = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

    private static final Map<String, ObjectReference.Namespace> CREATABLE = Map.of(
            "TABLE", ObjectReference.Namespace.TABLE,
            "VIEW", ObjectReference.Namespace.TABLE,
            "STREAM", ObjectReference.Namespace.TABLE,
            "STAGE", ObjectReference.Namespace.STAGE,
            "FILE FORMAT", ObjectReference.Namespace.FILE_FORMAT,
            "SEQUENCE", ObjectReference.Namespace.SEQUENCE);

    private final SchemaName schema;

    /** Null unless the body is read {@linkplain BodyStatements#inFull in full}. */
    private final @Nullable VariableTypes types;

    private final Map<Identifier, DataType> arguments;
    private final List<BodyStatements.Statement> statements = new ArrayList<>();
    private final Set<QualifiedName> definedTables = new TreeSet<>();
    private final Set<QualifiedName> temporaryTables = new TreeSet<>();
    private final Set<QualifiedName> alteredTables = new TreeSet<>();
    private final Set<Identifier> variables = new TreeSet<>();
    private boolean complete = true;

    /** True after a USE, from which point unqualified names no longer resolve in the body's schema. */
    private boolean schemaChanged;

    BodyStatementReader(SchemaName schema, Map<Identifier, DataType> arguments, @Nullable VariableTypes types) {
        this.types = types;
        this.schema = schema;
        this.arguments = arguments;
    }

    BodyStatements read(String text) {
        new TextReader(text, offset -> offset, 0).readAll();
        return body();
    }

    BodyStatements readExpression(String text) {
        TextReader expression = new TextReader(text, offset -> offset, 0);
        expression.readPart(0, expression.tokens.size());
        return body();
    }

    private BodyStatements body() {
        // If a table is altered later, its columns can no longer be derived from the query that created it.
        List<BodyStatements.Statement> all = statements.stream()
                .map(statement -> new BodyStatements.Statement(
                        statement.verb(),
                        statement.sql(),
                        statement.queries(),
                        statement.creates().filter(table -> !alteredTables.contains(table)),
                        statement.definition(),
                        statement.start(),
                        statement.end()))
                .toList();
        return new BodyStatements(all, definedTables, temporaryTables, alteredTables, variables, complete);
    }

    /** A text to read: the body itself, or the string of an EXECUTE IMMEDIATE inside it. */
    private final class TextReader {
        private final String text;
        private final TokenList tokens;
        private final IntUnaryOperator offsetInBody;
        private final int nesting;

        TextReader(String text, IntUnaryOperator offsetInBody, int nesting) {
            this.text = text;
            this.tokens = new TokenList(text);
            this.offsetInBody = offsetInBody;
            this.nesting = nesting;
        }

        void readAll() {
            for (StatementOutline.Part part : new StatementOutline(tokens).parts()) {
                int from = part.span().from();
                int declared = tokens.skip(from, "LET");
                if ((!part.isStatement() || declared > from)
                        && tokens.get(declared).isName()) {
                    variables.add(tokens.get(declared).identifier());
                    if (types != null) {
                        types.declare(tokens, declared, part.span().to());
                    }
                }
                readPart(from, part.span().to());
            }
        }

        void readPart(int from, int to) {
            // The text after a pipe operator is a separate statement, which would run even under EXPLAIN.
            if (schemaChanged || !tokens.isWellFormed(from, to) || tokens.find(from, to, Set.of("->>", ";")) < to) {
                complete = false;
            } else if (tokens.isAny(from, QUERY)) {
                addQuery(from, to, Optional.empty());
            } else if (tokens.isAny(from, DML)) {
                BodyStatements.Verb verb =
                        tokens.is(from, "INSERT") ? BodyStatements.Verb.INSERT : BodyStatements.Verb.OTHER_DML;
                add(verb, from, to, DmlQueries.of(standalone(from, to, false)), Optional.empty());
            } else if (types != null && tokens.is(from, "COPY", "INTO")) {
                add(BodyStatements.Verb.OTHER_DML, from, to, List.of(), Optional.empty());
            } else if (tokens.is(from, "CREATE") || tokens.is(from, "ALTER")) {
                readDefinition(from, to);
            } else if (tokens.is(from, "EXECUTE", "IMMEDIATE")) {
                readString(from + 2, to);
            } else if (tokens.is(from, "USE")) {
                schemaChanged = !tokens.isAny(from + 1, Set.of("ROLE", "WAREHOUSE", "SECONDARY"));
            } else {
                readEmbedded(from, to);
            }
        }

        private void readDefinition(int from, int to) {
            TokenCursor cursor = new TokenCursor(tokens, from);
            DdlHeader header = DdlParser.readHeader(cursor).orElseThrow();
            int as = tokens.find(from, to, Set.of("AS"));
            boolean isListed = types != null && addCreate(header, from, cursor.position(), to);
            if (!header.isTableOrView()
                    || cursor.position() > as
                    || tokens.find(cursor.position(), as, Set.of("REFRESH")) < as) {
                return;
            }
            ParsedName name = ParsedName.at(tokens, cursor.position());
            Optional<QualifiedName> table = define(name);
            if (tokens.is(name.to(), "RENAME", "TO") || tokens.is(name.to(), "SWAP", "WITH")) {
                define(ParsedName.at(tokens, name.to() + 2)).ifPresent(alteredTables::add);
            }
            if (header.verb() == DdlHeader.Verb.ALTER) {
                table.ifPresent(alteredTables::add);
                return;
            }
            if (header.isTemporary()) {
                table.ifPresent(temporaryTables::add);
            }
            if (as + 1 < to && !isListed) {
                // A column list overrides the query's column names, and IF NOT EXISTS may keep an older table.
                addQuery(as + 1, to, table.filter(unused -> !tokens.is(name.to(), "(") && !header.conditional()));
            }
        }

        /** Adds the statement if it creates something that other statements can use, and returns whether it does. */
        private boolean addCreate(DdlHeader header, int from, int nameIndex, int to) {
            ObjectReference.Namespace namespace = CREATABLE.get(header.objectType());
            List<Identifier> path = ParsedName.at(tokens, nameIndex).path();
            if (namespace == null || !header.verb().isCreate() || path.isEmpty()) {
                return false;
            }
            int as = tokens.find(nameIndex, to, Set.of("AS"));
            List<UserSql> queries = as + 1 < to ? List.of(standalone(as + 1, to, true)) : List.of();
            UserSql sql = queries.isEmpty() || !header.objectType().equals("TABLE")
                    ? standalone(from, to, false)
                    : new UserSql("%s SELECT * FROM (%s) LIMIT 0"
                            .formatted(
                                    standalone(from, as + 1, false).text(),
                                    queries.get(0).text()));
            statements.add(new BodyStatements.Statement(
                    BodyStatements.Verb.CREATE,
                    sql,
                    queries,
                    Optional.empty(),
                    Optional.of(new BodyStatements.CreatedObject(
                            new ObjectReference(namespace, schema.resolve(path)), header)),
                    offsetInBody.applyAsInt(tokens.get(from).start()),
                    offsetInBody.applyAsInt(tokens.get(to - 1).end())));
            return true;
        }

        private Optional<QualifiedName> define(ParsedName name) {
            Optional<QualifiedName> table =
                    Optional.of(name.path()).filter(path -> !path.isEmpty()).map(schema::resolve);
            table.ifPresent(definedTables::add);
            return table;
        }

        private void readString(int index, int to) {
            Token string = tokens.get(index);
            if (string.type() != Token.Type.STRING
                    || nesting == MAX_NESTING
                    || !(index + 1 == to || tokens.is(index + 1, "USING"))) {
                complete = false;
                return;
            }
            int quote = string.text().startsWith("$$") ? 2 : 1;
            new TextReader(
                            string.value(),
                            offset -> offsetInBody.applyAsInt(string.start() + quote + offset),
                            nesting + 1)
                    .readAll();
        }

        /** Reads the parenthesized statements in an expression or a declaration, and the query of a cursor. */
        private void readEmbedded(int from, int to) {
            int index = from;
            while (index < to) {
                boolean statementFollows = tokens.isAny(index + 1, QUERY)
                        || (tokens.isAny(index + 1, DML) && !tokens.is(index + 2, "("))
                        || tokens.is(index + 1, "EXECUTE", "IMMEDIATE");
                if (statementFollows && tokens.is(index, "FOR")) {
                    readPart(index + 1, to);
                    return;
                }
                if (statementFollows && tokens.is(index, "(")) {
                    readPart(index + 1, tokens.after(index) - 1);
                    index = tokens.after(index);
                } else {
                    index++;
                }
            }
        }

        private void addQuery(int from, int to, Optional<QualifiedName> creates) {
            add(BodyStatements.Verb.SELECT, from, to, List.of(standalone(from, to, true)), creates);
        }

        private void add(
                BodyStatements.Verb verb, int from, int to, List<UserSql> queries, Optional<QualifiedName> creates) {
            statements.add(new BodyStatements.Statement(
                    verb,
                    standalone(from, to, verb == BodyStatements.Verb.SELECT),
                    queries,
                    creates,
                    Optional.empty(),
                    offsetInBody.applyAsInt(tokens.get(from).start()),
                    offsetInBody.applyAsInt(tokens.get(to - 1).end())));
        }

        /** Returns the statement with NULL in place of each variable and NEXTVAL and, for a query, without its INTO clause. */
        private UserSql standalone(int from, int to, boolean isQuery) {
            int into = isQuery ? tokens.find(from, to, Set.of("INTO")) : to;
            int afterInto = tokens.find(into, to, Set.of("FROM"));
            StringBuilder sql = new StringBuilder();
            int copied = tokens.get(from).start();
            for (int index = from; index < to; index++) {
                Token token = tokens.get(index);
                sql.append(text, copied, token.start());
                if (index == into) {
                    index = afterInto - 1;
                } else if (isVariable(index)) {
                    // LIMIT and its like take a constant, but not a cast.
                    boolean isTyped = !tokens.isAny(index - 1, Set.of("LIMIT", "OFFSET", "TOP", "FIRST", "NEXT"));
                    sql.append(' ')
                            .append(types != null && isTyped ? types.placeholder(tokens.get(index + 1)) : "NULL");
                    index++;
                } else if (isArgument(index)) {
                    sql.append("NULL::").append(arguments.get(token.identifier()));
                } else {
                    sql.append(token.is("?") ? " NULL " : token.text());
                }
                copied = tokens.get(index).end();
            }
            UserSql statement = new UserSql(sql.toString());
            return IntStream.range(from, to).anyMatch(index -> tokens.get(index).is("NEXTVAL"))
                    ? new SqlRewriter(statement, schema).replaceNextValues().sql()
                    : statement;
        }

        /**
         * Whether a {@code :variable} starts here. A colon directly after a value starts a path, as in {@code
         * payload:id}.
         */
        private boolean isVariable(int index) {
            Token before = tokens.get(index - 1);
            Token colon = tokens.get(index);
            Token name = tokens.get(index + 1);
            boolean followsValue = before.end() == colon.start()
                    && (before.type() != Token.Type.SYMBOL || before.is(")") || before.is("]"));
            return colon.is(":")
                    && !followsValue
                    && name.start() == colon.end()
                    && (name.isName() || name.type() == Token.Type.NUMBER);
        }

        private boolean isArgument(int index) {
            return tokens.get(index).isName()
                    && arguments.containsKey(tokens.get(index).identifier())
                    && !tokens.isAny(index - 1, Set.of(".", ":", "::", "AS"))
                    && !tokens.isAny(index + 1, Set.of(".", "(", "=>"));
        }
    }
}
