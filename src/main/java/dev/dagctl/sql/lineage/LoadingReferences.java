package dev.dagctl.sql.lineage;

import dev.dagctl.sql.lineage.ObjectReference.Namespace;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the stages, file formats, sequences and pipes that a statement or an expression names. */
final class LoadingReferences {
    /** The words after which a string can be a location. Elsewhere, {@code '@name'} is only text. */
    private static final Set<String> BEFORE_A_LOCATION = Set.of("INTO", "LIST", "LS", "REMOVE", "RM", "GET");

    /** The functions whose first argument is a stage. */
    private static final Set<String> FILE_FUNCTIONS = Set.of(
            "DIRECTORY",
            "BUILD_SCOPED_FILE_URL",
            "BUILD_STAGE_FILE_URL",
            "GET_ABSOLUTE_PATH",
            "GET_PRESIGNED_URL",
            "GET_RELATIVE_PATH",
            "GET_STAGE_LOCATION",
            "TO_FILE",
            "TRY_TO_FILE");

    private static final List<Namespace> ALTERABLE =
            List.of(Namespace.STAGE, Namespace.FILE_FORMAT, Namespace.SEQUENCE, Namespace.PIPE);

    private final TokenList tokens;
    private final QueryReader.Calls calls;

    LoadingReferences(TokenList tokens, QueryReader.Calls calls) {
        this.tokens = tokens;
        this.calls = calls;
    }

    void scan(int from, int to) {
        boolean copies = false;
        for (int index = from; index < to; index++) {
            copies |= tokens.is(index, "COPY", "INTO") || tokens.is(index, "COPY", "FILES");
            Token token = tokens.get(index);
            if (token.type() == Token.Type.STAGE
                    || (token.type() == Token.Type.STRING && takesLocation(index, copies))) {
                addStage(index);
            } else if (tokens.is(index, "FILE_FORMAT", "=>") || (copies && tokens.is(index, "FILE_FORMAT", "="))) {
                addFileFormat(index + 2);
            } else if (tokens.is(index, "GETNEXTVAL", "(")) {
                add(Namespace.SEQUENCE, nameOrString(index + 2));
            } else if (tokens.is(index - 1, ".")
                    && (token.is("NEXTVAL") || token.text().equals("\"NEXTVAL\""))) {
                addSequence(index, from, to);
            } else if (tokens.is(index, "ALTER")) {
                addAltered(index + 1);
            }
        }
    }

    private boolean takesLocation(int index, boolean copies) {
        return tokens.isAny(index - 1, BEFORE_A_LOCATION)
                || (copies && tokens.is(index - 1, "FROM"))
                || tokens.is(index - 2, "LOCATION", "=>")
                || (tokens.is(index - 1, "(") && tokens.isAny(index - 2, FILE_FUNCTIONS));
    }

    /** Records the stage of the location at this index, if it has a named one. */
    void addStage(int index) {
        StagePath.parse(tokens.get(index).value())
                .ifPresent(location -> add(Namespace.STAGE, new ParsedName(location.stage(), index, index + 1)));
    }

    /** Reads a format's name, or options in parentheses that may include one. */
    private void addFileFormat(int index) {
        int end = tokens.after(index);
        int option = tokens.find(index + 1, end, Set.of("FORMAT_NAME"));
        if (!tokens.is(index, "(")) {
            add(Namespace.FILE_FORMAT, nameOrString(index));
        } else if (option < end) {
            add(Namespace.FILE_FORMAT, nameOrString(option + 2));
        }
    }

    private ParsedName nameOrString(int index) {
        if (tokens.get(index).type() != Token.Type.STRING) {
            return ParsedName.at(tokens, index);
        }
        TokenList inside = new TokenList(tokens.get(index).value());
        ParsedName name = ParsedName.at(inside, 0);
        return new ParsedName(name.to() == inside.size() ? name.path() : List.of(), index, index + 1);
    }

    /** Records the name before a NEXTVAL. The reference covers the name, and not the NEXTVAL. */
    private void addSequence(int nextval, int from, int to) {
        List<Identifier> path = new ArrayList<>();
        int first = nextval;
        while (tokens.is(first - 1, ".") && path.size() <= 3) {
            boolean omitted = tokens.is(first - 2, ".");
            if (!omitted && !tokens.get(first - 2).isName()) {
                return;
            }
            path.add(0, omitted ? ParsedName.PUBLIC : tokens.get(first - 2).identifier());
            first -= omitted ? 1 : 2;
        }
        // After a colon, it is a path into a VARIANT.
        if (path.size() <= 3 && !tokens.followsSeparator(first) && !isAliasOfGetNextval(path, from, to)) {
            add(Namespace.SEQUENCE, new ParsedName(path, first, nextval - 1));
        }
    }

    private boolean isAliasOfGetNextval(List<Identifier> path, int from, int to) {
        return IntStream.range(from, to)
                .filter(index -> tokens.is(index, "TABLE", "(", "GETNEXTVAL"))
                .mapToObj(index -> tokens.get(tokens.skip(tokens.after(index + 1), "AS")))
                .anyMatch(alias -> alias.isName() && path.equals(List.of(alias.identifier())));
    }

    private void addAltered(int type) {
        for (Namespace namespace : ALTERABLE) {
            int name = tokens.skip(type, namespace.name().split(" ", -1));
            if (name > type) {
                add(namespace, ParsedName.at(tokens, tokens.skip(name, "IF", "EXISTS")));
            }
        }
    }

    private void add(Namespace namespace, ParsedName name) {
        calls.add(namespace, name, false);
    }
}
