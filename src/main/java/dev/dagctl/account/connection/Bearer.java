package dev.dagctl.account.connection;

import dev.dagctl.model.Failure;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.regex.Pattern;
import net.snowflake.client.internal.core.SFException;
import net.snowflake.client.internal.core.SecurityUtil;
import net.snowflake.client.internal.core.SessionUtil;

/** What proves who we are in each request to the SQL API, which has no login. */
final class Bearer {
    /** A signed token lives for a minute and GitHub's for a few, while a release may take hours. */
    private static final Duration RENEW_AFTER = Duration.ofSeconds(20);

    private static final Pattern FITS_A_HEADER = Pattern.compile("[!-~]+");

    /** The type is empty where the account has to tell it from the token. */
    private record Token(String type, String value) {}

    private final Settings configured;
    private final Environment environment;
    private final InstantSource clock;
    private Token token;
    private Instant made;

    Bearer(Settings configured, Environment environment, InstantSource clock) {
        this.configured = configured;
        this.environment = environment;
        this.clock = clock;
        this.token = make(configured, environment);
        this.made = clock.instant();
    }

    synchronized void sign(HttpRequest.Builder request) {
        if (clock.instant().isAfter(made.plus(RENEW_AFTER))) {
            made = clock.instant();
            try {
                token = make(configured, environment);
            } catch (Failure unavailable) {
                // The old one may still do, and if not the account says so.
            }
        }
        request.header("Authorization", "Bearer " + token.value());
        if (!token.type().isEmpty()) {
            request.header("X-Snowflake-Authorization-Token-Type", token.type());
        }
    }

    synchronized String withoutSecrets(String text) {
        return configured.with(Key.TOKEN, token.value()).withoutSecrets(text);
    }

    private static Token make(Settings configured, Environment environment) {
        Authenticator authenticator = Authenticator.of(configured);
        Token token = switch (authenticator) {
            case SNOWFLAKE -> new Token("", tokenOrPassword(Credentials.withToken(configured, environment)));
            case SNOWFLAKE_JWT -> new Token("KEYPAIR_JWT", signed(Credentials.complete(configured, environment)));
            case OAUTH, PROGRAMMATIC_ACCESS_TOKEN ->
                new Token(
                        authenticator.name(),
                        Credentials.complete(configured, environment)
                                .get(Key.TOKEN)
                                .strip());
            case WORKLOAD_IDENTITY ->
                new Token("WORKLOAD_IDENTITY_FEDERATION", identity(Credentials.complete(configured, environment)));
            case USERNAME_PASSWORD_MFA, OAUTH_CLIENT_CREDENTIALS, OAUTH_AUTHORIZATION_CODE, EXTERNALBROWSER, OKTA ->
                throw needsTheDriver(configured, authenticator.name());
        };
        if (!FITS_A_HEADER.matcher(token.value()).matches()) {
            throw configured.mistake(
                    "the SQL API needs a key or an access token, and what is set is not one",
                    "add private_key_file or token, or use --transport jdbc");
        }
        return token;
    }

    /** Access tokens are often stored as the password. */
    private static String tokenOrPassword(Settings settings) {
        return settings.get(settings.has(Key.TOKEN) ? Key.TOKEN : Key.PASSWORD).strip();
    }

    /** The driver signs, so that a key that works over one transport works over the other. */
    private static String signed(Settings settings) {
        SecurityUtil.addBouncyCastleProvider();
        try {
            return SessionUtil.generateJWTToken(
                    null,
                    null,
                    Login.encodedKey(settings),
                    settings.has(Key.PRIVATE_KEY_FILE_PWD) ? settings.get(Key.PRIVATE_KEY_FILE_PWD) : null,
                    settings.loginAccount(),
                    settings.get(Key.USER));
        } catch (SFException | ClassCastException unusable) {
            throw settings.mistake(Login.unusableKey(settings), null);
        }
    }

    private static String identity(Settings settings) {
        String provider = settings.get(Key.WORKLOAD_IDENTITY_PROVIDER);
        if (!settings.has(Key.TOKEN)) {
            throw needsTheDriver(settings, "workload identity from " + provider);
        }
        return "WIF.%s.%s".formatted(provider, settings.get(Key.TOKEN).strip());
    }

    private static Failure needsTheDriver(Settings settings, String way) {
        return settings.mistake(
                "%s does not work over the SQL API".formatted(way), "use a key pair or a token, or --transport jdbc");
    }
}
