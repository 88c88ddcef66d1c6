package dev.dagctl.definition.yaml;

import dev.dagctl.common.Messages;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceFile;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.VariableScope.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Reads a map of declarations, and repeats each one that has {@code for_each} for every item of its lists. A copy reads
 * its variables in the item's scope, and its source locations carry the item's name for diagnostics.
 */
public final class LoopExpander {
    public static final String FOR_EACH = "for_each";

    private static final int MAX_LABEL = 60;

    /** The only item of a loop that is left out of this environment, and whose list has no items here. */
    private static final Value STAND_IN = new Value(
            new YamlNode.Scalar("excluded", new SourceFile(Path.of(FOR_EACH), "").range(0, 0), true),
            VariableScope.GLOBAL);

    /**
     * The declarations of one map, with its loops expanded.
     *
     * @param complete false if a mistake in a loop means that some are missing
     */
    public record Expansion(List<YamlEntry> entries, boolean complete) {}

    /** One combination of items, with a description such as {@code feed = orders}. */
    private record Iteration(VariableScope scope, String label) {}

    private final ReadContext context;
    private final Predicate<YamlEntry> isExcluded;
    private final Map<String, YamlEntry> entries = new LinkedHashMap<>();
    private boolean complete = true;

    private LoopExpander(ReadContext context, Predicate<YamlEntry> isExcluded) {
        this.context = context;
        this.isExcluded = isExcluded;
    }

    /**
     * Expands the loops of one map.
     *
     * @param isExcluded whether a declaration is left out of this environment, and so needs no items
     */
    public static Expansion expand(YamlEntry map, Predicate<YamlEntry> isExcluded) {
        LoopExpander expander = new LoopExpander(map.context(), isExcluded);
        map.pairs().forEach(expander::add);
        return new Expansion(List.copyOf(expander.entries.values()), expander.complete);
    }

    static boolean isStandIn(Value value) {
        return value.equals(STAND_IN);
    }

    private void add(YamlNode.Pair pair) {
        YamlEntry template = YamlEntry.resolved(pair.key().text(), pair.value(), context);
        YamlNode.Pair loop = template.value() instanceof YamlNode.Mapping body
                ? body.pairs().stream().filter(LoopExpander::isLoop).findFirst().orElse(null)
                : null;
        if (loop == null) {
            context.variables()
                    .substitute(template.key())
                    .ifPresent(name -> put(new YamlEntry(name, template.value(), template.context())));
            return;
        }
        List<Iteration> iterations = iterations(template, loop);
        context.variables().budget().addItems(iterations.size(), loop.key().location());
        YamlNode body = new YamlNode.Mapping(
                template.pairs().stream().filter(other -> !other.equals(loop)).toList(),
                template.value().location());
        for (Iteration iteration : iterations) {
            ReadContext inner = template.context().in(iteration.scope());
            Map<SourceFile, SourceFile> files = new HashMap<>();
            Optional<LocatedText> name = inner.variables()
                    .substitute(copy(pair.key(), iteration.label(), files).text());
            complete &= name.isPresent();
            // Loops that are left out can get the same name from their stand-in items, which is not a clash.
            boolean standIn = iteration.scope().items().containsValue(STAND_IN);
            name.filter(key -> !standIn || !entries.containsKey(key.value()))
                    .ifPresent(key -> put(new YamlEntry(key, copy(body, iteration.label(), files), inner)));
        }
    }

    private static boolean isLoop(YamlNode.Pair pair) {
        return pair.key().value().equalsIgnoreCase(FOR_EACH);
    }

    private void put(YamlEntry entry) {
        YamlEntry earlier = entries.putIfAbsent(entry.name(), entry);
        if (earlier != null) {
            entry.reportDuplicateOf(earlier);
        }
    }

    /** Returns every combination of the lists' items. A later list may use the item of an earlier one. */
    private List<Iteration> iterations(YamlEntry template, YamlNode.Pair loop) {
        SourceRange location = loop.key().location();
        if (!(loop.value() instanceof YamlNode.Mapping lists) || lists.pairs().isEmpty()) {
            return fail(
                    loop.value() instanceof YamlNode.Mapping ? "missing-key" : "wrong-type",
                    location,
                    "for_each takes a map from a variable to its list",
                    "write for_each: {feed: [orders, stores]}, and use <% feed %> in the name");
        }
        List<Iteration> iterations = List.of(new Iteration(
                template.context().variables().scope(),
                template.key().location().source().item()));
        boolean excluded = isExcluded.test(template);
        List<String> names = new ArrayList<>();
        for (YamlNode.Pair list : lists.pairs()) {
            String variable = list.key().value();
            if (!VariableSubstitution.NAME.matcher(variable).matches() || names.contains(variable)) {
                return fail(
                        "invalid-name",
                        list.key().location(),
                        "\"%s\" is not a valid name for another variable of this loop".formatted(variable),
                        "use letters, digits, _ and -, and each name once");
            }
            names.add(variable);
            List<Iteration> longer = new ArrayList<>();
            for (Iteration outer : iterations) {
                List<Value> items = items(list, outer, excluded);
                context.variables().budget().requireRoomFor((long) longer.size() + items.size(), location);
                for (int index = 0; index < items.size(); index++) {
                    String label = variable + " = " + describe(items.get(index), index);
                    longer.add(new Iteration(
                            outer.scope().with(variable, items.get(index)),
                            outer.label().isEmpty() ? label : outer.label() + ", " + label));
                }
            }
            iterations = longer;
        }
        return iterations;
    }

    private List<Value> items(YamlNode.Pair list, Iteration outer, boolean excluded) {
        VariableValues.Lookup lookup =
                context.variables().values().follow(new Value(list.value(), outer.scope()), true);
        Value found = lookup instanceof VariableValues.Found value ? value.value() : null;
        if (found != null
                && found.node() instanceof YamlNode.Sequence sequence
                && !sequence.items().isEmpty()) {
            return sequence.items().stream()
                    .map(item -> new Value(item, found.scope()))
                    .toList();
        }
        if (excluded) {
            return List.of(STAND_IN);
        }
        SourceRange written =
                list.value().isNull() ? list.key().location() : list.value().location();
        SourceRange location = written.source().forItem(outer.label()).range(written.start(), written.end());
        if (lookup instanceof VariableValues.Missing missing) {
            return fail(missing.code(), location, missing.message(), missing.hint());
        }
        if (found == null) {
            complete = false;
            return List.of();
        }
        return found.node().isNull() || found.node() instanceof YamlNode.Sequence
                ? fail(
                        "empty-list",
                        location,
                        "the list for \"%s\" is empty, so this loop declares nothing"
                                .formatted(list.key().value()),
                        "add an item at %s, or leave the declaration out with only_in"
                                .formatted(found.node().location()))
                : fail(
                        "wrong-type",
                        location,
                        "\"%s\" needs a list to loop over, and this is %s"
                                .formatted(
                                        list.key().value(),
                                        found.node() instanceof YamlNode.Mapping ? "a map" : "a single value"),
                        "write [first, second] at " + found.node().location());
    }

    private <T> List<T> fail(String code, SourceRange location, String message, String hint) {
        context.diagnostics().error(code, location, message, hint);
        complete = false;
        return List.of();
    }

    /** Names an item by its text, a map by its {@code name} or else its first value, and anything else by its number. */
    private static String describe(Value item, int index) {
        YamlNode shown = item.node() instanceof YamlNode.Mapping map
                ? map.pairs().stream()
                        .filter(pair -> pair.key().value().equals("name"))
                        .findFirst()
                        .or(() -> map.pairs().stream().findFirst())
                        .map(YamlNode.Pair::value)
                        .orElse(map)
                : item.node();
        return shown instanceof YamlNode.Scalar scalar && !scalar.value().isBlank()
                ? Messages.truncate(Messages.oneLine(scalar.value()), MAX_LABEL)
                : "item " + (index + 1);
    }

    private YamlNode copy(YamlNode node, String label, Map<SourceFile, SourceFile> files) {
        if (node instanceof YamlNode.Scalar scalar) {
            return copy(scalar, label, files);
        }
        SourceRange location = locate(node, label, files);
        return node instanceof YamlNode.Sequence sequence
                ? new YamlNode.Sequence(
                        sequence.items().stream()
                                .map(item -> copy(item, label, files))
                                .toList(),
                        location)
                : new YamlNode.Mapping(
                        ((YamlNode.Mapping) node)
                                .pairs().stream()
                                        .map(pair -> new YamlNode.Pair(
                                                copy(pair.key(), label, files), copy(pair.value(), label, files)))
                                        .toList(),
                        location);
    }

    private YamlNode.Scalar copy(YamlNode.Scalar scalar, String label, Map<SourceFile, SourceFile> files) {
        return new YamlNode.Scalar(scalar.value(), locate(scalar, label, files), scalar.plain());
    }

    private SourceRange locate(YamlNode node, String label, Map<SourceFile, SourceFile> files) {
        SourceRange location = node.location();
        context.variables().budget().addValue(location);
        return files.computeIfAbsent(location.source(), file -> file.forItem(label))
                .range(location.start(), location.end());
    }
}
