package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The kinds of object, each with the number of parts in its full name and its documented privileges. */
public enum CatalogKind {
    ACCOUNT(
            "ACCOUNT",
            0,
            "APPLY CONTACT,APPLY MASKING POLICY,APPLY ROW ACCESS POLICY,APPLY TAG,"
                    + "CREATE DATABASE,CREATE INTEGRATION,CREATE ROLE,CREATE USER,CREATE WAREHOUSE,"
                    + "EXECUTE MANAGED TASK,EXECUTE TASK,MANAGE GRANTS,MONITOR EXECUTION,MONITOR USAGE"),
    ROLE("ROLE", 1, ""),
    USER("USER", 1, "IMPERSONATE,MONITOR"),
    WAREHOUSE("WAREHOUSE", 1, "MODIFY,MONITOR,OPERATE,USAGE"),
    INTEGRATION("INTEGRATION", 1, "USAGE"),
    DATABASE("DATABASE", 1, "CREATE SCHEMA,MODIFY,MONITOR,USAGE"),
    SCHEMA(
            "SCHEMA",
            2,
            "CREATE CODE BUNDLE,CREATE CONTACT,CREATE DYNAMIC TABLE,CREATE FILE FORMAT,CREATE FUNCTION,"
                    + "CREATE GIT REPOSITORY,CREATE PIPE,"
                    + "CREATE MASKING POLICY,CREATE MATERIALIZED VIEW,CREATE PROCEDURE,CREATE ROW ACCESS POLICY,CREATE STAGE,"
                    + "CREATE SEQUENCE,CREATE STREAM,CREATE TABLE,CREATE TAG,CREATE TASK,CREATE VIEW,MODIFY,MONITOR,USAGE"),
    TABLE("TABLE", 3, "DELETE,EVOLVE SCHEMA,INSERT,REFERENCES,SELECT,TRUNCATE,UPDATE"),
    VIEW("VIEW", 3, "REFERENCES,SELECT"),
    DYNAMIC_TABLE("DYNAMIC_TABLE", 3, "MONITOR,OPERATE,SELECT"),
    TASK("TASK", 3, "MONITOR,OPERATE"),
    TASK_GRAPH("TASK_GRAPH", 3, "MONITOR,OPERATE"),
    TAG("TAG", 3, "APPLY,READ"),
    MATERIALIZED_VIEW("MATERIALIZED_VIEW", 3, "REFERENCES,SELECT"),
    STREAM("STREAM", 3, "SELECT"),
    SEQUENCE("SEQUENCE", 3, "USAGE"),
    FUNCTION("FUNCTION", 3, "USAGE"),
    PROCEDURE("PROCEDURE", 3, "USAGE"),
    STAGE("STAGE", 3, "READ,USAGE,WRITE"),
    FILE_FORMAT("FILE_FORMAT", 3, "USAGE"),
    PIPE("PIPE", 3, "MONITOR,OPERATE"),
    GIT_REPOSITORY("GIT_REPOSITORY", 3, "READ,WRITE"),
    CODE_BUNDLE("CODE_BUNDLE", 3, "USAGE"),
    MASKING_POLICY("MASKING_POLICY", 3, "APPLY"),
    ROW_ACCESS_POLICY("ROW_ACCESS_POLICY", 3, "APPLY"),
    CONTACT("CONTACT", 3, "APPLY,MODIFY"),
    /** Exists only in the emulator: SQL that runs in place of a body that the emulator cannot run. */
    SUBSTITUTE("SUBSTITUTE", 3, "");

    /** All kinds of table and view. */
    public static final List<CatalogKind> RELATIONS = List.of(TABLE, VIEW, DYNAMIC_TABLE, MATERIALIZED_VIEW);

    /** The kinds that a query can read. They share one namespace in a schema. */
    static final List<CatalogKind> READABLE = List.of(TABLE, VIEW, DYNAMIC_TABLE, MATERIALIZED_VIEW, STREAM);

    private final String storedName;
    private final int nameParts;
    private final String privileges;

    CatalogKind(String storedName, int depth, String privileges) {
        this.storedName = storedName;
        this.nameParts = depth;
        this.privileges = privileges;
    }

    /** Finds a kind by its keyword as written in a function argument: in any case, with spaces or underscores. */
    public static Optional<CatalogKind> fromKeyword(String text) {
        return Arrays.stream(values())
                .filter(kind -> kind.keyword().equalsIgnoreCase(text.replace('_', ' ')))
                .findFirst();
    }

    public int nameParts() {
        return nameParts;
    }

    /** The privileges that GRANT ALL gives, which is all but OWNERSHIP. */
    public List<String> privileges() {
        return privileges.isEmpty() ? List.of() : List.of(privileges.split(","));
    }

    /** The kind as written in SQL, such as {@code DYNAMIC TABLE}. */
    public String keyword() {
        return name().replace('_', ' ');
    }

    /** The kind as written after SHOW, such as {@code MASKING POLICIES}. */
    public String plural() {
        return keyword().replaceFirst("Y$", "IE") + "S";
    }

    /** The privilege on the container that creating such an object needs. Documented: a task graph has none of its own. */
    public String createPrivilege() {
        return "CREATE " + (this == TASK_GRAPH ? TASK : this).keyword();
    }

    public boolean isRoutine() {
        return this == FUNCTION || this == PROCEDURE;
    }

    public boolean isPolicy() {
        return this == MASKING_POLICY || this == ROW_ACCESS_POLICY;
    }

    /** The kind as written in error messages, such as {@code Dynamic table}. */
    public String label() {
        return keyword().charAt(0) + keyword().substring(1).toLowerCase(Locale.ROOT);
    }

    /** The spelling in the local store, which must never change. */
    @JsonValue
    String storedName() {
        return storedName;
    }
}
