package dev.dagctl.definition.write;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.definition.SourceReader;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceFile;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.definition.yaml.YamlReader;
import dev.dagctl.kinds.SourceColumns;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.name.Identifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Edits the {@code sources} of one YAML file as text, so that its comments, variables and layout stay as they are. */
public final class SourceFileEditor {
    private record Edit(int start, int end, String text) {}

    private final SourceFile file;
    private final List<YamlNode.Pair> topLevel;
    private final List<Edit> edits = new ArrayList<>();

    public SourceFileEditor(Path path, String text) {
        file = new SourceFile(path, text.isEmpty() || text.endsWith("\n") ? text : text + "\n");
        topLevel = YamlReader.read(file, new FindingCollector())
                .map(SourceFileEditor::pairs)
                .orElse(List.of());
    }

    /** Whether the file has this top-level key. */
    public boolean has(String key) {
        return find(topLevel, key).isPresent();
    }

    /**
     * Gives a source the account's columns. A column whose type is still right stays as it is written.
     *
     * @param name the position of the source's name
     * @return false if the columns come from an anchor, a variable or a loop, which other sources may share
     */
    public boolean update(Finding.FileLocation name, List<TableColumn> declared, List<TableColumn> actual) {
        Optional<YamlNode.Pair> source = find(topLevel, SourceReader.KEY).stream()
                .flatMap(section -> pairs(section.value()).stream())
                .filter(pair -> {
                    Finding.FileLocation key = pair.key().location().toFileLocation();
                    return key.line() == name.line() && key.column() == name.column();
                })
                .findFirst()
                .filter(this::isWrittenInPlace)
                .filter(pair -> find(pairs(pair.value()), LoopExpander.FOR_EACH).isEmpty());
        YamlNode columns = source.flatMap(pair -> find(pairs(pair.value()), TableColumns.KEY))
                .filter(this::isWrittenInPlace)
                .map(YamlNode.Pair::value)
                .orElse(null);
        if (columns == null || pairs(columns).size() != declared.size()) {
            return false;
        }
        edits.add(isFlow(columns) ? flowColumns(columns, declared, actual) : blockColumns(columns, declared, actual));
        return true;
    }

    private boolean isWrittenInPlace(YamlNode.Pair pair) {
        int start = pair.value().location().start();
        return start >= pair.key().location().end()
                && !file.text().startsWith("&", start)
                && pairs(pair.value()).stream()
                        .allMatch(inner -> inner.value().location().start() >= start);
    }

    private Edit flowColumns(YamlNode columns, List<TableColumn> declared, List<TableColumn> actual) {
        List<Identifier> names = declared.stream().map(TableColumn::name).toList();
        List<String> items = new ArrayList<>();
        for (TableColumn column : actual) {
            int index = names.indexOf(column.name());
            if (index >= 0 && SourceColumns.hasSameType(declared.get(index), column)) {
                YamlNode.Pair pair = pairs(columns).get(index);
                items.add(file.text().substring(pair.key().location().start(), end(pair.value())));
            } else {
                items.add(entry(index < 0 ? column : declared.get(index).withType(column.type()), true));
            }
        }
        return new Edit(columns.location().start(), end(columns), "{ " + String.join(", ", items) + " }");
    }

    /** The comments above a column move with it. If it is removed, they are left above the others. */
    private Edit blockColumns(YamlNode columns, List<TableColumn> declared, List<TableColumn> actual) {
        List<YamlNode.Pair> pairs = pairs(columns);
        int start = lineStart(pairs.get(0).key());
        Map<Identifier, String> kept = new HashMap<>();
        StringBuilder text = new StringBuilder();
        int from = start;
        for (int index = 0; index < pairs.size(); index++) {
            YamlNode.Pair pair = pairs.get(index);
            TableColumn old = declared.get(index);
            int to = nextLine(pair.value());
            TableColumn now = TableColumns.find(actual, old.name()).orElse(null);
            if (now == null) {
                text.append(file.text(), from, lineStart(pair.key()));
            } else if (SourceColumns.hasSameType(old, now)) {
                kept.put(old.name(), file.text().substring(from, to));
            } else {
                kept.put(
                        old.name(),
                        file.text().substring(from, pair.key().location().start())
                                + entry(old.withType(now.type()), false)
                                + file.text().substring(Math.min(end(pair.value()), to - 1), to));
            }
            from = to;
        }
        String indent = indentOf(pairs.get(0).key());
        actual.forEach(column -> text.append(kept.getOrDefault(column.name(), indent + entry(column, false) + "\n")));
        return new Edit(start, from, text.toString());
    }

    /** Adds sources after the existing ones. The keys are their names as they are to be written. */
    public void add(Map<String, List<TableColumn>> sources) {
        YamlNode.Pair section = find(topLevel, SourceReader.KEY).orElse(null);
        int length = file.text().length();
        if (section == null) {
            String indent = topLevel.isEmpty() ? "" : indentOf(topLevel.get(0).key());
            String header = (file.text().isBlank() ? "" : "\n") + indent + SourceReader.KEY + ":\n";
            edits.add(new Edit(length, length, header + block(sources, indent + "  ")));
        } else if (pairs(section.value()).isEmpty()) {
            int colon = file.text().indexOf(':', section.key().location().end()) + 1;
            int valueEnd = Math.max(colon, end(section.value()));
            int next = file.text().indexOf('\n', valueEnd) + 1;
            edits.add(new Edit(
                    colon,
                    next,
                    file.text().substring(valueEnd, next) + block(sources, indentOf(section.key()) + "  ")));
        } else {
            List<YamlNode.Pair> existing = pairs(section.value());
            YamlNode.Pair last = existing.stream()
                    .max(Comparator.comparingInt(pair -> pair.key().location().start()))
                    .orElseThrow();
            YamlNode tail = end(last.value()) > end(last.key()) ? last.value() : last.key();
            edits.add(
                    isFlow(section.value())
                            ? new Edit(end(tail), end(tail), flow(sources))
                            : new Edit(nextLine(tail), nextLine(tail), block(sources, indentOf(last.key()))));
        }
    }

    /** Returns the edited text. Throws if an unusual layout has made it invalid, so that it is never written. */
    public String text() {
        StringBuilder text = new StringBuilder(file.text());
        edits.stream()
                .sorted(Comparator.comparingInt(Edit::start).reversed())
                .forEach(edit -> text.replace(edit.start(), edit.end(), edit.text()));
        if (YamlReader.read(new SourceFile(file.path(), text.toString()), new FindingCollector())
                .isEmpty()) {
            throw new DagctlException(
                    "nothing was written, because the layout of %s cannot be edited safely".formatted(file.path()),
                    "write the sources to a new file with --out");
        }
        return text.toString();
    }

    private static String block(Map<String, List<TableColumn>> sources, String indent) {
        StringBuilder text = new StringBuilder();
        sources.forEach((name, columns) -> {
            text.append("%1$s%2$s:\n%1$s  %3$s:\n".formatted(indent, scalar(name, false), TableColumns.KEY));
            columns.forEach(column -> text.append("%s    %s\n".formatted(indent, entry(column, false))));
        });
        return text.toString();
    }

    private static String flow(Map<String, List<TableColumn>> sources) {
        return sources.entrySet().stream()
                .map(source -> ", %s: { %s: { %s } }"
                        .formatted(
                                scalar(source.getKey(), true),
                                TableColumns.KEY,
                                source.getValue().stream()
                                        .map(column -> entry(column, true))
                                        .collect(Collectors.joining(", "))))
                .collect(Collectors.joining());
    }

    private static String entry(TableColumn column, boolean inFlow) {
        return scalar(column.name().asWritten(), inFlow) + ": "
                + scalar(column.definition().toString(), inFlow);
    }

    /** Quotes the text unless it is certainly read back as it is. What looks like a variable is escaped. */
    private static String scalar(String text, boolean inFlow) {
        boolean isPlain = text.matches("[A-Za-z_][\\w$.(), ]*")
                && !text.matches("(?i)null|true|false")
                && !(inFlow && text.contains(","));
        return isPlain
                ? text
                : Json.object().textNode(VariablePlaceholders.escape(text)).toString();
    }

    private boolean isFlow(YamlNode node) {
        return file.text().startsWith("{", node.location().start());
    }

    /** The range of a block mapping runs on to the next key, past any comments, so its last value is used instead. */
    private int end(YamlNode node) {
        return node instanceof YamlNode.Mapping mapping && !isFlow(node)
                ? mapping.pairs().stream()
                        .mapToInt(pair -> Math.max(end(pair.key()), end(pair.value())))
                        .max()
                        .orElse(node.location().end())
                : node instanceof YamlNode.Sequence list
                                && !file.text().startsWith("[", node.location().start())
                        ? list.items().stream()
                                .mapToInt(this::end)
                                .max()
                                .orElse(node.location().end())
                        : node.location().end();
    }

    private int lineStart(YamlNode node) {
        return file.startOf(file.lineOf(node.location().start()));
    }

    private int nextLine(YamlNode node) {
        return file.endOf(file.lineOf(end(node) - 1)) + 1;
    }

    private String indentOf(YamlNode key) {
        return " ".repeat(key.location().start() - lineStart(key));
    }

    private static List<YamlNode.Pair> pairs(YamlNode node) {
        return node instanceof YamlNode.Mapping mapping ? mapping.pairs() : List.of();
    }

    private static Optional<YamlNode.Pair> find(List<YamlNode.Pair> pairs, String key) {
        return pairs.stream()
                .filter(pair -> pair.key().value().equalsIgnoreCase(key))
                .findFirst();
    }
}
