package dev.dagctl.release.preflight;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.NotifyTask;
import dev.dagctl.kinds.notify.NotifySettings;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Checks that the integration of each {@code notify} exists and can be used. It only warns, since a graph runs without
 * its messages, and a broken integration must not block a fix or a rollback.
 */
final class NotifyCheck {
    private NotifyCheck() {}

    static List<Finding> warnings(Transport transport, List<ObjectSpec> written, PrivilegeCheck privileges) {
        List<NotifySettings> all = written.stream()
                .flatMap(spec -> NotifyTask.settings(spec).stream())
                .toList();
        if (all.isEmpty()) {
            return List.of();
        }
        List<Row> listed =
                transport.execute(Sql.of("SHOW NOTIFICATION INTEGRATIONS")).rows();
        return all.stream()
                .flatMap(settings -> listed.stream()
                        .filter(row ->
                                row.text("name").equals(settings.integration().name()))
                        .findAny()
                        .map(row -> check(settings, row, privileges))
                        .orElseGet(() -> Stream.of(warning(
                                settings,
                                "does not exist, or is hidden from this role",
                                "create it with CREATE NOTIFICATION INTEGRATION, and grant this role USAGE on it"))))
                .toList();
    }

    private static Stream<Finding> check(NotifySettings settings, Row listed, PrivilegeCheck privileges) {
        Sql name = Sql.name(settings.integration());
        String type = listed.text("type").toUpperCase(Locale.ROOT);
        Stream.Builder<Finding> findings = Stream.builder();
        if (listed.text("enabled").equalsIgnoreCase("false")) {
            findings.add(warning(
                    settings, "is disabled", "ALTER NOTIFICATION INTEGRATION %s SET ENABLED = TRUE;".formatted(name)));
        }
        if (settings.isEmail() && !type.isEmpty() && !type.contains("EMAIL")) {
            findings.add(warning(settings, "is not for e-mail", "remove \"to\" from notify"));
        } else if (!settings.isEmail() && type.contains("EMAIL")) {
            findings.add(warning(settings, "is for e-mail, but notify has no recipients", "add \"to\" to notify"));
        }
        privileges
                .require("USAGE", "INTEGRATION", name, "use it")
                .forEach(lacking -> findings.add(warning(settings, "needs a grant of USAGE", lacking.hint())));
        return findings.build();
    }

    private static Finding warning(NotifySettings settings, String problem, String hint) {
        return Finding.warning(
                        "graph %s cannot notify: the integration %s %s"
                                .formatted(settings.origin().graph(), settings.integration(), problem),
                        hint)
                .withCode("unusable-integration");
    }
}
