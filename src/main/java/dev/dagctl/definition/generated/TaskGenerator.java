package dev.dagctl.definition.generated;

import dev.dagctl.model.pipeline.Graph;
import java.util.List;
import java.util.Map;

/** One feature of a graph that is built from generated tasks. {@link TaskGenerators} lists them all. */
public interface TaskGenerator {
    /** Returns the keys of a graph that this generator reads. */
    List<String> keys();

    /**
     * Adds what the graph's keys ask for, and reports mistakes in them. It is called for every graph before the next
     * generator is called for any.
     *
     * @param all every graph of the definition, this one included; any of them may be changed
     */
    void generate(GraphBuilder graph, List<GraphBuilder> all);

    /** Returns the keys, as YAML values, that would generate this generator's tasks in an imported graph. */
    Map<String, Object> importedKeys(Graph imported);
}
