package dev.dagctl.definition.generated;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.pipeline.Graph;
import java.util.List;
import java.util.Map;

/** The generator for {@code root: auto}: a root that does nothing, above all nodes that have no parent. */
public final class AutoRoot implements TaskGenerator {
    public static final String KEY = "root";
    public static final String AUTO = "auto";
    private static final String PURPOSE = "ROOT";

    AutoRoot() {}

    /** Whether the graph has the key. An invalid value counts, so that it causes only one error. */
    public static boolean isRequested(YamlFields graph) {
        return graph.has(KEY);
    }

    @Override
    public List<String> keys() {
        return List.of(KEY);
    }

    @Override
    public void generate(GraphBuilder graph, List<GraphBuilder> all) {
        graph.fields().get(KEY).ifPresent(entry -> {
            entry.parse("invalid-value", AutoRoot::requireAuto);
            graph.addRoot(PURPOSE);
        });
    }

    private static String requireAuto(String written) {
        if (!written.strip().equalsIgnoreCase(AUTO)) {
            throw new InvalidTextException(
                    "\"%s\" is not a value of root".formatted(written),
                    "write root: auto, or remove it; the node without \"after\" is then the root");
        }
        return written;
    }

    @Override
    public Map<String, Object> importedKeys(Graph imported) {
        return imported.nodes().stream()
                        .anyMatch(node -> node.isGenerated()
                                && GeneratedNames.hasPurpose(node.task().name(), PURPOSE))
                ? Map.of(KEY, AUTO)
                : Map.of();
    }
}
