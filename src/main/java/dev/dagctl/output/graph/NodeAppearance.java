package dev.dagctl.output.graph;

import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.GeneratedSql;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The colour and subtitle of a node in a picture.
 *
 * @param subtitle one short line under the node's name; may be empty
 */
public record NodeAppearance(Tone tone, String subtitle) {
    private static final String GENERATED = "generated";

    public enum Tone {
        NEUTRAL("#eef3fa", "#56759c"),
        GOOD("#e2f5e6", "#2c7d40"),
        WARNING("#fff3d1", "#a67100"),
        BAD("#fde4e2", "#c0322a"),
        ACTIVE("#d5e8ff", "#0a5fd0"),
        MUTED("#f5f5f5", "#999999");

        private final String fill;
        private final String border;

        Tone(String fill, String border) {
            this.fill = fill;
            this.border = border;
        }

        String fill() {
            return fill;
        }

        String border() {
            return border;
        }
    }

    /** Adds to the subtitle that the node is generated, if it is. */
    public NodeAppearance marking(Node node) {
        return !node.isGenerated() || subtitle.startsWith(GENERATED)
                ? this
                : new NodeAppearance(tone, subtitle.isEmpty() ? GENERATED : GENERATED + ", " + subtitle);
    }

    /** Highlights the nodes that write a table, and those that must run when it changes. */
    public static Function<Node, NodeAppearance> byImpact(Definition definition, QualifiedName table) {
        Set<ObjectId> hit = new DataFlow(definition)
                .impact(table).stream().map(step -> step.node().task().id()).collect(Collectors.toSet());
        return node -> hit.contains(node.task().id())
                ? new NodeAppearance(Tone.WARNING, "must run")
                : node.writes().contains(table)
                        ? new NodeAppearance(Tone.ACTIVE, "changes")
                        : new NodeAppearance(Tone.MUTED, "not affected");
    }

    static NodeAppearance plain(DataObject object) {
        ObjectSpec spec = object.spec();
        String lag = spec.text(DynamicTableKind.LAG)
                .map(target -> ", lag " + target.toLowerCase(Locale.ROOT))
                .orElse("");
        return new NodeAppearance(Tone.NEUTRAL, spec.id().type() + spec.id().signature() + lag);
    }

    /** The default appearance: a neutral colour, with the kind of node as the subtitle. */
    public static NodeAppearance plain(Node node) {
        boolean notebook =
                GeneratedSql.startsWith(node.task().text(TaskKind.BODY).orElse(""), "EXECUTE CODE BUNDLE");
        String kind = node.isGenerated()
                ? GENERATED
                : node.table() != null
                        ? "dynamic table"
                        : !node.gate().isEmpty() ? "gate" : notebook ? "notebook" : "sql";
        String condition =
                !node.task().edges().isRoot() && node.task().text(TaskKind.WHEN).isPresent() ? ", conditional" : "";
        return new NodeAppearance(Tone.NEUTRAL, kind + (node.isFinalizer() ? ", finalizer" : "") + condition);
    }
}
