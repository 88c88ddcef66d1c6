package dev.dagctl.importer.script;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.sql.ScriptSplitter;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.DdlHeader;
import dev.dagctl.sql.parse.DdlParser;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Replays each statement of a script: it applies DDL, USE and SET, descends into blocks, and skips the rest. */
final class StatementDispatcher {
    private static final int MAX_NESTING = 20;
    private static final Set<String> BLOCK_WORDS =
            Set.of("BEGIN", "DECLARE", "IF", "CASE", "FOR", "WHILE", "LOOP", "REPEAT");
    private static final Pattern INDIRECT_CHANGE = Pattern.compile(
            "(?i)\\b(?:USE\\s|COMMENT\\s++ON\\s|(?:ALTER|DROP|REPLACE)\\s++(?:TABLE|SCHEMA|DATABASE)\\s|(?:CREATE|TRANSIENT)\\s++TABLE\\s)");
    private static final Pattern TASK_WITHOUT_THE_WORD = Pattern.compile(
            "(?is)CREATE(?: OR \\w++)? \\S++(?: \\. \\S++){0,2} (?:(?:WAREHOUSE|SCHEDULE) =|AFTER ).* AS .*");

    private final ScriptState state;
    private final List<DataKind> kinds;
    private final PlainTableInterpreter tables;
    private final GraphObjectInterpreter graphObjects;
    private boolean inBranch;

    StatementDispatcher(ScriptState state, List<DataKind> kinds) {
        this.kinds = kinds;
        this.state = state;
        this.tables = new PlainTableInterpreter(state);
        this.graphObjects = new GraphObjectInterpreter(state);
    }

    /** Completes the state after the last script. */
    void finish() {
        graphObjects.finish();
    }

    void run(String text, ScriptLocation origin, int depth) {
        if (depth > MAX_NESTING) {
            origin.fail("blocks are nested more than %s deep here".formatted(MAX_NESTING), "");
            return;
        }
        for (LenientScriptSplitter.Statement statement : LenientScriptSplitter.split(text, origin)) {
            TokenCursor cursor = new TokenCursor(statement.text(), state::variable);
            int earlier = origin.findings().size();
            try {
                replayStatement(cursor, statement.text(), statement.location(), depth);
            } catch (InvalidTextException unreadable) {
                statement.location().warn("cannot read this statement: " + unreadable.reason(), "");
            }
            if (origin.findings().subList(earlier, origin.findings().size()).stream()
                    .noneMatch(Finding::isError)) {
                StatementBoundaryCheck.reportAbsorbedStatements(
                        statement.text(), cursor.tokens(), statement.location());
            }
        }
    }

    private void replayStatement(TokenCursor cursor, String text, ScriptLocation location, int depth) {
        Optional<DdlHeader> header =
                cursor.at("UNDROP") || cursor.at("TRUNCATE") ? Optional.empty() : DdlParser.readHeader(cursor);
        if (header.isPresent()) {
            replayDdl(header.get(), cursor, text, location);
        } else if (cursor.accept("USE")) {
            replayUse(cursor, text, location);
        } else if (cursor.at("SET") && cursor.peek(2).is("=")) {
            replaySet(cursor, text, location);
        } else if (cursor.at("EXECUTE IMMEDIATE")
                && cursor.tokens().size() == 3
                && (depth == 0 || cursor.peek(2).type() == Token.Type.STRING)) {
            // A variable's text is executed only at the top level, because it could execute itself.
            cursor.expect("EXECUTE IMMEDIATE");
            ScriptLocation inside = location.at(text, cursor.peek(0).start());
            run(cursor.readScalar(), inside, depth + 1);
        } else if (BLOCK_WORDS.contains(cursor.peek(0).text().toUpperCase(Locale.ROOT))) {
            replayBlock(cursor.tokens(), text, location, depth);
        } else if (cursor.at("SELECT SYSTEM$TASK_DEPENDENTS_ENABLE (")
                && cursor.peek(3).type() == Token.Type.STRING) {
            state.started()
                    .add(ObjectId.task(
                            state.resolve(Identifier.parsePath(cursor.peek(3).value()))));
        } else if (cursor.at("END")) {
            location.fail(
                    "this END closes no block, so the statements before it may be split wrongly", "add its BEGIN");
        } else if (cursor.at("UNDROP")) {
            location.warn("UNDROP is not replayed, so what it restores is not imported", "");
        } else {
            skip(cursor.tokens(), text, location);
        }
    }

    private void replayDdl(DdlHeader header, TokenCursor cursor, String text, ScriptLocation location) {
        if (header.objectType().equals(ObjectType.TASK_GRAPH.keywords())) {
            graphObjects.apply(header, cursor, text, location);
            return;
        }
        if (header.isDynamicTable() && header.modifiers().contains("ICEBERG")) {
            location.warn("dagctl does not manage this kind of object, a DYNAMIC ICEBERG TABLE, so it is skipped", "");
            return;
        }
        Optional<Kind> kind =
                SupportedDdl.kindOf(header).filter(found -> !(found instanceof DataKind data) || kinds.contains(data));
        if (kind.isPresent()) {
            new DdlInterpreter(state, cursor, header, kind.get(), location, text).apply();
            return;
        }
        if (new TableAndSchemaDdlInterpreter(state, location, text).apply(header, cursor)) {
            return;
        }
        if (kinds.stream().anyMatch(TableKind.class::isInstance)
                && tables.apply(new PlainTableInterpreter.Statement(header, text, location, inBranch), cursor)) {
            return;
        }
        String opening = cursor.tokens().stream().limit(200).map(Token::text).collect(Collectors.joining(" "));
        if (TASK_WITHOUT_THE_WORD.matcher(opening).matches()) {
            location.fail("this looks like a task with the word TASK left out", "put it in after CREATE or REPLACE");
            return;
        }
        skip(cursor.tokens(), text, location);
        // Creating a database or a schema also makes it the current one.
        if (header.verb().isCreate() && TableAndSchemaDdlInterpreter.isAboutContainer(header)) {
            enter(cursor.readPath(), header.objectType().equals("SCHEMA"));
        }
    }

    private void replayUse(TokenCursor cursor, String text, ScriptLocation location) {
        if (cursor.accept("ROLE", "WAREHOUSE", "SECONDARY")) {
            location.skip(text);
            return;
        }
        boolean isSchema = cursor.accept("SCHEMA");
        cursor.accept("DATABASE");
        enter(cursor.readPath(), isSchema);
        cursor.expectEnd();
    }

    private void enter(List<Identifier> path, boolean isSchema) {
        if (isSchema || path.size() > 1) {
            state.useSchema(path);
        } else {
            state.useDatabase(path.get(0));
        }
    }

    /** Replays SET. The value is known if it is a concatenation of constants and variables. */
    private void replaySet(TokenCursor cursor, String text, ScriptLocation location) {
        cursor.expect("SET");
        String name = cursor.next().text();
        cursor.expect("=");
        boolean known = cursor.tokens().stream().skip(3).allMatch(token -> token.is("||") || isConstant(token));
        state.set(name, known ? Optional.of(cursor.readScalar()) : Optional.empty());
        if (!known) {
            skip(cursor.tokens(), text, location);
        }
    }

    private static boolean isConstant(Token token) {
        return token.type() == Token.Type.STRING
                || token.type() == Token.Type.NUMBER
                || (token.type() == Token.Type.WORD && token.text().startsWith("$"));
    }

    /** Replays the block's statements as if there were no block, and as if none of them failed. */
    private void replayBlock(List<Token> tokens, String text, ScriptLocation location, int depth) {
        ScriptSplitter.Block block = ScriptSplitter.block(text);
        if (block.members().stream().anyMatch(member -> member.start() == 0)
                || !(SupportedDdl.CHANGE.matcher(text).find()
                        || INDIRECT_CHANGE.matcher(text).find())) {
            skip(tokens, text, location);
            return;
        }

        if (block.branches() && SupportedDdl.CHANGE.matcher(text).find()) {
            location.warn(
                    "conditions and loops are not evaluated: each statement in this block is assumed to run once", "");
        }
        ScriptLocation here = location;
        int counted = 0;
        boolean wasInBranch = inBranch;
        inBranch |= block.branches();
        for (ScriptSplitter.Member member : block.members()) {
            here = here.plusLines(ScriptLocation.countNewlines(text.substring(counted, member.start())));
            counted = member.start();
            String statement = text.substring(member.start(), member.end());
            if (!member.inHandler()) {
                run(statement, here, depth + 1);
            } else if (SupportedDdl.CHANGE.matcher(statement).find()) {
                here.warn("this statement is skipped, since it runs only after an exception", "");
            } else {
                here.skip(statement);
            }
        }
        inBranch = wasInBranch;
    }

    /** Lists a statement as skipped, or reports an error if it may create a supported object with dynamic SQL. */
    private static void skip(List<Token> tokens, String text, ScriptLocation location) {
        boolean mayRunText = tokens.isEmpty()
                || !StatementBoundaryCheck.isAny(
                        tokens.get(0),
                        Set.of("SELECT", "INSERT", "UPDATE", "MERGE", "DELETE", "WITH", "CREATE", "ALTER", "COMMENT"));
        for (Token token : tokens) {

            if (mayRunText
                    && token.type() == Token.Type.STRING
                    && SupportedDdl.CREATION
                            .matcher(token.value().stripLeading())
                            .lookingAt()) {
                location.at(text, token.start())
                        .fail(
                                "cannot read a CREATE that is built when the script runs",
                                "import its object from the account, with --schema");
                return;
            }
        }
        location.skip(text);
    }
}
