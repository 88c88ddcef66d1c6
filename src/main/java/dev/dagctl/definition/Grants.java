package dev.dagctl.definition;

import dev.dagctl.kinds.Kind;
import dev.dagctl.model.Grant;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Spelling;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.InvalidText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;

/** Reads the {@code grants} of a node or another object. */
final class Grants {
    static final String KEY = "grants";

    private Grants() {}

    static List<Grant> read(Fields fields, List<? extends Kind> kinds, String subject, Diagnostics diagnostics) {
        SortedSet<String> privileges = Sorted.set(kinds.stream()
                .flatMap(kind -> kind.privileges().stream())
                .map(privilege -> privilege.toLowerCase(Locale.ROOT)));
        List<Grant> grants = new ArrayList<>();
        for (Entry privilege : fields.entries(KEY)) {
            if (!privileges.contains(privilege.name().toLowerCase(Locale.ROOT))) {
                privilege.error(
                        "invalid-grant",
                        "\"%s\" cannot be granted on this %s".formatted(privilege.name(), subject),
                        Spelling.hint(privilege.name(), privileges, "privileges here"));
                continue;
            }
            for (Text role : privilege.list()) {
                diagnostics
                        .parse("invalid-name", role, Grants::role)
                        .ifPresent(path -> grants.add(Grant.toRole(privilege.name(), path)));
            }
        }
        return grants;
    }

    private static List<Identifier> role(String written) {
        List<Identifier> path = Identifier.parsePath(written);
        if (path.size() > 2) {
            throw new InvalidText(
                    "\"%s\" does not name a role".formatted(written),
                    "write role, or database.role for a database role");
        }
        return path;
    }
}
