package dev.dagctl.sql.lineage;

import static dev.dagctl.sql.parse.TokenList.words;

import dev.dagctl.sql.lineage.QueryReader.Clause;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Finds what each statement of a text writes, and passes its queries to a {@link QueryReader}. */
final class StatementReader {
    /** The limit on statements nested in other statements, in strings or in parentheses. */
    private static final int MAX_NESTING = 8;

    private static final Set<String> TOUCHING_NO_ROWS = words("""
            AWAIT BREAK CANCEL CLOSE COMMENT CONTINUE DESC DESCRIBE EXIT FETCH GRANT ITERATE LIST LS NULL \
            RAISE REVOKE SHOW UNSET""");
    private static final Set<String> VERBS =
            words("ALTER CALL COPY CREATE DELETE DROP EXECUTE INSERT MERGE TRUNCATE UPDATE");
    private static final Set<String> HARMLESS_CALLS =
            words("SYSTEM$SEND_EMAIL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION SYSTEM$SET_RETURN_VALUE SYSTEM$WAIT");
    private static final Set<String> WRITING = words("COPY CREATE DELETE INSERT MERGE UPDATE");
    private static final Set<String> MODIFIERS =
            words("DYNAMIC EXTERNAL GLOBAL HYBRID ICEBERG LOCAL RECURSIVE SECURE TEMP TEMPORARY TRANSIENT VOLATILE");
    private static final Set<String> BEFORE_AN_ALIAS = words("AT BEFORE CHANGES END");
    private static final Set<String> NO_ALIAS =
            words("EXCEPT FETCH LIMIT MATCH_RECOGNIZE OFFSET PIVOT RESAMPLE UNPIVOT WHEN WINDOW");

    private final TokenList tokens;
    private final LineageBuilder builder;
    private final QueryReader queries;

    /** Maps offsets in this text to offsets in the outermost text. */
    private final UnaryOperator<TableReference> locate;

    private int nesting;

    private StatementReader(String text, LineageBuilder builder, UnaryOperator<TableReference> locate, int nesting) {
        this.tokens = new TokenList(text);
        this.builder = builder;
        this.queries = new QueryReader(
                tokens, builder, name -> reference(name, isAliased(name)).ifPresent(builder::read), this::recordCall);
        this.locate = locate;
        this.nesting = nesting;
    }

    static Lineage read(String text, SchemaName schema, boolean listsTemporary) {
        LineageBuilder builder = new LineageBuilder(schema, listsTemporary);
        new StatementReader(text, builder, UnaryOperator.identity(), 0).readAll();
        return builder.build();
    }

    static Lineage readExpression(String text, SchemaName schema) {
        LineageBuilder builder = new LineageBuilder(schema, false);
        StatementReader reader = new StatementReader(text, builder, UnaryOperator.identity(), 0);
        if (reader.tokens.isWellFormed(0, reader.tokens.size())) {
            reader.scanLoadingReferences(0, reader.tokens.size());
            reader.queries.scan(0, reader.tokens.size(), Clause.OTHER);
        } else {
            builder.markIncomplete();
        }
        return builder.build();
    }

    private void readAll() {
        for (StatementOutline.Part part : new StatementOutline(tokens).parts()) {
            int from = part.span().from();
            int to = part.span().to();
            if (!tokens.isWellFormed(from, to)) {
                builder.markIncomplete();
                continue;
            }
            scanLoadingReferences(from, to);
            if (part.isStatement()) {
                readPipeChain(from, to);
            } else {
                builder.beginStatement(false);
                readScriptingExpression(from, to);
            }
        }
    }

    private void scanLoadingReferences(int from, int to) {
        new LoadingReferences(tokens, this::recordCall).scan(from, to);
    }

    /** Reads one statement, or several joined by the pipe operator. */
    private void readPipeChain(int from, int to) {
        int start = from;
        while (start < to) {
            int end = tokens.find(start, to, Set.of("->>"));
            readStatement(start, end);
            start = end + 1;
        }
    }

    private void readStatement(int from, int to) {
        String verb = tokens.is(from + 1, ":=") ? "LET" : tokens.keyword(from);
        builder.beginStatement(WRITING.contains(verb));
        switch (verb) {
            case "BEGIN", "START" -> builder.setInTransaction(true);
            case "COMMIT", "ROLLBACK" -> builder.setInTransaction(false);
            case "SELECT", "WITH", "VALUES", "(" -> queries.scan(from, to, Clause.OTHER);
            case "LET", "SET", "RETURN", "ASYNC", "OPEN" -> readScriptingExpression(from + 1, to);
            case "INSERT" -> readInsert(tokens.skip(from + 1, "OVERWRITE"), to);
            case "UPDATE" -> queries.scan(readTarget(from + 1), to, Clause.SELECT);
            case "DELETE" -> readUsing(readTargetAfter(from + 1, "FROM"), to);
            case "MERGE" -> readUsing(readTargetAfter(from + 1, "INTO"), to);
            case "COPY" -> readCopy(from + 1, to);
            case "CREATE", "ALTER", "DROP", "UNDROP", "TRUNCATE" -> readDdl(from, to);
            case "USE" -> readUse(from + 1, to);
            case "EXECUTE" -> readExecute(from + 1, to);
            case "CALL" -> readCall(ObjectReference.Namespace.PROCEDURE, from + 1, to);
            default -> {
                if (!TOUCHING_NO_ROWS.contains(verb)) {
                    builder.markIncomplete();
                }
            }
        }
    }

    /** In Scripting an expression can be a whole statement in parentheses, as in {@code result := (CALL p())}. */
    private void readScriptingExpression(int from, int to) {
        int last = from;
        while (tokens.after(last) < to) {
            last = tokens.after(last);
        }
        if (!tokens.is(last, "(") || !tokens.isAny(last + 1, VERBS)) {
            queries.scan(from, to, Clause.OTHER);
        } else if (nesting == MAX_NESTING) {
            builder.markIncomplete();
        } else {
            nesting++;
            readPipeChain(last + 1, to - 1);
            nesting--;
        }
    }

    private void readInsert(int from, int to) {
        Set<String> landmarks = Set.of("INTO", "SELECT", "WITH");
        int index = from;
        int next = tokens.find(index, to, landmarks);
        if (!tokens.is(next, "INTO")) {
            builder.markIncomplete();
        }
        // INSERT ALL and INSERT FIRST have many targets, with conditions between them.
        while (next < to && tokens.is(next, "INTO")) {
            queries.scan(index, next, Clause.OTHER);
            index = recordWrite(next + 1);
            next = tokens.find(index, to, landmarks);
        }
        queries.scan(index, to, Clause.OTHER);
    }

    private void readUsing(int from, int to) {
        int using = tokens.find(from, to, Set.of("USING", "WHERE"));
        queries.scan(using + 1, to, tokens.is(using, "USING") ? Clause.FROM : Clause.OTHER);
    }

    private void readCopy(int into, int to) {
        if (!tokens.is(into, "INTO") || QueryReader.isFile(tokens.get(into + 1))) {
            // Another statement may read the unloaded files, and that dependency would not show as a table.
            builder.markIncomplete();
        } else {
            recordWrite(into + 1);
        }
        int source = tokens.find(into, to, Set.of("FROM"));
        if (source < to && tokens.is(into, "INTO")) {
            queries.readSource(source + 1, to);
        }
    }

    private void readDdl(int from, int to) {
        TokenCursor cursor = new TokenCursor(tokens, from);
        DdlHeader header = DdlParser.readHeader(cursor).orElseThrow();
        if (tokens.is(from, "ALTER", "SESSION")) {
            if (tokens.find(from, to, Set.of("SEARCH_PATH")) < to) {
                builder.markIncomplete();
            }
        } else if (!header.isTableOrView() || !header.hasOnlyModifiers(MODIFIERS)) {
            builder.markIncomplete();
        } else if (header.verb().isCreate()) {
            readCreate(header, ParsedName.at(tokens, cursor.position()), to);
        } else if (header.verb() == DdlHeader.Verb.ALTER) {
            readAlter(header, ParsedName.at(tokens, cursor.position()), to);
        } else {
            recordWrite(cursor.position());
        }
    }

    private void readCreate(DdlHeader header, ParsedName name, int to) {
        Optional<QualifiedName> created = builder.resolve(name);
        int source = tokens.find(name.to(), to, Set.of("AS", "LIKE", "CLONE", "TEMPLATE"));
        if (tokens.find(name.to(), source, Set.of("FROM")) < source) {
            // The table is filled from a backup, an archive or a backfill.
            builder.markIncomplete();
        }
        if (tokens.is(source, "LIKE") || tokens.is(source, "CLONE")) {
            reference(ParsedName.at(tokens, source + 1), false).ifPresent(builder::read);
        } else if (header.objectType().equals("TABLE") && !header.isDynamicTable()) {
            queries.scan(source + 1, to, Clause.OTHER);
        } else {
            // Unqualified names in a view or dynamic table resolve in its own schema.
            SchemaName session = builder.schema();
            builder.use(created.map(QualifiedName::schema).orElse(null));
            if (created.isPresent() && header.modifiers().contains("RECURSIVE")) {
                queries.scanRecursive(source + 1, to, created.get().name());
            } else {
                queries.scan(source + 1, to, Clause.OTHER);
            }
            builder.use(session);
        }
        if (header.isTemporary()) {
            created.ifPresent(builder::addTemporary);
        }
        recordWrite(name.from());
    }

    private void readAlter(DdlHeader header, ParsedName name, int to) {
        boolean renames = tokens.is(name.to(), "RENAME", "TO");
        if (renames || tokens.is(name.to(), "SWAP", "WITH")) {
            recordMove(name, ParsedName.at(tokens, name.to() + 2), renames);
        } else if (header.isDynamicTable() && tokens.find(name.to(), to, Set.of("REFRESH")) == to) {
            builder.markIncomplete();
        } else {
            int index = recordWrite(name.from());
            while (tokens.is(index, ",")) {
                index = recordWrite(index + 1);
            }
        }
    }

    /** Records a rename or a swap. Rows move from one name to the other, so the source name also counts as read. */
    private void recordMove(ParsedName one, ParsedName other, boolean oneWay) {
        reference(one, false).ifPresent(builder::read);
        if (!oneWay) {
            reference(other, false).ifPresent(builder::read);
        } else if (builder.resolve(one).filter(builder::isTemporary).isPresent()) {
            builder.resolve(other).ifPresent(builder::addTemporary);
        }
        recordWrite(one.from());
        recordWrite(other.from());
    }

    private void readUse(int from, int to) {
        if (tokens.isAny(from, Set.of("ROLE", "WAREHOUSE", "SECONDARY"))) {
            return;
        }
        boolean isSchema = tokens.is(from, "SCHEMA");
        ParsedName name = ParsedName.at(tokens, isSchema ? from + 1 : tokens.skip(from, "DATABASE"));
        List<Identifier> path = name.to() == to ? name.path() : List.of();
        SchemaName current = builder.schema();
        if (path.size() == 2) {
            builder.use(new SchemaName(path.get(0), path.get(1)));
        } else if (path.size() == 1 && !isSchema) {
            builder.use(new SchemaName(path.get(0), ParsedName.PUBLIC));
        } else {
            builder.use(path.size() == 1 && current != null ? new SchemaName(current.database(), path.get(0)) : null);
        }
    }

    private void readCall(ObjectReference.Namespace namespace, int from, int to) {
        ParsedName name = ParsedName.at(tokens, from);
        if (!tokens.isAny(from, HARMLESS_CALLS)) {
            recordCall(namespace, name, true);
        }
        queries.scan(name.to(), to, Clause.OTHER);
    }

    private void recordCall(ObjectReference.Namespace namespace, ParsedName name, boolean certain) {
        if (certain || !name.path().isEmpty()) {
            reference(name, false)
                    .ifPresent(at -> builder.call(new Lineage.Call(
                            new ObjectReference(namespace, at.name()), at.start(), at.end(), certain)));
        }
    }

    private void readExecute(int from, int to) {
        if (tokens.is(from, "CODE", "BUNDLE")) {
            readCall(ObjectReference.Namespace.BUNDLE, from + 2, to);
            return;
        }
        Token string = tokens.get(from + 1);
        boolean isConstant = tokens.is(from, "IMMEDIATE")
                && string.type() == Token.Type.STRING
                && (from + 2 == to || tokens.is(from + 2, "USING"));
        if (!isConstant || nesting == MAX_NESTING) {
            builder.markIncomplete();
            return;
        }
        String text = string.value();
        int quote = string.text().startsWith("$$") ? 2 : 1;
        int shift = string.start() + quote;
        // Escapes shift the offsets after them, so in that case a reference points at the whole string.
        UnaryOperator<TableReference> outward = text.length() == string.text().length() - 2 * quote
                ? inner -> new TableReference(inner.name(), inner.start() + shift, inner.end() + shift, inner.aliased())
                : inner -> new TableReference(inner.name(), string.start(), string.end(), inner.aliased());
        new StatementReader(text, builder, inner -> locate.apply(outward.apply(inner)), nesting + 1).readAll();
    }

    private int readTargetAfter(int index, String keyword) {
        if (tokens.is(index, keyword)) {
            return readTarget(index + 1);
        }
        builder.markIncomplete();
        return index;
    }

    /** Records the target of an UPDATE, DELETE or MERGE, which may have an alias. */
    private int readTarget(int index) {
        ParsedName name = ParsedName.at(tokens, index);
        reference(name, isAliased(name)).ifPresent(builder::write);
        return name.to();
    }

    private int recordWrite(int index) {
        ParsedName name = ParsedName.at(tokens, index);
        reference(name, false).ifPresent(builder::write);
        return name.to();
    }

    private Optional<TableReference> reference(ParsedName name, boolean aliased) {
        int start = tokens.get(name.from()).start();
        int end = tokens.get(name.to() - 1).end();
        return builder.resolve(name).map(table -> locate.apply(new TableReference(table, start, end, aliased)));
    }

    private boolean isAliased(ParsedName name) {
        int index = name.to();
        while (tokens.isAny(index, BEFORE_AN_ALIAS) && tokens.is(index + 1, "(")) {
            index = tokens.after(index + 1);
        }
        return tokens.is(index, "AS")
                || (tokens.get(index).isName()
                        && !tokens.isAny(index, ParsedName.RESERVED)
                        && !tokens.isAny(index, NO_ALIAS));
    }
}
