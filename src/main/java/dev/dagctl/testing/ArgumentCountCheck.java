package dev.dagctl.testing;

import dev.dagctl.common.Messages;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.property.SignatureFormat;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.parse.ParsedName;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Finds the calls of the project's own routines that have a number of arguments that no overload takes. */
final class ArgumentCountCheck {
    /** After these words, a name may not mean the project's routine. */
    private static final Set<String> CHANGE_NAMES = Set.of("USE", "PROCEDURE", "FUNCTION");

    private ArgumentCountCheck() {}

    static List<SqlMistake> procedures(CompileUnit unit, ObjectIndex index) {
        TokenList tokens = new TokenList(unit.sql());
        return find(unit, tokens, index, ObjectReference.Namespace.PROCEDURE, start -> tokens.is(start - 1, "CALL"));
    }

    /** Only for SQL that the emulator has refused, because a built-in function may have the same name. */
    static List<SqlMistake> functions(CompileUnit unit, ObjectIndex index) {
        TokenList tokens = new TokenList(unit.sql());
        return find(
                unit,
                tokens,
                index,
                ObjectReference.Namespace.FUNCTION,
                start -> !tokens.isAny(start - 1, Set.of(".", "INTO", "WITH", "AS")));
    }

    private static List<SqlMistake> find(
            CompileUnit unit,
            TokenList tokens,
            ObjectIndex index,
            ObjectReference.Namespace namespace,
            IntPredicate mayStartCall) {
        if (IntStream.range(0, tokens.size()).anyMatch(word -> tokens.isAny(word, CHANGE_NAMES))) {
            return List.of();
        }
        List<SqlMistake> mistakes = new ArrayList<>();
        for (int start : IntStream.range(0, tokens.size()).filter(mayStartCall).toArray()) {
            ParsedName name = ParsedName.at(tokens, start);
            if (name.path().isEmpty() || !tokens.is(name.to(), "(") || !tokens.isGroup(name.to())) {
                continue;
            }
            List<ObjectSpec> overloads =
                    index.named(new ObjectReference(namespace, unit.schema().resolve(name.path())));
            int count = countArguments(tokens, name.to());
            if (!overloads.isEmpty() && overloads.stream().noneMatch(routine -> takes(routine, count))) {
                mistakes.add(new SqlMistake(
                        wrongCount(overloads, count),
                        unit.range().start() + tokens.get(start).start(),
                        unit.range().start() + tokens.get(name.to() - 1).end()));
            }
        }
        return mistakes;
    }

    private static int countArguments(TokenList tokens, int open) {
        int close = tokens.after(open) - 1;
        int count = 0;
        for (int index = open + 1; index < close; index = tokens.find(index, close, Set.of(",")) + 1) {
            count++;
        }
        return count;
    }

    private static boolean takes(ObjectSpec routine, int count) {
        List<SignatureFormat.Slot> slots = SqlBodies.argumentSlots(routine);
        return count <= slots.size()
                && count >= slots.stream().filter(slot -> !slot.hasRest()).count();
    }

    private static Finding wrongCount(List<ObjectSpec> overloads, int count) {
        return Finding.error(
                        "%s does not take %s".formatted(overloads.get(0).name(), Messages.count(count, "argument")),
                        "the project declares "
                                + Messages.list(overloads.stream()
                                        .map(routine -> routine.id().toString())
                                        .toList()))
                .withCode("sql-compile");
    }
}
