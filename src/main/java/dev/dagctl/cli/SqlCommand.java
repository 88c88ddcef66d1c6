package dev.dagctl.cli;

import dev.dagctl.account.Result;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Failure;
import dev.dagctl.model.TextFile;
import dev.dagctl.render.ResultView;
import dev.dagctl.render.Style;
import dev.dagctl.sql.Script;
import dev.dagctl.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = {
            "Runs a query or a script.",
            "The statements run one by one in one session, up to the first that fails."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  dagctl sql --local setup.sql",
            "  dagctl sql -c prod --format csv -q 'SELECT * FROM analytics.reporting.post LIMIT 10'"
        })
final class SqlCommand extends Subcommand {
    private enum Format {
        TEXT,
        JSON,
        CSV
    }

    private static final String STANDARD_INPUT = "standard input";

    @Mixin
    private TargetOptions target;

    @Option(
            names = {"-q", "--query"},
            paramLabel = "TEXT",
            description = "The SQL to run.")
    private @Nullable String query;

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "A file of SQL, or - for standard input.")
    private @Nullable Path file;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text (default) prints every result; json and csv print the last.")
    private Format format = Format.TEXT;

    @Override
    public Integer call() {
        List<Script.Statement> script = Script.split(text());
        if (script.isEmpty()) {
            throw new Failure("%s holds no statement".formatted(source()));
        }
        try (Transport transport = target.connect(host())) {
            host().interrupt().onRequest(transport::cancel);
            for (int index = 0; index < script.size(); index++) {
                print(run(transport, script, index), index == script.size() - 1);
            }
        }
        return ExitCode.FINE;
    }

    private String text() {
        if (query != null && file == null) {
            return TextFile.clean(query);
        }
        if (file == null || query != null) {
            throw new Failure("give either -q TEXT or a FILE", "- as the FILE reads standard input");
        }
        return source().equals(STANDARD_INPUT)
                ? TextFile.read(host().in(), STANDARD_INPUT)
                : TextFile.read(host().directory().resolve(file));
    }

    private String source() {
        if (file == null) {
            return "-q";
        }
        return file.toString().equals("-") ? STANDARD_INPUT : file.toString();
    }

    private Result run(Transport transport, List<Script.Statement> script, int index) {
        Script.Statement statement = script.get(index);
        try {
            if (host().interrupt().requested()) {
                throw new Failure("interrupted");
            }
            return transport.execute(Sql.written(statement.sql()));
        } catch (Failure failed) {
            String place = file == null && script.size() == 1 ? "" : "%s:%s: ".formatted(source(), statement.line());
            String progress = script.size() == 1
                    ? null
                    : "%s of %s ran before this one".formatted(index, Style.count(script.size(), "statement"));
            throw new Failure(place + failed.reason(), failed.hint().orElse(progress), failed);
        }
    }

    private void print(Result result, boolean isLast) {
        if (format == Format.TEXT) {
            String text = ResultView.text(result, host().style());
            host().out().println(isLast || !text.contains("\n") ? text : text + "\n");
        } else if (isLast && format == Format.JSON) {
            host().print(ResultView.json(result));
        } else if (isLast) {
            String csv = ResultView.csv(result);
            host().out().print(host().interactive() ? Style.printable(csv) : csv);
        }
        host().out().flush();
    }
}
