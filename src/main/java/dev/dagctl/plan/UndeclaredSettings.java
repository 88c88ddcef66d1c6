package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import java.util.Collection;
import java.util.SortedMap;
import java.util.function.Predicate;

/**
 * Adds to the desired objects what the existing ones keep although it is not declared: grants, and properties with no
 * YAML key.
 */
final class UndeclaredSettings {
    private UndeclaredSettings() {}

    static SortedMap<ObjectId, ObjectSpec> addTo(
            Collection<ObjectSpec> desired, AccountSnapshot account, Predicate<ObjectId> rebuilt) {
        return addTo(desired, account, rebuilt, false);
    }

    /** For an undo, whose desired objects were read from the account, so that a setting which they lack was not set. */
    static SortedMap<ObjectId, ObjectSpec> addToRestored(
            Collection<ObjectSpec> desired, AccountSnapshot account, Predicate<ObjectId> rebuilt) {
        return addTo(desired, account, rebuilt, true);
    }

    private static SortedMap<ObjectId, ObjectSpec> addTo(
            Collection<ObjectSpec> desired, AccountSnapshot account, Predicate<ObjectId> rebuilt, boolean restored) {
        return SortedCollections.index(
                desired.stream()
                        .map(object -> account.find(object.id())
                                .map(observed -> addTo(object, observed, rebuilt.test(object.id()), restored))
                                .orElse(object)),
                ObjectSpec::id);
    }

    private static ObjectSpec addTo(ObjectSpec desired, ObservedObject observed, boolean rebuilt, boolean restored) {
        Kind kind = Kinds.of(desired.id());
        ObjectSpec live = observed.spec();
        Predicate<String> stays = key -> {
            Property property = kind.property(key);
            if (property.is(Property.Trait.KEPT_IF_OMITTED)) {
                return desired.text(key).isEmpty() && !(restored && property.is(Property.Trait.UNSET_BY_UNDO));
            }
            if (property.is(Property.Trait.PRESERVED) && live.text(key).isEmpty()) {
                // Only a rollback has a desired value here: the release may have stopped before it set the value again.
                return false;
            }
            // A broken object may no longer report its source. That is no reason to recreate it unless the user asks.
            boolean lost = observed.defect().isPresent()
                    && property.is(Property.Trait.REQUIRED)
                    && live.text(key).isEmpty();
            return rebuilt ? property.is(Property.Trait.PRESERVED) : property.keepsLiveValue() || lost;
        };
        return kind.keepEquivalentValues(live, desired)
                .withoutProperties(stays)
                .withProperties(live.withoutProperties(stays.negate()).properties())
                .withGrants(live.grants());
    }
}
