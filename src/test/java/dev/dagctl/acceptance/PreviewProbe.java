package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs previews for a test, and reads production before and after each. */
record PreviewProbe(CliHarness cli) {
    /** Runs a preview, which must leave the account as it was, and returns its JSON. */
    JsonNode preview(int exitCode, String... options) {
        List<String> before = production();
        CommandResult result = cli.run(Stream.concat(Stream.of("preview", "--format", "json"), Stream.of(options))
                .toArray(String[]::new));
        result.assertExit(exitCode);
        assertThat(production()).isEqualTo(before);
        assertThat(scratchSchemas()).isEmpty();
        return result.json();
    }

    /** Returns each table as "name before>after +added -removed ~changed". */
    static List<String> tables(JsonNode preview) {
        return preview.get("tables")
                .valueStream()
                .map(table -> "%s %s>%s +%s -%s ~%s"
                        .formatted(
                                table.get("name").asText(),
                                table.get("rows_before"),
                                table.get("rows_after"),
                                table.get("added"),
                                table.get("removed"),
                                table.get("changed")))
                .toList();
    }

    /** Returns the fields of each element of a list, joined by ": ". */
    static List<String> lines(JsonNode list, String... fields) {
        return list.valueStream()
                .map(item ->
                        Stream.of(fields).map(field -> item.get(field).asText()).collect(Collectors.joining(": ")))
                .toList();
    }

    List<String> scratchSchemas() {
        return cli.rows("SHOW SCHEMAS LIKE 'DAGCTL_PREVIEW%' IN ACCOUNT", "name");
    }

    /** Lists the objects of DB's own schemas, with the rows of each table and stream and each sequence's next value. */
    List<String> production() {
        List<String> state = new ArrayList<>();
        for (String schema : cli.rows("SHOW SCHEMAS IN DATABASE DB", "name")) {
            if (schema.startsWith("DAGCTL_PREVIEW") || schema.equals("INFORMATION_SCHEMA") || schema.equals("PUBLIC")) {
                continue;
            }
            String in = " IN SCHEMA DB." + schema;
            for (String kind : List.of("TABLES", "STREAMS")) {
                for (String name : cli.rows("SHOW " + kind + in, "name")) {
                    state.add(
                            name + cli.rows("SELECT COUNT(*), HASH_AGG(*) FROM DB.%s.\"%s\"".formatted(schema, name)));
                }
            }
            state.addAll(cli.rows("SHOW TABLES" + in, "name", "created_on", "change_tracking"));
            state.addAll(cli.rows("SHOW DYNAMIC TABLES" + in, "text", "data_timestamp"));
            state.addAll(cli.rows("SHOW VIEWS" + in, "text"));
            state.addAll(cli.rows("SHOW TASKS" + in, "name", "state", "definition"));
            state.addAll(cli.rows("SHOW SEQUENCES" + in, "name", "next_value"));
            state.addAll(cli.rows("SHOW PROCEDURES" + in, "name", "created_on"));
            state.addAll(cli.rows("SHOW USER FUNCTIONS" + in, "name", "created_on"));
        }
        return state;
    }
}
