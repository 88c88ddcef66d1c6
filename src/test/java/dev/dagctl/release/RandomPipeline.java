package dev.dagctl.release;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;

/** Generated definitions over one small pool of names, so that any two of them swap roots, rewire and move tasks. */
final class RandomPipeline {
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "table_1", "table_2");

    private RandomPipeline() {}

    /** The graphs, as YAML. */
    static String graphs(Random random, int mostNodes) {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        int count = Math.max(2, mostNodes - random.nextInt(3));
        int split = 1 + random.nextInt(count);
        return "graphs:\n" + graph("one", names.subList(0, split), random)
                + graph("two", names.subList(split, count), random);
    }

    private static String graph(String name, List<String> nodes, Random random) {
        if (nodes.isEmpty()) {
            return "";
        }
        StringBuilder yaml = new StringBuilder("  " + name + ":\n");
        yaml.append(pick(random, "    schedule: 5m\n", "    schedule: 5m\n", "    schedule: 0 3 * * * UTC\n", ""));
        yaml.append(pick(
                random, "", "    retries: 2\n", "    config: {a: 1}\n    overlap: children\n", "    timeout: 5m\n"));
        yaml.append("    nodes:\n");
        for (int index = 0; index < nodes.size(); index++) {
            String node = nodes.get(index);
            List<String> keys = new ArrayList<>();
            if (node.startsWith("table")) {
                keys.add("dynamic_table: '%s'"
                        .formatted(pick(
                                random,
                                "SELECT n FROM db.public.one",
                                "SELECT n, 2 AS m FROM db.public.one",
                                "SELECT 2 AS m, n FROM db.public.one")));
            } else {
                keys.add("sql: CALL %s(%s)".formatted(node, random.nextInt(2)));
                keys.add(pick(
                        random,
                        "",
                        "",
                        "serverless: {initial_size: small, max_size: large}",
                        "parameters: {query_tag: t, log_level: info}",
                        "grants: {monitor: [analyst]}"));
            }
            if (index > 0 && index == nodes.size() - 1 && !node.startsWith("table") && random.nextInt(3) == 0) {
                keys.add("finalizer: true");
            } else if (index > 0) {
                keys.add("after: "
                        + new TreeSet<>(List.of(nodes.get(random.nextInt(index)), nodes.get(random.nextInt(index)))));
            }
            keys.removeIf(String::isEmpty);
            yaml.append("      %s: {%s}\n".formatted(node, String.join(", ", keys)));
        }
        return yaml.toString();
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
