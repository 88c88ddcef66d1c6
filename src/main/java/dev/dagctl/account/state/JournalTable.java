package dev.dagctl.account.state;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.StateTableNames;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads and writes a project's journal table in one schema. The rows contain each release's entry, definitions and
 * outcome. The table's comment contains the {@link JournalHead}, and a release counts as begun or ended only once that
 * is written. Methods that write return their statements, for the caller to send while it holds the lock. Each is safe
 * to send twice.
 */
public final class JournalTable {
    /** Snowflake recommends at most 1 MB of text per statement. */
    private static final int MAX_ROW_CHARACTERS = 256 * 1024;

    private static final int MAX_HEAD_CHARACTERS = 900 * 1024;
    private static final Pattern HEAD = Pattern.compile("[^\\[]*\\[(.*)]", Pattern.DOTALL);

    /** What a row contains, as stored in the PART column. */
    private enum Part {
        ENTRY("ENTRY"),
        /** The objects that the release affects, as they were before it. */
        BEFORE("BEFORE"),
        /** The project's whole desired state in this schema after the release. */
        AFTER("AFTER"),
        OUTCOME("OUTCOME");

        private final String stored;

        Part(String stored) {
            this.stored = stored;
        }
    }

    /** What SHOW reports after a head has been written. */
    public enum HeadState {
        CURRENT,
        /** SHOW reports a different head, or none. */
        OUTDATED,
        TRUNCATED
    }

    private final Transport transport;
    private final QualifiedName table;

    public JournalTable(Transport transport, String project, SchemaName schema) {
        this.transport = transport;
        this.table = schema.object(new Identifier(StateTableNames.of("JOURNAL", project)));
    }

    static Optional<WithOriginSchema<JournalHead>> readHead(String project, Row table) {
        if (!table.text("name").equals(StateTableNames.of("JOURNAL", project))) {
            return Optional.empty();
        }
        Matcher comment = HEAD.matcher(table.text("comment"));
        String what = "the comment of the journal " + table.qualifiedName();
        StoredHead stored = StoredJson.read(comment.matches() ? comment.group(1) : "", what, StoredHead.class);
        JournalHead head = stored.toModel();
        SchemaName origin = Objects.requireNonNullElse(
                stored.schema(), table.qualifiedName().schema());
        // These schemas widen the project's scope, so they are held to the limit that table_schema has.
        if (Stream.concat(
                        head.crossSchemaTables().bySchema().keySet().stream(),
                        head.crossSchemaTables().tables().map(id -> id.name().schema()))
                .anyMatch(schema -> !schema.database().equals(origin.database()))) {
            throw new DagctlException(what + " names a schema in another database", "it was edited; restore it");
        }
        // Format 1 does not record its schema, but a head lists only objects in the schema that it was written for.
        return Optional.of(WithOriginSchema.of(head, stored.schema())
                .withDefaultOrigin(
                        head.objects().findFirst().map(id -> id.name().schema())));
    }

    public QualifiedName table() {
        return table;
    }

    public Sql create() {
        return Sql.of(
                "CREATE TABLE IF NOT EXISTS %s (RELEASE_NUMBER NUMBER, PART VARCHAR, CHUNK NUMBER, CONTENT VARCHAR) COMMENT = %s",
                Sql.name(table), comment(JournalHead.EMPTY));
    }

    public Sql setHead(JournalHead head) {
        return Sql.of("ALTER TABLE %s SET COMMENT = %s", Sql.name(table), comment(head));
    }

    public HeadState readBack(JournalHead written, StateListing listing) {
        Optional<String> comment = listing.rows(table.schema()).stream()
                .filter(row -> row.qualifiedName().equals(table))
                .map(row -> row.text("comment"))
                .findAny();
        if (comment.filter(text -> !HEAD.matcher(text).matches()).isPresent()) {
            return HeadState.TRUNCATED;
        }
        return comment.filter(text -> text.endsWith("[" + pack(written) + "]")).isPresent()
                ? HeadState.CURRENT
                : HeadState.OUTDATED;
    }

    /** Returns the statements that add a release's rows. The head must be the journal's current one. */
    public List<Sql> begin(JournalHead head, JournalEntry entry, DesiredState before, DesiredState after) {

        List<Sql> statements = new ArrayList<>();
        // Rows beyond the head were left by a deploy that died before writing the head, or were copied by a clone.
        statements.add(
                Sql.of("DELETE FROM %s WHERE RELEASE_NUMBER > %s", Sql.name(table), Sql.number(head.lastRelease())));
        statements.addAll(insert(entry.number(), Part.ENTRY, StoredJson.write(StoredEntry.of(entry))));
        statements.addAll(insert(entry.number(), Part.BEFORE, StoredJson.pack(StoredDesiredState.of(before))));
        statements.addAll(insert(entry.number(), Part.AFTER, StoredJson.pack(StoredDesiredState.of(after))));
        return statements;
    }

    public List<Sql> end(int number, JournalEntry.Outcome outcome) {
        return insert(number, Part.OUTCOME, StoredJson.write(new StoredOutcome(StoredJson.FORMAT, outcome)));
    }

    /**
     * Returns the entries, oldest first. Each has the outcome that was written for it, even if a later release took it
     * over.
     */
    public List<JournalEntry> entries(JournalHead head) {
        Sql upToHead = Sql.of("RELEASE_NUMBER <= %s", Sql.number(head.lastRelease()));
        SortedMap<Integer, StoredEntry> entries = read(Part.ENTRY, upToHead, StoredEntry.class);
        SortedMap<Integer, JournalEntry.Outcome> outcomes = new TreeMap<>();
        read(Part.OUTCOME, upToHead, StoredOutcome.class)
                .forEach((number, stored) -> outcomes.put(number, stored.outcome()));
        head.open().ifPresent(open -> outcomes.put(open.number(), JournalEntry.Outcome.OPEN));
        List<JournalEntry> list = new ArrayList<>();
        entries.forEach((number, stored) -> list.add(stored.toModel(
                number, table.schema(), outcomes.getOrDefault(number, JournalEntry.Outcome.INTERRUPTED))));
        return list;
    }

    public DesiredState before(int number) {
        return readDesiredState(number, Part.BEFORE);
    }

    public DesiredState after(int number) {
        return readDesiredState(number, Part.AFTER);
    }

    private DesiredState readDesiredState(int number, Part part) {
        StoredDesiredState stored = read(
                        part, Sql.of("RELEASE_NUMBER = %s", Sql.number(number)), StoredDesiredState.class)
                .get(number);
        if (stored == null) {
            throw new DagctlException(
                    "the journal %s is missing the definitions of release %s".formatted(table, number));
        }
        return stored.toModel();
    }

    private <T extends Record> SortedMap<Integer, T> read(Part part, Sql condition, Class<T> type) {
        SortedMap<Integer, SortedMap<Long, String>> chunks = new TreeMap<>();
        Sql query = Sql.of(
                "SELECT RELEASE_NUMBER, CHUNK, CONTENT FROM %s WHERE PART = %s AND %s",
                Sql.name(table), Sql.literal(part.stored), condition);
        for (Row row : transport.execute(query).rows()) {
            chunks.computeIfAbsent((int) row.number("release_number"), number -> new TreeMap<>())
                    .put(row.number("chunk"), row.text("content"));
        }
        SortedMap<Integer, T> documents = new TreeMap<>();
        chunks.forEach((number, pieces) -> documents.put(
                number,
                StoredJson.read(String.join("", pieces.values()), "release %s in %s".formatted(number, table), type)));
        return documents;
    }

    private List<Sql> insert(int number, Part part, String content) {
        List<Sql> statements = new ArrayList<>();
        for (int start = 0; start < content.length(); start += MAX_ROW_CHARACTERS) {
            statements.add(Sql.of(
                    "INSERT INTO %s (RELEASE_NUMBER, PART, CHUNK, CONTENT) VALUES (%s, %s, %s, %s)",
                    Sql.name(table),
                    Sql.number(number),
                    Sql.literal(part.stored),
                    Sql.number(statements.size()),
                    Sql.literal(content.substring(start, Math.min(content.length(), start + MAX_ROW_CHARACTERS)))));
        }
        return statements;
    }

    private Sql comment(JournalHead head) {
        String packed = pack(head);
        if (packed.length() > MAX_HEAD_CHARACTERS) {
            throw new DagctlException(
                    "this release is too large for the journal " + table,
                    "spread the graphs over more schemas or projects");
        }
        String state = head.open()
                .map(open -> "release %s is open".formatted(open.number()))
                .orElse("no release is open");
        return Sql.literal("The journal of dagctl; %s. Do not edit. [%s]".formatted(state, packed));
    }

    private String pack(JournalHead head) {
        return StoredJson.pack(StoredHead.of(table.schema(), head));
    }
}
