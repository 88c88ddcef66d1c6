package dev.dagctl.account.connection;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.snowflake.client.api.driver.SnowflakeDriver;
import net.snowflake.client.api.exception.ErrorCode;

/** Logs in through the JDBC driver. A failed login is reported within seconds, with a one-line reason. */
public final class JdbcLogin {
    static final int LOGIN_SECONDS = 10;
    private static final int INTERACTIVE_LOGIN_SECONDS = 120;
    static final int MAX_SECONDS = 86_400;
    private static final int RETRIES = 2;
    private static final int MAX_RETRIES = 100;
    private static final int MAX_REASON_LENGTH = 400;
    private static final Pattern HTTP_STATUS = Pattern.compile("HTTP status=(\\d{3})");

    private JdbcLogin() {}

    /**
     * Initializes the driver in the background. Most of that time goes to its cryptography library, whose jar is signed
     * and so cannot be in the class-data archive.
     */
    public static void preloadDriver() {
        // The task keeps a failure to itself. The login then meets the same failure, and reports it.
        Thread thread = new Thread(new FutureTask<>(() -> SnowflakeDriver.INSTANCE), "driver");
        thread.setDaemon(true);
        thread.start();
    }

    public static Connection open(ConnectionSettings settings, String queryTag) {
        int seconds = loginTimeoutSeconds(settings);
        Properties properties = properties(settings);
        properties.setProperty("QUERY_TAG", queryTag);
        String url = "jdbc:snowflake://%s/".formatted(settings.address());

        // The driver's own timeout covers neither the DNS lookup nor a server that accepts the connection and never
        // replies.
        FutureTask<Connection> login = new FutureTask<>(() -> {
            checkReachable(settings);
            return SnowflakeDriver.INSTANCE.connect(url, properties);
        });
        Thread thread = new Thread(login, "login");
        thread.setDaemon(true);
        thread.start();
        try {
            return login.get(seconds, TimeUnit.SECONDS);
        } catch (ExecutionException failed) {
            throw loginError(Objects.requireNonNull(failed.getCause()), settings);
        } catch (TimeoutException noReply) {
            throw settings.error(
                    "no answer from %s within %s s".formatted(settings.address(), seconds),
                    "check account and host; login_timeout allows more time");
        } catch (InterruptedException interrupted) {
            throw DagctlException.interrupted(interrupted);
        } finally {
            login.cancel(true);
        }
    }

    static Properties properties(ConnectionSettings settings) {
        Authenticator authenticator = Authenticator.of(settings);
        int loginSeconds = loginTimeoutSeconds(settings);
        Properties properties = new Properties();
        settings.values().forEach((key, value) -> {
            if (!key.driverProperty().isEmpty()) {
                properties.setProperty(key.driverProperty(), value);
            }
        });
        properties.setProperty("account", settings.loginAccount());
        properties.setProperty(
                "authenticator",
                authenticator == Authenticator.OKTA ? settings.get(ConnectionKey.AUTHENTICATOR) : authenticator.name());
        if (authenticator == Authenticator.SNOWFLAKE_JWT) {
            properties.setProperty("private_key_base64", encodedKey(settings));
        }
        String cached = Boolean.toString(
                settings.flag(ConnectionKey.CLIENT_STORE_TEMPORARY_CREDENTIAL, authenticator.opensBrowser()));
        // The driver reads the first property on macOS and Windows, and the second on Linux.
        properties.setProperty("clientStoreTemporaryCredential", cached);
        properties.setProperty("CLIENT_STORE_TEMPORARY_CREDENTIAL", cached);
        if (settings.has(ConnectionKey.OCSP_FAIL_OPEN)) {
            properties.setProperty("ocspFailOpen", Boolean.toString(settings.flag(ConnectionKey.OCSP_FAIL_OPEN, true)));
        }
        if (!settings.encrypted()) {
            properties.setProperty("ssl", "off");
            properties.setProperty("disableOCSPChecks", "true");
        }
        if (settings.has(ConnectionKey.PROXY_HOST)) {
            properties.setProperty("useProxy", "true");
        }
        properties.setProperty("allowUnderscoresInHost", "true");
        properties.setProperty("loginTimeout", Integer.toString(loginSeconds));
        properties.setProperty("BROWSER_RESPONSE_TIMEOUT", Integer.toString(loginSeconds));
        properties.setProperty(
                "networkTimeout",
                Integer.toString(settings.number(ConnectionKey.NETWORK_TIMEOUT, 0, MAX_SECONDS) * 1000));
        properties.setProperty("maxHttpRetries", Integer.toString(retries(settings)));
        properties.setProperty("application", "dagctl");
        // A release can take longer than the session token is valid, and a browser or one-time login cannot be repeated
        // unattended.
        properties.setProperty("CLIENT_SESSION_KEEP_ALIVE", "true");
        // Without this, the driver drops a timestamp's offset and truncates a time to milliseconds.
        properties.setProperty("JDBC_USE_SESSION_TIMEZONE", "true");
        properties.setProperty("disablePlatformDetection", "true");
        properties.setProperty("CLIENT_TELEMETRY_ENABLED", "false");
        properties.setProperty("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");
        return properties;
    }

    /** Fails fast on a closed port or an unknown host, which the driver would retry until its timeout. */
    private static void checkReachable(ConnectionSettings settings) throws IOException {
        if (settings.has(ConnectionKey.PROXY_HOST) || Boolean.getBoolean("http.useProxy")) {
            return;
        }
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(settings.host(), settings.port()), LOGIN_SECONDS * 1000);
        }
    }

    private static DagctlException loginError(Throwable failed, ConnectionSettings settings) {
        int code = failed instanceof SQLException sqlError ? sqlError.getErrorCode() : 0;
        if (failed instanceof IOException || code == ErrorCode.NETWORK_ERROR.getMessageCode()) {
            return unreachable(settings, reason(failed, settings), failed);
        }
        boolean aboutKey = code == ErrorCode.INVALID_OR_UNSUPPORTED_PRIVATE_KEY.getMessageCode()
                || code == ErrorCode.FAILED_TO_GENERATE_JWT.getMessageCode();
        String what = aboutKey ? unusableKeyMessage(settings) : "login failed: " + reason(failed, settings);
        return new DagctlException(settings.error(what, null).reason(), null, settings.withoutSecrets(failed));
    }

    static DagctlException unreachable(ConnectionSettings settings, String reason, Throwable failed) {
        return new DagctlException(
                settings.error("cannot reach %s: %s".formatted(settings.address(), reason), null)
                        .reason(),
                settings.has(ConnectionKey.HOST) ? "check host, port and protocol" : "check account: myorg-myaccount",
                settings.withoutSecrets(failed));
    }

    static String unusableKeyMessage(ConnectionSettings settings) {
        return settings.has(ConnectionKey.PRIVATE_KEY_FILE_PWD)
                ? "the passphrase does not open the private key, or the key is not an RSA key"
                : "the private key is damaged, or is not an RSA key";
    }

    /** Returns the private key as the driver expects it: the whole PEM text, encoded in Base64. */
    static String encodedKey(ConnectionSettings settings) {
        return Base64.getEncoder()
                .encodeToString(settings.get(ConnectionKey.PRIVATE_KEY_RAW).getBytes(StandardCharsets.UTF_8));
    }

    private static int loginTimeoutSeconds(ConnectionSettings settings) {
        return settings.number(
                ConnectionKey.LOGIN_TIMEOUT,
                Authenticator.of(settings).waitsForPerson() ? INTERACTIVE_LOGIN_SECONDS : LOGIN_SECONDS,
                MAX_SECONDS);
    }

    static int retries(ConnectionSettings settings) {
        return settings.number(ConnectionKey.MAX_HTTP_RETRIES, RETRIES, MAX_RETRIES);
    }

    /** Returns the underlying reason for a failure, without the driver's boilerplate. */
    public static String reason(Throwable failed, ConnectionSettings settings) {
        if (failed instanceof UnknownHostException) {
            return "no such host";
        }
        String message = Objects.requireNonNullElse(failed.getMessage(), failed.toString());
        Matcher status = HTTP_STATUS.matcher(message);
        String reason = status.find()
                ? "HTTP status " + status.group(1)
                : Messages.joinLines(settings.withoutSecrets(message))
                        .replaceFirst("^JDBC driver encountered communication error\\. Message: ", "")
                        .replaceFirst("^Exception encountered for HTTP request: ", "");
        return reason.length() > MAX_REASON_LENGTH ? reason.substring(0, MAX_REASON_LENGTH) + "..." : reason;
    }
}
