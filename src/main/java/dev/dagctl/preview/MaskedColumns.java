package dev.dagctl.preview;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.AttachmentReader;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.preview.graph.BuildStep;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds the columns whose values a preview cannot vouch for: those with a masking policy, and those computed from one. Two
 * masked values look alike whatever they hide. It follows names, and so errs on the side of too many.
 */
final class MaskedColumns {
    private static final Set<String> CLAUSES = Set.of(
            "SELECT", "SET", "VALUES", "FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "UNION", "ON", "MATCHED",
            ";");
    private static final Set<String> COMPUTING = Set.of("SELECT", "SET", "VALUES");
    private static final int MAX_DEPTH = 100;

    private final Transport transport;
    private final AccountObjects account;
    private final OnceMap<QualifiedName, Set<Identifier>> policies = new OnceMap<>();
    private final Map<ObjectReference, Set<Identifier>> derived = new ConcurrentHashMap<>();

    MaskedColumns(Transport transport, AccountObjects account) {
        this.transport = transport;
        this.account = account;
    }

    Set<Identifier> of(ObjectReference table) {
        Set<Identifier> columns = new TreeSet<>(policies.get(table.name(), () -> readPolicies(table.name())));
        columns.addAll(derived.getOrDefault(table, Set.of()));
        return columns;
    }

    private Set<Identifier> readPolicies(QualifiedName name) {
        Set<Identifier> columns = new TreeSet<>();
        account.table(name)
                .map(ObservedObject::id)
                .filter(id -> Kinds.of(id).governance().takesPolicies())
                .ifPresent(id -> {
                    AttachmentReader reader = new AttachmentReader(transport, id);
                    for (Supplier<List<AttachmentReader.Attachment>> read :
                            List.<Supplier<List<AttachmentReader.Attachment>>>of(
                                    reader::maskingPolicies, reader::tagBasedPolicies)) {
                        try {
                            read.get().forEach(policy -> policy.column().ifPresent(columns::add));
                        } catch (SqlErrorException unlisted) {
                            // The edition or the role may not allow one of the two ways, and the other still counts.
                        }
                    }
                });
        return columns;
    }

    /**
     * Records which columns of a step's output come from masked ones.
     *
     * @param columnsOf gives the columns of a table that the step has written
     */
    void follow(BuildStep step, Function<ObjectReference, List<Identifier>> columnsOf) {
        Trace trace = new Trace();
        step.reads().forEach(table -> trace.names.addAll(of(table)));
        if (trace.names.isEmpty()) {
            return;
        }
        for (int known = 0; known < trace.names.size(); ) {
            known = trace.names.size();
            for (RedirectableSql text : step.lineage().texts()) {
                trace.scan(text.tokens(), 0, text.tokens().size(), 0);
            }
        }
        for (ObjectReference table : step.isView() ? Set.of(step.key()) : step.writes()) {
            List<Identifier> columns = columnsOf.apply(table);
            IntStream.range(0, columns.size())
                    .filter(index -> trace.names.contains(columns.get(index)) || trace.positions.contains(index))
                    .forEach(index -> derived.computeIfAbsent(table, unused -> new ConcurrentSkipListSet<>())
                            .add(columns.get(index)));
        }
    }

    /** The names and output positions that masked values reach in some SQL. */
    private static final class Trace {
        final Set<Identifier> names = new HashSet<>();
        final Set<Integer> positions = new HashSet<>();

        /** Reads the comma-separated items of each clause, at one level of brackets. */
        void scan(TokenList tokens, int from, int to, int depth) {
            String clause = tokens.is(from - 2, "VALUES") ? "VALUES" : "";
            List<Identifier> targets = clause.isEmpty() ? List.of() : columnList(tokens, from - 2);
            int start = from;
            int position = 0;
            for (int index = from; index <= to; index = tokens.after(index)) {
                if (index == to || tokens.is(index, ",") || tokens.isAny(index, CLAUSES)) {
                    if (COMPUTING.contains(clause) && isMasked(tokens, start, index)) {
                        Token name = tokens.get(
                                clause.equals("SET") ? tokens.find(start, index, Set.of("=")) - 1 : index - 1);
                        if (name.isName()) {
                            names.add(name.identifier());
                        }
                        if (position < targets.size()) {
                            names.add(targets.get(position));
                        } else if (clause.equals("VALUES") || (depth == 0 && clause.equals("SELECT"))) {
                            positions.add(position);
                        }
                    }
                    position++;
                    start = index + 1;
                    if (tokens.isAny(index, CLAUSES)) {
                        clause = tokens.keyword(index);
                        position = 0;
                        targets = clause.equals("SELECT") ? columnList(tokens, index) : List.of();
                    }
                } else if (tokens.isGroup(index) && depth < MAX_DEPTH) {
                    scan(tokens, index + 1, tokens.after(index) - 1, depth + 1);
                }
            }
        }

        private boolean isMasked(TokenList tokens, int from, int to) {
            return IntStream.range(from, to)
                    .mapToObj(tokens::get)
                    .anyMatch(token -> token.isName() && names.contains(token.identifier()));
        }

        /** Returns the names in the parentheses that end just before this index, as an INSERT has them. */
        private static List<Identifier> columnList(TokenList tokens, int next) {
            Deque<Identifier> columns = new ArrayDeque<>();
            int index = next - 1;
            while (tokens.isAny(index, Set.of(")", ","))
                    && tokens.get(index - 1).isName()) {
                columns.push(tokens.get(index - 1).identifier());
                index -= 2;
            }
            return tokens.is(index, "(") ? List.copyOf(columns) : List.of();
        }
    }
}
