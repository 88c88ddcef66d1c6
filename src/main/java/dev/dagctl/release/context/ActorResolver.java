package dev.dagctl.release.context;

import dev.dagctl.account.transport.SessionInfo;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.ExternalPrograms;
import dev.dagctl.model.state.Actor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Identifies who is running the command, for the lock, the journal and pause notes. */
public final class ActorResolver {
    private static final Duration GIT_TIMEOUT = Duration.ofSeconds(5);

    private ActorResolver() {}

    /**
     * The time comes from the account. The commit is the CI job's, or else that of the Git checkout around the
     * directory.
     */
    public static Actor resolve(Transport transport, Map<String, String> environment, Path directory) {
        SessionInfo session = transport.session();
        String person = first(environment, "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME")
                .orElse(session.user());
        String place = first(environment, "GITHUB_RUN_ID", "CI_JOB_ID")
                .map(deployer -> " in CI job " + deployer)
                .or(() -> first(environment, "HOSTNAME", "COMPUTERNAME").map(machine -> "@" + machine))
                .orElse("");
        String commit = first(environment, "GITHUB_SHA", "CI_COMMIT_SHA").orElseGet(() -> commitOf(directory));
        return new Actor(
                person + place,
                commit.substring(0, Math.min(12, commit.length())),
                session.user(),
                transport.tag(),
                session.now());
    }

    private static Optional<String> first(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isBlank())
                .findFirst();
    }

    private static String commitOf(Path directory) {
        boolean inCheckout = Stream.iterate(directory.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .anyMatch(folder -> Files.exists(folder.resolve(".git")));
        return inCheckout
                ? ExternalPrograms.outputOf(
                        new ProcessBuilder("git", "rev-parse", "HEAD").directory(directory.toFile()), GIT_TIMEOUT)
                : "";
    }
}
