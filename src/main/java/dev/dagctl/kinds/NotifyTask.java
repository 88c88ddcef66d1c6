package dev.dagctl.kinds;

import dev.dagctl.kinds.notify.NotifyScript;
import dev.dagctl.kinds.notify.NotifySettings;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.UserSql;
import java.util.Map;
import java.util.Optional;

/**
 * A finalizer that reports its graph's runs. Only its DDL has the {@link NotifyScript}. Everywhere else, its body is the
 * user's own SQL and the settings are a property, so lineage, compiling, previews and import need no special case.
 */
public final class NotifyTask {
    private NotifyTask() {}

    public static Optional<NotifySettings> settings(ObjectSpec task) {
        return task.text(TaskKind.NOTIFY).flatMap(NotifySettings::fromJson);
    }

    public static ObjectSpec withSettings(ObjectSpec task, NotifySettings settings) {
        return task.withProperties(Map.of(
                TaskKind.NOTIFY,
                ValueFormats.JSON_OBJECT.fromYaml(settings.toJson()).orElseThrow()));
    }

    /** Returns the task as Snowflake gets it. */
    static ObjectSpec wrapped(ObjectSpec task) {
        return settings(task)
                .flatMap(settings -> task.text(TaskKind.BODY).map(sql -> NotifyScript.of(settings, new UserSql(sql))))
                .map(script -> withBody(task, script.toString()))
                .orElse(task)
                .withoutProperties(TaskKind.NOTIFY::equals);
    }

    /** Reverses {@link #wrapped}. */
    static ObjectSpec unwrapped(ObjectSpec task) {
        return task.text(TaskKind.BODY)
                .flatMap(NotifyScript::parse)
                .map(parts -> withSettings(withBody(task, parts.ownSql().text()), parts.settings()))
                .orElse(task);
    }

    private static ObjectSpec withBody(ObjectSpec task, String sql) {
        return ValueFormats.SQL
                .fromShow(sql)
                .map(body -> task.withProperties(Map.of(TaskKind.BODY, body)))
                .orElse(task);
    }
}
