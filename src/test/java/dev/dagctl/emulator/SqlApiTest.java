package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dagctl.emulator.fault.RequestInterceptor.RequestAction;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Duration;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests the SQL API v2 endpoints over plain HTTP. */
class SqlApiTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private record Reply(int status, JsonNode body, boolean compressed) {
        String text(String pointer) {
            return body.at(pointer).isTextual()
                    ? body.at(pointer).asText()
                    : body.at(pointer).toString();
        }

        String handle() {
            return "/" + text("/statementHandle");
        }

        String outcome() {
            return status + " " + text("/code");
        }
    }

    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private String token = account.emulator.endpoint().password();
    private String tokenType = "OAUTH";

    @Test
    void bindsValuesAndEncodesEachType() throws Exception {

        Reply bound = submit(
                "",
                "SELECT ?, TRUE, NULL, '2020-01-01'::DATE, '23:01:59'::TIME(0), '2021-03-19 18:06:59 +0100'::TIMESTAMP_TZ",
                "bindings",
                Map.of("1", Map.of("type", "FIXED", "value", "12")));
        assertThat(bound.text("/data"))
                .isEqualTo("[[\"12\",\"true\",null,\"18262\",\"82919.000000000\",\"1616173619.000000000 1500\"]]");
    }

    @Test
    void runsEachSubmissionInItsOwnSessionAndPartitionsResults() throws Exception {
        account.emulator.limitSqlApi(2, Duration.ofMinutes(1));
        Reply several = submit(
                "",
                "CREATE TABLE t (a INT); BEGIN; INSERT INTO t VALUES (1), (2), (3); COMMIT; USE SCHEMA public",
                "parameters",
                Map.of("MULTI_STATEMENT_COUNT", "0"));
        assertThat(get("/" + several.text("/statementHandles/2")).text("/stats/numRowsInserted"))
                .isEqualTo("3");
        Reply rows = submit("", "SELECT a FROM t ORDER BY a");
        assertThat(rows.text("/data") + rows.text("/resultSetMetaData/partitionInfo/1/rowCount"))
                .isEqualTo("[[\"1\"],[\"2\"]]1");
        assertThat(get(rows.handle() + "?partition=1"))
                .isEqualTo(new Reply(200, JSON.readTree("{\"data\":[[\"3\"]]}"), true));

        assertThat(submit(
                                "",
                                "DELETE FROM t WHERE a = 1; SELECT nope; DELETE FROM t",
                                "parameters",
                                Map.of("multi_statement_count", "3"))
                        .outcome())
                .isEqualTo("422 100132");
        submit("", "BEGIN; DELETE FROM t", "parameters", Map.of("MULTI_STATEMENT_COUNT", "2"));
        account.sql.run("UPDATE t SET a = -a");
        assertThat(account.sql.rows("SELECT a FROM t ORDER BY a")).containsExactly("-3", "-2");
    }

    @Test
    void reportsEachKindOfBadRequest() throws Exception {
        assertThat(submit("", "SELECT nope").outcome()).isEqualTo("422 000904");
        assertThat(submit("", "USE SCHEMA public").status()).isEqualTo(422);
        assertThat(submit("", "SELECT 1", "parameters", Map.of("AUTOCOMMIT", "false"))
                        .outcome())
                .isEqualTo("400 390142");
        assertThat(submit("", "SELECT CURRENT_DATABASE()", "database", "d").text("/data"))
                .isEqualTo("[[null]]");
        assertThat(List.of(
                        get("").status(), get("/a/b").status(), get("/unknown").status()))
                .containsExactly(405, 404, 422);
    }

    @Test
    void aPolledStatementCanTimeOutOrBeCancelled() throws Exception {
        account.emulator.limitSqlApi(2, Duration.ZERO);
        Reply slow = submit("", "CALL SYSTEM$WAIT(600)", "timeout", 5);
        Reply cancelled = submit("", "CALL SYSTEM$WAIT(600)");
        assertThat(List.of(slow.outcome(), get(slow.handle()).outcome())).containsOnly("202 333334");
        assertThat(send(cancelled.handle() + "/cancel", "").outcome()).isEqualTo("200 000604");
        account.advance(Duration.ofSeconds(5));
        assertThat(List.of(ended(slow).outcome(), ended(cancelled).outcome()))
                .containsExactly("408 000630", "422 000604");
    }

    @Test
    void aRetriedRequestRunsOnlyOnce() throws Exception {
        account.sql.run("CREATE TABLE t (a INT)");
        account.emulator.limitSqlApi(2, Duration.ofMinutes(1));
        Deque<RequestAction> faults = new ConcurrentLinkedDeque<>(
                List.of(RequestAction.reject(429), RequestAction.failAfter(504), RequestAction.LOSE_REPLY));
        account.emulator.interceptRequests(request -> Objects.requireNonNullElse(faults.poll(), RequestAction.PROCEED));
        String insert = "INSERT INTO t VALUES (1)";
        assertThat(submit("?requestId=1", insert).outcome()).isEqualTo("429 390505");
        assertThat(submit("?requestId=1&retry=true", insert).status()).isEqualTo(504);
        assertThatThrownBy(() -> submit("?requestId=1&retry=true", insert)).isInstanceOf(IOException.class);
        assertThat(submit("?requestId=1&retry=true", insert).status()).isEqualTo(200);
        assertThat(account.sql.rows("SELECT a FROM t")).hasSize(1);
        submit("?requestId=1", insert);
        assertThat(account.sql.rows("SELECT a FROM t")).hasSize(2);
    }

    @Test
    void acceptsAJwtOnlyFromARegisteredKeyAndForOneHour() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair keys = generator.generateKeyPair();
        String fingerprint = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-256")
                        .digest(keys.getPublic().getEncoded()));
        long issued = AccountFixture.START.getEpochSecond();
        String signed = encoded(JSON.writeValueAsBytes(Map.of("alg", "RS256"))) + "."
                + encoded(JSON.writeValueAsBytes(Map.of(
                        "sub",
                        "LOCAL.CI",
                        "iss",
                        "LOCAL.CI.SHA256:" + fingerprint,
                        "iat",
                        issued,
                        "exp",
                        issued + 9_000)));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(keys.getPrivate());
        signature.update(signed.getBytes(StandardCharsets.US_ASCII));
        Reply others = submit("", "SELECT 1");
        token = signed + "." + encoded(signature.sign());
        assertThat(submit("", "SELECT 1").outcome()).isEqualTo("401 390303");

        tokenType = "KEYPAIR_JWT";
        account.sql.run("CREATE USER ci");
        assertThat(submit("", "SELECT 1").outcome()).isEqualTo("401 390144");
        account.sql.assertFails("ALTER USER ci SET RSA_PUBLIC_KEY = 'AAAA'", "Invalid Public key");
        account.sql.assertFails(
                "ALTER USER ci SET WORKLOAD_IDENTITY = (TYPE = OIDC ISSUER = 'https://example.com')",
                "Unsupported feature");
        account.sql.run("ALTER USER ci SET RSA_PUBLIC_KEY = '"
                + Base64.getEncoder().encodeToString(keys.getPublic().getEncoded()) + "'");
        assertThat(submit("", "SELECT CURRENT_USER()").text("/data/0/0")).isEqualTo("CI");
        assertThat(get(others.handle()).outcome()).isEqualTo("422 000709");
        String valid = token;
        token = signed + "." + encoded(new byte[256]);
        assertThat(submit("", "SELECT 1").status()).isEqualTo(401);
        token = valid;
        account.advance(Duration.ofHours(1));
        assertThat(submit("", "SELECT 1").status()).isEqualTo(401);
    }

    @Test
    void rejectsAMalformedJwt() throws Exception {
        tokenType = "KEYPAIR_JWT";
        String rs256 = "{\"alg\":\"RS256\"}";
        for (List<String> parts : List.of(
                List.of("text"),
                List.of("null", "{}", "x"),
                List.of("{\"alg\":\"none\"}", "{}", ""),
                List.of(rs256, "null", "x"),
                List.of(rs256, "{}", "x"),
                List.of(rs256, "{\"exp\":\"soon\"}", "x"))) {
            token = String.join(
                    ".",
                    parts.stream()
                            .map(part -> encoded(part.getBytes(StandardCharsets.UTF_8)))
                            .toList());
            assertThat(submit("", "SELECT 1").outcome()).as("%s", parts).isEqualTo("401 390144");
        }
    }

    private static String encoded(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private Reply ended(Reply submitted) throws IOException, InterruptedException {
        Reply reply = get(submitted.handle());
        return reply.status() == 202 ? ended(reply) : reply;
    }

    /** Submits a statement; {@code more} gives further fields of the body, as alternating names and values. */
    private Reply submit(String query, String statement, Object... more) throws IOException, InterruptedException {
        Map<Object, Object> body = new HashMap<>(Map.of("statement", statement, "database", "D", "schema", "S"));
        for (int i = 0; i < more.length; i += 2) {
            body.put(more[i], more[i + 1]);
        }
        return send(query, JSON.writeValueAsString(body));
    }

    private Reply get(String path) throws IOException, InterruptedException {
        return send(path, null);
    }

    private Reply send(String path, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + account.emulator.endpoint().port() + "/api/v2/statements" + path))
                .headers(
                        "Authorization",
                        "Bearer " + token,
                        "X-Snowflake-Authorization-Token-Type",
                        tokenType,
                        "Content-Type",
                        "application/json",
                        "Accept",
                        "application/json")
                .method(body == null ? "GET" : "POST", HttpRequest.BodyPublishers.ofString(Objects.toString(body, "")))
                .build();
        HttpResponse<InputStream> response = HTTP.send(request, HttpResponse.BodyHandlers.ofInputStream());
        boolean compressed = response.headers().firstValue("Content-Encoding").isPresent();
        return new Reply(
                response.statusCode(),
                JSON.readTree(compressed ? new GZIPInputStream(response.body()) : response.body()),
                compressed);
    }
}
