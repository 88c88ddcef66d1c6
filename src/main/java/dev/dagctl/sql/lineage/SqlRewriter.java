package dev.dagctl.sql.lineage;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Replaces names and calls in a user's SQL, and leaves the rest of the text as it is.
 *
 * @param schema the schema in which unqualified names resolve
 */
public record SqlRewriter(UserSql sql, SchemaName schema) {
    /** The functions that only a running task may call, with their types. */
    private static final Map<String, String> TASK_FUNCTIONS = Map.of(
            "SYSTEM$GET_TASK_GRAPH_CONFIG", "VARCHAR",
            "SYSTEM$GET_PREDECESSOR_RETURN_VALUE", "VARCHAR",
            "SYSTEM$SET_RETURN_VALUE", "VARCHAR",
            "SYSTEM$TASK_RUNTIME_INFO", "VARCHAR",
            "SYSTEM$CURRENT_USER_TASK_NAME", "VARCHAR",
            "SYSTEM$TASK_COMPLETION_STATE", "VARCHAR",
            "SYSTEM$PREDECESSORS_STATE", "BOOLEAN");

    private record Edit(int start, int end, Sql replacement) {}

    /** Replaces each table that the SQL reads, for example with its qualified name. */
    public SqlRewriter replaceReads(Function<TableReference, Sql> replacement) {
        return apply(lineage().reads().stream()
                .map(table -> new Edit(table.start(), table.end(), replacement.apply(table))));
    }

    /** Fully qualifies the name of each table that the SQL writes. */
    public SqlRewriter qualifyWrites() {
        return apply(
                lineage().writes().stream().map(table -> new Edit(table.start(), table.end(), Sql.name(table.name()))));
    }

    /** Fully qualifies the name of each called function that the filter accepts. */
    public SqlRewriter qualifyFunctions(Predicate<ObjectReference> filter) {
        return apply(lineage().calls().stream()
                .filter(call -> call.target().namespace().equals(ObjectReference.Namespace.FUNCTION)
                        && filter.test(call.target()))
                .map(call -> new Edit(
                        call.start(), call.end(), Sql.name(call.target().name()))));
    }

    /** Fully qualifies the name of each stage, file format and sequence. */
    public SqlRewriter qualifyLoadingObjects() {
        TokenList tokens = new TokenList(sql.text());
        return apply(lineage().calls().stream().flatMap(call -> {
            Token written = tokens.get(tokens.indexAt(call.start()));
            Sql name = Sql.name(call.target().name());
            ObjectReference.Namespace namespace = call.target().namespace();
            Optional<Sql> qualified = namespace.equals(ObjectReference.Namespace.STAGE)
                    ? StagePath.parse(written.value())
                            .map(location -> "@" + name + location.path())
                            .map(location -> written.type() == Token.Type.STRING
                                    ? Sql.literal(location)
                                    : Sql.fromUser(new UserSql(location)))
                    : namespace.equals(ObjectReference.Namespace.FILE_FORMAT)
                            ? Optional.of(Sql.literal(name.toString()))
                            : Optional.of(name).filter(unused -> namespace.equals(ObjectReference.Namespace.SEQUENCE));
            return qualified.map(text -> new Edit(call.start(), call.end(), text)).stream();
        }));
    }

    /** Replaces each {@code sequence.NEXTVAL} with a typed NULL, so that the SQL compiles before the sequence exists. */
    SqlRewriter replaceNextValues() {
        TokenList tokens = new TokenList(sql.text());
        return apply(lineage().calls().stream()
                .filter(call -> call.target().namespace().equals(ObjectReference.Namespace.SEQUENCE)
                        && tokens.is(tokens.indexAt(call.end()), "."))
                .map(call -> new Edit(
                        call.start(), tokens.get(tokens.indexAt(call.end()) + 1).end(), Sql.of("NULL::NUMBER(19,0)"))));
    }

    /** Replaces each call of one of these functions with a NULL of its return type. The arguments are still compiled. */
    public SqlRewriter replaceCallsWithNulls(Map<ObjectReference, DataType> returnTypes) {
        TokenList tokens = new TokenList(sql.text());
        return apply(lineage().calls().stream()
                .flatMap(call -> Stream.ofNullable(returnTypes.get(call.target()))
                        .flatMap(type -> {
                            int open = tokens.indexAt(call.end());
                            Token close = tokens.get(tokens.after(open) - 1);
                            Sql hash = Sql.of(tokens.is(open + 1, ")") ? "IFF(HASH(0" : "IFF(HASH(0,");
                            return Stream.of(
                                    new Edit(call.start(), tokens.get(open).end(), hash),
                                    new Edit(
                                            close.start(),
                                            close.end(),
                                            Sql.of(") = 0, %1$s, %1$s)", type.typedNull())));
                        })));
    }

    /** Replaces each {@code t CHANGES(...)} with a subquery that has the same columns and needs no point in time. */
    public SqlRewriter replaceChangesClauses() {
        TokenList tokens = new TokenList(sql.text());
        return apply(lineage().reads().stream().flatMap(table -> {
            int clause = tokens.indexAt(table.end());
            Sql query = Sql.of("(%s)", Sql.selectWithChangeColumns(table.name()));
            return tokens.is(clause, "CHANGES", "(")
                    ? Stream.of(new Edit(
                            table.start(),
                            tokens.get(tokens.after(clause + 1) - 1).end(),
                            table.withAlias(query)))
                    : Stream.empty();
        }));
    }

    /**
     * Replaces each {@code SYSTEM$GET_TASK_GRAPH_CONFIG} of a constant path with its value, and each call of {@code
     * SYSTEM$SET_RETURN_VALUE} with a query. Both work only inside a task.
     *
     * @param config returns the value at a path, which is empty for the whole config
     */
    public SqlRewriter replaceTaskCalls(Function<String, Sql> config) {
        TokenList tokens = new TokenList(sql.text());
        return apply(IntStream.range(0, tokens.size()).boxed().flatMap(index -> {
            int start = tokens.get(index).start();
            if (tokens.isAny(index, Set.of("CALL", "SELECT")) && tokens.is(index + 1, "SYSTEM$SET_RETURN_VALUE", "(")) {
                return Stream.of(new Edit(start, tokens.get(index + 1).end(), Sql.of("SELECT ")));
            }
            boolean hasPath = tokens.get(index + 2).type() == Token.Type.STRING;
            int close = index + (hasPath ? 3 : 2);
            return tokens.is(index, "SYSTEM$GET_TASK_GRAPH_CONFIG", "(") && tokens.is(close, ")")
                    ? Stream.of(new Edit(
                            start,
                            tokens.get(close).end(),
                            config.apply(hasPath ? tokens.get(index + 2).value() : "")))
                    : Stream.empty();
        }));
    }

    /** Replaces each call that needs a running task with a NULL of its type, so that the SQL compiles outside one. */
    public SqlRewriter replaceTaskCallsWithNulls() {
        TokenList tokens = new TokenList(sql.text());
        return apply(IntStream.range(0, tokens.size())
                .filter(index -> tokens.isGroup(index + 1))
                .boxed()
                .flatMap(index -> Stream.ofNullable(TASK_FUNCTIONS.get(tokens.keyword(index)))
                        .map(type -> new Edit(
                                tokens.get(index).start(),
                                tokens.get(tokens.after(index + 1) - 1).end(),
                                DataType.parse(type).typedNull()))));
    }

    /** Replaces the name of each of these objects, wherever the lineage has it and wherever it qualifies a column. */
    SqlRewriter replaceNames(Lineage lineage, Map<ObjectReference, QualifiedName> copies) {
        Stream<Edit> tables = Stream.concat(lineage.reads().stream(), lineage.writes().stream())
                .flatMap(table -> Stream.ofNullable(copies.get(ObjectReference.table(table.name())))
                        .map(copy -> new Edit(table.start(), table.end(), Sql.name(copy))));
        // The only call that names a table is SYSTEM$STREAM_HAS_DATA, and a stream's copy may be a plain table.
        Stream<Edit> calls = lineage.calls().stream()
                .flatMap(call -> Stream.ofNullable(copies.get(call.target()))
                        .map(copy -> call.target().namespace().equals(ObjectReference.Namespace.TABLE)
                                ? Sql.of("(SELECT COUNT(*) > 0 FROM %s)", Sql.name(copy))
                                : Sql.name(copy))
                        .map(copy -> new Edit(call.start(), call.end(), copy)));
        TokenList tokens = new TokenList(sql.text());
        Stream<Edit> columns = IntStream.range(0, tokens.size())
                .boxed()
                .flatMap(index -> replaceQualifier(tokens, index, copies).stream());
        // Of two edits that start together, the first is applied.
        return apply(Stream.concat(Stream.concat(tables, calls), columns));
    }

    /** Replaces the table in {@code schema.table.column} or {@code database.schema.table.column}. */
    private Optional<Edit> replaceQualifier(TokenList tokens, int from, Map<ObjectReference, QualifiedName> copies) {
        if (tokens.followsSeparator(from)) {
            return Optional.empty();
        }
        List<Identifier> path = new ArrayList<>();
        int index = from;
        while (tokens.get(index).isName() && tokens.is(index + 1, ".")) {
            path.add(tokens.get(index).identifier());
            index += 2;
            if (tokens.is(index, ".")) {
                path.add(ParsedName.PUBLIC);
                index++;
            }
        }
        int end = tokens.get(index - 2).end();
        return path.size() == 2 || path.size() == 3
                ? Optional.ofNullable(copies.get(ObjectReference.table(schema.resolve(path))))
                        .map(copy -> new Edit(tokens.get(from).start(), end, Sql.name(copy)))
                : Optional.empty();
    }

    /** Replaces CURRENT_TIMESTAMP and the other {@link ContextFunctions} with constants. */
    SqlRewriter replaceContextFunctions(Instant now) {
        TokenList tokens = new TokenList(sql.text());
        return apply(IntStream.range(0, tokens.size()).boxed().flatMap(index -> {
            int last = tokens.is(index + 1, "(") ? tokens.after(index + 1) - 1 : index;
            return ContextFunctions.valueAt(tokens, index, schema, now).stream()
                    .map(value ->
                            new Edit(tokens.get(index).start(), tokens.get(last).end(), value));
        }));
    }

    /** Makes each {@code CREATE TABLE ... CLONE} transient, because a transient table has no permanent clone. */
    SqlRewriter makeClonesTransient() {
        TokenList tokens = new TokenList(sql.text());
        return apply(IntStream.range(0, tokens.size())
                .filter(index -> tokens.is(index, "CREATE"))
                .map(index -> tokens.skip(index + 1, "OR", "REPLACE"))
                .filter(index -> tokens.is(index, "TABLE"))
                .filter(index -> tokens.is(
                        ParsedName.at(tokens, tokens.skip(index + 1, "IF", "NOT", "EXISTS"))
                                .to(),
                        "CLONE"))
                .mapToObj(tokens::get)
                .map(table -> new Edit(table.start(), table.end(), Sql.of("TRANSIENT TABLE"))));
    }

    private Lineage lineage() {
        return Lineage.of(sql.text(), schema);
    }

    private SqlRewriter apply(Stream<Edit> edits) {
        String text = sql.text();
        StringBuilder edited = new StringBuilder();
        int copied = 0;
        for (Edit edit : edits.sorted(Comparator.comparingInt(Edit::start)).toList()) {
            if (edit.start() >= copied) {
                edited.append(text, copied, edit.start())
                        .append(separatorAt(edit.start() - 1))
                        .append(edit.replacement())
                        .append(separatorAt(edit.end()));
                copied = edit.end();
            }
        }
        return new SqlRewriter(
                new UserSql(edited.append(text, copied, text.length()).toString()), schema);
    }

    /** A quoted name needs no space next to it, as in {@code FROM"t"x}, but its replacement may need one. */
    private String separatorAt(int offset) {
        String text = sql.text();
        return offset < 0 || offset == text.length() || " \n(),.".indexOf(text.charAt(offset)) >= 0 ? "" : " ";
    }
}
