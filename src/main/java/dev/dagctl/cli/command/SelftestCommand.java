package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.Confirmation;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.console.VersionProvider;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.output.SelftestView;
import dev.dagctl.selftest.ProbeResult;
import dev.dagctl.selftest.Selftest;
import dev.dagctl.selftest.SelftestLocation;
import dev.dagctl.sql.name.Identifier;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code selftest} command, which tests dagctl's assumptions about Snowflake against an account. */
@Command(
        name = "selftest",
        description = "Tests dagctl's assumptions about Snowflake against an account, in a scratch schema.",
        footer = "  dagctl selftest -c dev --database SANDBOX > report.txt")
public final class SelftestCommand extends Subcommand {
    @Mixin
    private TargetOptions target;

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private FormatOption format;

    @Option(
            names = "--database",
            paramLabel = "NAME",
            description = "Where to create the scratch schema. Default: the connection's, else a new one.")
    private @Nullable String database;

    @Option(
            names = "--warehouse",
            paramLabel = "NAME",
            description = "The warehouse to use. Default: the connection's, else a new X-Small one.")
    private @Nullable String warehouse;

    @Override
    public Integer call() {
        try (Transport transport = target.connect(context())) {
            SelftestLocation scratch = SelftestLocation.choose(
                    transport,
                    Optional.ofNullable(database).map(Identifier::parse),
                    Optional.ofNullable(warehouse).map(Identifier::parse));
            context().report(SelftestView.notice(scratch, target.label(), target.isLocal()));
            confirmation.require(context(), "Go ahead?");
            String versions = "%s on Java %s"
                    .formatted(VersionProvider.version(), Runtime.version().feature());
            Selftest.Report report = new Selftest(
                            transport,
                            scratch,
                            context().timer(),
                            context().interrupt(),
                            text -> context().report(context().style().faint(text)))
                    .run(results -> format.print(
                            context(),
                            () -> SelftestView.text(results, versions, context().style()),
                            () -> SelftestView.json(results, versions)));
            if (!report.withStatus(ProbeResult.Status.BROKEN).isEmpty()) {
                return ExitCode.RUN_FAILED;
            }
            return report.stopped().isPresent() ? ExitCode.ERROR : ExitCode.OK;
        }
    }
}
