package dev.dagctl.preview.scratch;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.compare.ErrorRedaction;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.ViewKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.preview.graph.VersionGraph;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ContextFunctions;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Copies of production's rows as they were at one moment. Each is made once, for both sides, and is never written to. */
public final class FrozenInputs {
    private final ScratchSpace space;
    private final AccountObjects account;
    private final VersionGraph base;
    private final Instant moment;
    private final Consumer<String> notes;
    private final OnceMap<QualifiedName, QualifiedName> tables = new OnceMap<>();
    private final OnceMap<List<Object>, PendingRows> streams = new OnceMap<>();
    private final Set<QualifiedName> streamNames = ConcurrentHashMap.newKeySet();
    private final AtomicInteger scratchStreams = new AtomicInteger();

    /** A table with the unconsumed rows of a stream. */
    record PendingRows(QualifiedName table, boolean isEmpty) {}

    public FrozenInputs(
            ScratchSpace space, AccountObjects account, VersionGraph base, Instant moment, Consumer<String> notes) {
        this.space = space;
        this.account = account;
        this.base = base;
        this.moment = moment;
        this.notes = notes;
    }

    public Instant moment() {
        return moment;
    }

    /** Returns the copy of a table, which has the simple name that the account has for it. */
    QualifiedName table(QualifiedName name) {
        QualifiedName original = account.nameOf(name);
        return tables.get(original, () -> {
            if (!account.exists(original)) {
                throw CopyFailedException.missing(ObjectReference.table(name));
            }
            QualifiedName copy = space.place(ScratchSpace.Area.INPUT, original);
            boolean isView = account.table(original)
                    .filter(found -> Kinds.of(found.id()) instanceof ViewKind)
                    .isPresent();
            Sql clone = cloneOf(original, copy);
            if (!isView && succeeds(Sql.of("%s AT (TIMESTAMP => %s)", clone, ContextFunctions.timestamp(moment)))) {
                return copy;
            }
            if (!isView && succeeds(clone)) {
                notes.accept("%s has no Time Travel, so it was cloned later than the other inputs".formatted(original));
                return copy;
            }
            // Copying a view would consume any stream behind it. Snowflake lets no dynamic table read such a view.
            if (!account.storesRows(original) && !base.isReadByDeployedTable(original)) {
                throw new CopyFailedException(
                        ObjectReference.table(name),
                        CopyFailedException.Blame.PREVIEW,
                        "this role cannot see what %s reads, and a copy of it could consume a stream"
                                .formatted(original));
            }
            copyRows(original, original, copy);
            notes.accept(
                    isView
                            ? "the view %s was copied, because this role cannot see all that it reads; a change to its sources does not show"
                                    .formatted(original)
                            : "%s cannot be cloned, so its rows were copied".formatted(original));
            return copy;
        });
    }

    static Sql cloneOf(QualifiedName original, QualifiedName copy) {
        return Sql.of("CREATE TRANSIENT TABLE %s CLONE %s", Sql.name(copy), Sql.name(original));
    }

    private boolean succeeds(Sql statement) {
        try {
            space.execute(statement);
            return true;
        } catch (SqlErrorException error) {
            return false;
        }
    }

    private void copyRows(QualifiedName original, QualifiedName source, QualifiedName copy) {
        try {
            space.execute(Sql.of("CREATE TRANSIENT TABLE %s AS SELECT * FROM %s", Sql.name(copy), Sql.name(source)));
        } catch (SqlErrorException error) {
            throw cannotCopy(original, error);
        }
    }

    /**
     * Copies a stream's unconsumed rows, or returns empty if this version of the stream would start afresh. Copying consumes
     * a stream, so the rows are taken from a scratch stream at the same offset.
     */
    Optional<PendingRows> pendingRows(ObjectSpec stream, QualifiedName source) {
        Optional<ObjectSpec> deployed = account.table(stream.name())
                .map(ObservedObject::spec)
                .filter(found -> found.id().type().equals(StreamKind.TYPE));
        if (deployed.isEmpty() || !SqlBodies.lineage(deployed.get()).readNames().contains(account.nameOf(source))) {
            return Optional.empty();
        }
        QualifiedName original = deployed.get().name();
        Sql mode = mode(stream);
        return Optional.of(streams.get(List.of(original, mode), () -> {
            int number = scratchStreams.incrementAndGet();
            QualifiedName named = space.place(ScratchSpace.Area.INPUT, original);
            QualifiedName scratch = named.schema().object(new Identifier("DAGCTL_STREAM_" + number));
            // If the sides differ in the stream's mode, each has a copy of its own.
            QualifiedName copy = streamNames.add(original)
                    ? named
                    : named.schema().object(new Identifier("DAGCTL_CHANGES_" + number));
            try {
                createAtOffset(scratch, deployed.get(), account.nameOf(source), mode);
                copyRows(original, scratch, copy);
                space.execute(Sql.of("DROP STREAM %s", Sql.name(scratch)));
                return new PendingRows(
                        copy,
                        space.execute(Sql.of("SELECT COUNT(*) AS N FROM %s", Sql.name(copy)))
                                        .rows()
                                        .get(0)
                                        .number("n")
                                == 0);
            } catch (SqlErrorException error) {
                throw cannotCopy(original, error);
            }
        }));
    }

    /**
     * Snowflake documents no AT for a stream on a dynamic table. A clone has the same offset too, but only the stream's
     * owner may make one.
     */
    private void createAtOffset(QualifiedName scratch, ObjectSpec stream, QualifiedName source, Sql mode) {
        String sourceType = stream.text("source_type").orElse("TABLE");
        Sql original = Sql.name(stream.name());
        Sql atOffset = Sql.of(
                "CREATE STREAM %s ON %s %s AT (STREAM => %s)%s",
                Sql.name(scratch), Sql.keywords(sourceType), Sql.name(source), Sql.literal(original.toString()), mode);
        if (!sourceType.equalsIgnoreCase("DYNAMIC TABLE")) {
            space.execute(atOffset);
        } else if (!succeeds(atOffset)) {
            space.execute(Sql.of("CREATE STREAM %s CLONE %s", Sql.name(scratch), original));
        }
    }

    static Sql mode(ObjectSpec stream) {
        if (stream.text("insert_only").isPresent()) {
            return Sql.of(" INSERT_ONLY = TRUE");
        }
        return stream.text("append_only").isPresent() ? Sql.of(" APPEND_ONLY = TRUE") : Sql.EMPTY;
    }

    private static CopyFailedException cannotCopy(QualifiedName original, SqlErrorException error) {
        return new CopyFailedException(
                ObjectReference.table(original),
                CopyFailedException.Blame.PREVIEW,
                "%s cannot be copied: %s"
                        .formatted(original, ErrorRedaction.withoutValues(error).reason()));
    }
}
