package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.output.graph.GraphMarkup;
import dev.dagctl.output.graph.GraphSvg;
import dev.dagctl.output.graph.GraphView;
import dev.dagctl.output.graph.NodeAppearance;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code graph} command, which draws the DAGs, or shows the impact of a change to a table. */
@Command(
        name = "graph",
        description = "Draws the DAGs of a definition. Needs no account.",
        footer = {"  dagctl graph --format svg > graphs.svg", "  dagctl graph --impact raw.posts"})
public final class GraphCommand extends Subcommand {
    enum Format {
        TEXT,
        JSON,
        MERMAID,
        DOT,
        SVG
    }

    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Option(names = "--format", paramLabel = "FORMAT", description = FormatOption.DESCRIPTION)
    private Format format = Format.TEXT;

    @Option(names = "--impact", paramLabel = "TABLE", description = "Show what must run when this table changes.")
    private @Nullable String impact;

    @Override
    public Integer call() {
        Definition definition = definitionOptions.load(context());
        Optional<QualifiedName> changed = Optional.ofNullable(impact).map(written -> resolveTable(definition, written));
        Function<Node, NodeAppearance> appearance =
                changed.map(table -> NodeAppearance.byImpact(definition, table)).orElse(NodeAppearance::plain);
        TerminalStyle style = context().style();
        context()
                .print(
                        switch (format) {
                            case TEXT ->
                                changed.map(table -> GraphView.impact(definition, table, style))
                                        .orElseGet(() -> GraphView.text(definition, style));
                            case JSON ->
                                changed.map(table -> GraphView.impactJson(definition, table))
                                        .orElseGet(() -> GraphView.json(definition))
                                        .toPrettyString();
                            case MERMAID -> GraphMarkup.mermaid(definition, appearance);
                            case DOT -> GraphMarkup.dot(definition, appearance);
                            case SVG -> GraphSvg.of(definition, appearance);
                        });
        return ExitCode.OK;
    }

    /** Resolves a table name, which may be partly qualified as long as it matches only one table. */
    private static QualifiedName resolveTable(Definition definition, String written) {
        List<Identifier> path = Identifier.parsePath(written);
        Set<QualifiedName> known = new DataFlow(definition).tables();
        List<QualifiedName> matches = known.stream()
                .filter(table -> table.schema().resolve(path).equals(table))
                .toList();
        // A mart is often named after its raw source. Prefer the definition's own schema, as its SQL would.
        List<QualifiedName> own = matches.stream()
                .filter(table -> definition.allSchemas().contains(table.schema()))
                .toList();
        if (matches.size() == 1 || own.size() == 1) {
            return (own.size() == 1 ? own : matches).get(0);
        }
        if (matches.isEmpty()) {
            List<String> names = known.stream()
                    .map(table -> table.name().toString())
                    .distinct()
                    .toList();
            throw new DagctlException(
                    "no node is known to read or write \"%s\"".formatted(written),
                    SpellingSuggestions.hint(
                            written,
                            path.size() == 1
                                    ? names
                                    : known.stream()
                                            .map(QualifiedName::toString)
                                            .toList(),
                            "tables"));
        }
        throw new DagctlException(
                "several tables are called \"%s\"".formatted(written), "name one of: " + Messages.longList(matches));
    }
}
