package dev.dagctl.account.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.release.SavedPlan;
import dev.dagctl.sql.name.SchemaName;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the documents that earlier versions stored, converts them to the model, and writes them back. */
class StoredJsonTest {
    private static final SchemaName SCHEMA = SchemaName.parse("DB.S");

    @TempDir
    Path directory;

    /** A stored document, and what dagctl writes after reading it. */
    private record RoundTrip(JsonNode sample, String written) {
        RoundTrip(String text, Record rewritten) {
            this(StoredJson.read(text, "the sample"), StoredJson.write(rewritten));
        }
    }

    @Test
    void writesTheDocumentsOfFormat2BackUnchangedButForTheirVersion() throws IOException, SQLException {
        assertThat(roundTrips(2))
                .hasSizeGreaterThan(20)
                .allSatisfy(trip -> assertThat(trip.written().replace("{\"format\":3", "{\"format\":2"))
                        .isEqualTo(trip.sample().toString()));
    }

    @Test
    void keepsEveryValueOfTheDocumentsOfFormat1() throws IOException, SQLException {
        assertThat(roundTrips(1))
                .hasSizeGreaterThan(15)
                .allSatisfy(trip -> assertContains(Json.parse(trip.written()), trip.sample()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void writesASavedPlanBackUnchanged(int format) throws IOException {
        String sample =
                Files.readString(samples(format).resolve("release.plan")).replace("\r\n", "\n");

        // The plan keeps its format, which its digest depends on. The definition in it is upgraded.
        assertThat(SavedPlan.parse(sample, "p").toJson())
                .isEqualToNormalizingNewlines(sample.replace("    \"format\" : " + format, "    \"format\" : 3"));
    }

    @Test
    void aHeadOfFormat1HasUnknownGrantsAndNoOrigin() {
        StoredHead stored = read("{\"format\":1,\"last\":4}", StoredHead.class);

        assertThat(stored.schema()).isNull();
        assertThat(stored.toModel().granted()).isEmpty();
        assertThat(stored.toModel().altered()).isEmpty();
        assertThat(stored.toModel().open()).isEmpty();
    }

    @Test
    void everyEnumConstantKeepsItsStoredSpelling() {
        record Constants(List<Object> all) {}
        List<Object> constants = Stream.<Object[]>of(
                        DeployStrategy.values(),
                        EnabledSetting.values(),
                        OpenRelease.Stage.values(),
                        TaskStatus.Position.values(),
                        JournalEntry.Outcome.values())
                .flatMap(Stream::of)
                .toList();

        assertThat(Json.parse(StoredJson.write(new Constants(constants))).path("all"))
                .map(JsonNode::asText)
                .containsExactly(
                        "REPLACE",
                        "IN_PLACE",
                        "ATOMIC",
                        "AUTO",
                        "TRUE",
                        "FALSE",
                        "PREPARING",
                        "SWITCHING",
                        "FORWARD_ONLY",
                        "GOING_BACK",
                        "ROOT",
                        "MANUAL",
                        "BELOW",
                        "OPEN",
                        "DONE",
                        "UNDONE",
                        "INTERRUPTED");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "hello",
                "{}",
                "{'format':2,'last':'many'}",
                "{'format':2,'schema':'A.B.C.D'}",
                "{'format':2,'deployed':{'no colon':'x'}}",
                "{'format':2,'deployed':[]}",
                "{'format':2,'seals':[null]}",
                "{'format':2,'open':{'number':1}}",
                "{'format':2,'altered':{'TASK:DB.S.T':{'at':'noon'}}}"
            })
    void reportsADamagedDocument(String text) {
        assertThatThrownBy(() -> read(text.replace('\'', '"'), StoredHead.class))
                .isInstanceOf(DagctlException.class)
                .hasMessage("the sample is damaged, or was not written by dagctl");
    }

    @Test
    void reportsALaterFormatBeforeReadingItsProperties() {
        assertThatThrownBy(() -> read("{\"format\":4,\"last\":{}}", StoredHead.class))
                .hasMessage("the sample has format 4, and this dagctl reads up to 3");
    }

    private static void assertContains(JsonNode written, JsonNode sample) {
        if (!sample.isObject()) {
            assertThat(written).isEqualTo(sample);
        }
        sample.forEachEntry((name, value) -> {
            if (!name.equals("format")) {
                assertContains(written.path(name), value);
            }
        });
    }

    private List<RoundTrip> roundTrips(int format) throws IOException, SQLException {
        List<RoundTrip> trips = new ArrayList<>();
        try (FileSystem zip = FileSystems.newFileSystem(samples(format).resolve("store.zip"))) {
            Files.readAllLines(zip.getPath("catalog.jsonl")).stream()
                    .flatMap(line -> Json.parse(line).findValuesAsText("COMMENT").stream())
                    .filter(comment -> comment.startsWith("{") || comment.startsWith("The journal"))
                    .forEach(comment -> trips.add(rewriteComment(comment)));
            Files.copy(zip.getPath("standin-data/rows-1.duckdb"), directory.resolve("rows.duckdb"));
        }
        try (Connection rows = new DuckDBDriver()
                        .connect("jdbc:duckdb:" + directory.resolve("rows.duckdb"), new Properties());
                Statement statement = rows.createStatement()) {
            String journal;
            // The emulator gives tables and columns generated names. Only the journal has four columns.
            try (ResultSet table =
                    statement.executeQuery("SELECT table_name FROM duckdb_tables() WHERE column_count = 4")) {
                assertThat(table.next()).isTrue();
                journal = table.getString(1);
            }
            try (ResultSet row = statement.executeQuery("SELECT * FROM " + journal)) {
                while (row.next()) {
                    trips.add(rewriteRow(row.getString(2), row.getString(4)));
                }
            }
        }
        return trips;
    }

    private static RoundTrip rewriteComment(String comment) {
        if (comment.startsWith("The journal")) {
            String head = comment.replaceAll(".*\\[|]", "");
            return new RoundTrip(
                    head, StoredHead.of(SCHEMA, read(head, StoredHead.class).toModel()));
        }
        return new RoundTrip(
                comment,
                Json.parse(comment).has("expires")
                        ? read(comment, StoredLock.class)
                        : StoredPauseNote.of(
                                SCHEMA, read(comment, StoredPauseNote.class).toModel()));
    }

    private static RoundTrip rewriteRow(String part, String content) {
        return new RoundTrip(
                content,
                switch (part) {
                    case "ENTRY" ->
                        StoredEntry.of(read(content, StoredEntry.class).toModel(1, SCHEMA, JournalEntry.Outcome.DONE));
                    case "OUTCOME" -> read(content, StoredOutcome.class);
                    default ->
                        StoredDesiredState.of(
                                read(content, StoredDesiredState.class).toModel());
                });
    }

    private static <T extends Record> T read(String text, Class<T> type) {
        return StoredJson.read(text, "the sample", type);
    }

    private static Path samples(int format) {
        return Path.of("src/test/resources/format-" + format);
    }
}
