package dev.dagctl.kinds;

import dev.dagctl.model.Value;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.Sql;
import java.util.Optional;

/** Two ways in, one {@link Value}: {@code etl_wh} in YAML and ETL_WH from SHOW come out equal. Empty is the default. */
public interface NormalForm {
    /** Throws {@link InvalidText} for a value that Snowflake would refuse. */
    Optional<Value> fromYaml(String written);

    /** Never fails, and gives back any value from its own {@link Value#text}. */
    Optional<Value> fromShow(String shown);

    Sql toSql(Value value);

    /** Whether YAML may give a list, which then arrives with commas between its items. */
    default boolean takesList() {
        return false;
    }

    /** The value as a plan shows it. */
    default String display(Value value) {
        return value.text();
    }
}
