package dev.dagctl.release;

import dev.dagctl.account.Ledger;
import dev.dagctl.account.LockTable;
import dev.dagctl.account.Refused;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Failure;
import dev.dagctl.model.OpenRelease;
import java.util.List;
import java.util.Optional;

/** Frees the lock of a deploy that has died. The journal stays, so that the next deploy can finish its release. */
public record Unlock(List<Ledger> held, Optional<OpenRelease> open) {
    public static Unlock find(Transport transport, Blueprint scope) {
        List<Ledger> ledgers = scope.schemas().stream()
                .map(schema -> Ledger.read(transport, scope.project(), schema))
                .toList();
        return new Unlock(
                ledgers.stream()
                        .filter(ledger ->
                                ledger.lock().flatMap(LockTable::holder).isPresent())
                        .toList(),
                ledgers.stream()
                        .flatMap(ledger -> ledger.openRelease().stream())
                        .findFirst());
    }

    public List<LockTable> locks() {
        return held.stream().flatMap(ledger -> ledger.lock().stream()).toList();
    }

    /** A holder that is alive after all finds its table gone, and stops before its next write. */
    public void free(Transport transport) {
        for (Ledger ledger : held) {
            LockTable lock = ledger.lock().orElseThrow();
            try {
                transport.execute(lock.next().freed().create());
            } catch (Refused refused) {
                throw refused.code() == Refused.ALREADY_EXISTS
                        ? new Failure(
                                "the lock on %s has just changed hands, and was left alone".formatted(lock.schema()),
                                null,
                                refused)
                        : refused;
            }
            transport.execute(ledger.locks().stream().map(LockTable::drop).toList());
        }
    }
}
