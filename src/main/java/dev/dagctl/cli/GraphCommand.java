package dev.dagctl.cli;

import dev.dagctl.model.Definition;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Flow;
import dev.dagctl.model.Node;
import dev.dagctl.model.Spelling;
import dev.dagctl.model.Words;
import dev.dagctl.render.GraphMarkup;
import dev.dagctl.render.GraphSvg;
import dev.dagctl.render.GraphView;
import dev.dagctl.render.Look;
import dev.dagctl.render.Style;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "graph",
        description = "Shows the graphs of a definition. Needs no account.",
        footer = {"  dagctl graph --format svg > graphs.svg", "  dagctl graph --impact raw.posts"})
final class GraphCommand extends Subcommand {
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
        Definition definition = definitionOptions.load(host());
        Optional<QualifiedName> changed = Optional.ofNullable(impact).map(written -> table(definition, written));
        Function<Node, Look> looks =
                changed.map(table -> Look.byImpact(definition, table)).orElse(Look::plain);
        Style style = host().style();
        host().print(
                        switch (format) {
                            case TEXT ->
                                changed.map(table -> GraphView.impact(definition, table, style))
                                        .orElseGet(() -> GraphView.text(definition, style));
                            case JSON ->
                                changed.map(table -> GraphView.impactJson(definition, table))
                                        .orElseGet(() -> GraphView.json(definition))
                                        .toPrettyString();
                            case MERMAID -> GraphMarkup.mermaid(definition, looks);
                            case DOT -> GraphMarkup.dot(definition, looks);
                            case SVG -> GraphSvg.of(definition, looks);
                        });
        return ExitCode.FINE;
    }

    /** Any ending of a table's name will do, as long as only one table has it. */
    private static QualifiedName table(Definition definition, String written) {
        List<Identifier> path = Identifier.parsePath(written);
        Set<QualifiedName> known = new Flow(definition).tables();
        List<QualifiedName> matches = known.stream()
                .filter(table -> table.schema().resolve(path).equals(table))
                .toList();
        // A mart is often named after its raw source, and a bare name means what it means in the definition's SQL.
        List<QualifiedName> own = matches.stream()
                .filter(table -> definition.schemas().contains(table.schema()))
                .toList();
        if (matches.size() == 1 || own.size() == 1) {
            return (own.size() == 1 ? own : matches).get(0);
        }
        if (matches.isEmpty()) {
            List<String> names = known.stream()
                    .map(table -> table.name().toString())
                    .distinct()
                    .toList();
            throw new Failure(
                    "no node is known to read or write \"%s\"".formatted(written),
                    Spelling.hint(
                            written,
                            path.size() == 1
                                    ? names
                                    : known.stream()
                                            .map(QualifiedName::toString)
                                            .toList(),
                            "tables"));
        }
        throw new Failure(
                "several tables are called \"%s\"".formatted(written), "name one of: " + Words.longList(matches));
    }
}
