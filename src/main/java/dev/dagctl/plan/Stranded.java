package dev.dagctl.plan;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Found;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.OpenRelease;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds what an open release broke and did not get to mend: it changed a source, and stopped before it had replaced a
 * stream or view on it. No definition differs then, so only their ages tell.
 */
final class Stranded {
    private final Snapshot account;
    private final OpenRelease open;
    private final boolean goingBack;

    Stranded(Snapshot account, OpenRelease open, boolean goingBack) {
        this.account = account;
        this.open = open;
        this.goingBack = goingBack;
    }

    Map<ObjectId, Rebuilds.Cause> among(Collection<Resource> wanted) {
        Catalog catalog = new Catalog(wanted.stream());
        Map<ObjectId, Rebuilds.Cause> causes = new HashMap<>();
        for (Resource user : wanted) {
            account.find(user.id())
                    .filter(found -> open.rebuilt().contains(found.id()))
                    .flatMap(found -> catalog.behind(catalog.lineage(user).mentions()).stream()
                            .filter(source -> open.held().contains(source.id())
                                    && !source.id().equals(user.id()))
                            .flatMap(source -> account.find(source.id()).stream())
                            .filter(source -> broke(source, user, found.created()))
                            .findFirst())
                    .ifPresent(source -> causes.put(
                            user.id(),
                            new Rebuilds.Cause(
                                    "release %s changed %s under it".formatted(open.number(), source.id()), true)));
        }
        return causes;
    }

    private boolean broke(Found source, Resource user, Instant userCreated) {
        boolean replaced = source.created().isAfter(userCreated);
        return (replaced || isAltered(source, userCreated))
                && Kinds.ofData(user.id()).breaksWith(user, source.resource(), replaced);
    }

    /** The way back alters such a source again, and finds its users by that.  */
    private boolean isAltered(Found source, Instant userCreated) {
        return !goingBack
                && Kinds.ofData(source.id()).mayBeRedefinedInPlace()
                && open.offSince().filter(userCreated::isBefore).isPresent()
                && account.deployedAs(source.id())
                        .filter(deployed ->
                                !deployed.equals(Kinds.of(source.id()).fingerprint(source.resource())))
                        .isPresent();
    }
}
