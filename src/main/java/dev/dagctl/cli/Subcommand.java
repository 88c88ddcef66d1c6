package dev.dagctl.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: the host it runs on. It returns an {@link ExitCode} or throws a {@code Failure}. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    final Host host() {
        return ((Dagctl) spec.root().userObject()).host();
    }
}
