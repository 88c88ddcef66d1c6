package dev.dagctl.definition;

import dev.dagctl.model.Dag;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Answers at once whether one node always ends before another starts. The graph must have no cycle. */
final class Ancestry {
    private final Map<Draft, BitSet> ancestors = new HashMap<>();

    Ancestry(Dag<Draft> dag) {
        for (Draft node : dag.order()) {
            BitSet above = new BitSet();
            for (Draft parent : dag.parents(node)) {
                above.or(of(parent));
                above.set(parent.position());
            }
            ancestors.put(node, above);
        }
    }

    boolean precedes(Draft earlier, Draft later) {
        return later.finalizer() ? !earlier.finalizer() : of(later).get(earlier.position());
    }

    private BitSet of(Draft node) {
        return Objects.requireNonNull(ancestors.get(node));
    }
}
