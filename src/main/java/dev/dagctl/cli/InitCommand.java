package dev.dagctl.cli;

import dev.dagctl.onboard.Starter;
import dev.dagctl.render.StarterText;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Writes a small working project to start from. Overwrites nothing.",
        footer = "  dagctl init my-pipelines")
final class InitCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", arity = "0..1", description = "Where to write it. Default: here.")
    private Path folder = Path.of("");

    @Override
    public Integer call() {
        Starter starter = Starter.writeTo(host().directory().resolve(folder));
        host().print(StarterText.of(starter, folder.normalize(), host().style()));
        return ExitCode.FINE;
    }
}
