package dev.dagctl.standin.protocol;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.session.Session;
import dev.dagctl.standin.statements.Account;
import dev.dagctl.standin.statements.Logins;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The endpoints that the JDBC driver and the Python connector call. Errors, too, are HTTP 200. */
public final class Server implements AutoCloseable {
    public static final String HOST = "127.0.0.1";
    private static final int MAX_REQUEST_BYTES = 32 << 20;
    private static final int MAX_SESSIONS = 2_000;
    private static final int TOKEN_SECONDS = 24 * 3600;
    private static final Pattern TOKEN = Pattern.compile("Snowflake Token=\"([^\"]*)\"");
    private static final Pattern RESULT = Pattern.compile("/queries/([0-9a-f-]+)/result");
    private static final Pattern STATUS = Pattern.compile("/monitoring/queries/([0-9a-f-]+)");
    private static final ObjectMapper JSON = new ObjectMapper();

    static {
        // Without it every small reply waits some 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final Account account;
    private final String password;
    private final HttpServer http;
    /** By token, the one that has been idle longest first. */
    private final Map<String, Client> clients = new LinkedHashMap<>(16, 0.75f, true);

    /** Starts listening. The password is the default user's. */
    public Server(Account account, String password, int port) {
        this.account = account;
        this.password = password;
        try {
            http = HttpServer.create(new InetSocketAddress(InetAddress.getAllByName(HOST)[0], port), 0);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on %s:%d: %s".formatted(HOST, port, e.getMessage()), e);
        }
        http.setExecutor(account.threads());
        http.createContext("/", this::handle);
        http.start();
    }

    public int port() {
        return http.getAddress().getPort();
    }

    @Override
    public void close() {
        http.stop(0);
    }

    /** An exception that leaves here, such as {@code ConnectionDropped}, closes the connection without a reply. */
    private void handle(HttpExchange exchange) throws IOException {
        int status = 200;
        ObjectNode reply;
        try {
            reply = route(exchange);
        } catch (BadRequest e) {
            status = e.status;
            reply = Replies.failure(Integer.toString(status), String.valueOf(e.getMessage()));
        } catch (SqlError e) {
            reply = Replies.error(e, "");
        }
        byte[] bytes = JSON.writeValueAsBytes(reply);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    private ObjectNode route(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Map<String, String> query = query(exchange.getRequestURI());
        JsonNode body = body(exchange);
        if (path.equals("/session/v1/login-request")) {
            return login(query, body.path("data"));
        }
        Matcher authorization =
                TOKEN.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
        String token = authorization.matches() ? authorization.group(1) : "";
        Client client;
        synchronized (clients) {
            client = clients.get(token);
        }
        if (client == null) {
            return Replies.failure("390111", "Session no longer exists.  New login required to access the service.");
        }
        Matcher result = RESULT.matcher(path);
        Matcher status = STATUS.matcher(path);
        if (result.matches()) {
            return client.result(result.group(1));
        }
        if (status.matches()) {
            return client.status(status.group(1));
        }
        return switch (path) {
            case "/queries/v1/query-request" ->
                client.query(query.getOrDefault("requestId", UUID.randomUUID().toString()), body);
            case "/queries/v1/abort-request" ->
                client.abort(body.path("requestId").asText());
            case "/session/heartbeat", "/telemetry/send" -> Replies.success(JSON.createObjectNode());
            case "/session" -> logout(token, client);
            default -> throw new BadRequest(404, "The local stand-in has no endpoint " + path);
        };
    }

    private ObjectNode login(Map<String, String> query, JsonNode data) {
        String user = data.path("LOGIN_NAME").asText();
        if (!data.path("PASSWORD").isTextual()
                || !Logins.accepts(
                        account.catalog(), user, data.path("PASSWORD").asText(), password)) {
            throw Logins.refused();
        }
        Map<String, String> login = new HashMap<>();
        data.path("SESSION_PARAMETERS")
                .properties()
                .forEach(parameter ->
                        login.put(parameter.getKey(), parameter.getValue().asText()));
        login.put("user", user);
        Map.of("databaseName", "database", "schemaName", "schema", "warehouse", "warehouse", "roleName", "role")
                .forEach((sent, key) -> login.put(key, query.getOrDefault(sent, "")));
        Session session = Logins.open(account, login);
        String token = UUID.randomUUID().toString();
        synchronized (clients) {
            clients.put(token, new Client(account, session));
            if (clients.size() > MAX_SESSIONS) {
                Map.Entry<String, Client> idlest = clients.entrySet().iterator().next();
                logout(idlest.getKey(), idlest.getValue());
            }
        }
        ObjectNode reply = Replies.login(session);
        reply.put("token", token).put("masterToken", token);
        reply.put("validityInSeconds", TOKEN_SECONDS).put("masterValidityInSeconds", TOKEN_SECONDS);
        return Replies.success(reply);
    }

    private ObjectNode logout(String token, Client client) {
        synchronized (clients) {
            clients.remove(token);
        }
        client.close();
        return Replies.success(JSON.createObjectNode());
    }

    private static JsonNode body(HttpExchange exchange) throws IOException {
        boolean gzip = "gzip".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Content-Encoding"));
        try (InputStream in = gzip ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody()) {
            byte[] bytes = in.readNBytes(MAX_REQUEST_BYTES + 1);
            if (bytes.length > MAX_REQUEST_BYTES) {
                throw new BadRequest(400, "The request is larger than " + MAX_REQUEST_BYTES + " bytes");
            }
            return JSON.readTree(bytes);
        } catch (JsonProcessingException | ZipException | EOFException e) {
            throw new BadRequest(400, "The request is not valid JSON");
        }
    }

    private static Map<String, String> query(URI uri) {
        Map<String, String> values = new HashMap<>();
        for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                values.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
            }
        }
        return values;
    }

    private static final class BadRequest extends RuntimeException {
        private final int status;

        BadRequest(int status, String message) {
            super(message);
            this.status = status;
        }
    }
}
