package dev.dagctl.account.connection;

import dev.dagctl.model.Failure;
import dev.dagctl.model.TextFile;
import java.util.List;
import java.util.Locale;

/** Fetches the key or token that a connection points to, and checks that its way of logging in has what it needs. */
public final class Credentials {
    private static final List<String> PROVIDERS = List.of("AWS", "AZURE", "GCP", "OIDC");

    /** Beyond this, what stands where a path belongs is probably the secret itself. */
    private static final int LONGEST_PATH_SHOWN = 200;

    private Credentials() {}

    public static Settings complete(Settings settings, Environment environment) {
        Authenticator authenticator = Authenticator.of(settings);
        Settings complete = switch (authenticator) {
            case SNOWFLAKE_JWT -> withKey(settings, environment);
            case OAUTH, PROGRAMMATIC_ACCESS_TOKEN -> withToken(settings, environment);
            case WORKLOAD_IDENTITY -> withIdentity(settings, environment);
            case SNOWFLAKE,
                    USERNAME_PASSWORD_MFA,
                    OAUTH_CLIENT_CREDENTIALS,
                    OAUTH_AUTHORIZATION_CODE,
                    EXTERNALBROWSER,
                    OKTA -> settings;
        };
        for (Key key : authenticator.needs()) {
            if (!complete.has(key)) {
                throw missing(settings, key);
            }
        }
        return complete;
    }

    private static Failure missing(Settings settings, Key key) {
        if (key == Key.PASSWORD && !settings.has(Key.AUTHENTICATOR)) {
            return settings.mistake(
                    "no password is set",
                    settings.has(Key.TOKEN) || settings.has(Key.TOKEN_FILE_PATH)
                            ? "a token needs authenticator = \"PROGRAMMATIC_ACCESS_TOKEN\" or \"OAUTH\""
                            : "add password or private_key_file, or choose an authenticator");
        }
        return settings.mistake(
                "no %s is set".formatted(key), "add it to the connection, or set SNOWFLAKE_" + key.name());
    }

    private static Settings withKey(Settings settings, Environment environment) {
        if (settings.has(Key.PRIVATE_KEY_RAW) && settings.has(Key.PRIVATE_KEY_FILE)) {
            throw settings.mistake("both private_key_file and private_key_raw are set", "keep one");
        }
        if (!settings.has(Key.PRIVATE_KEY_RAW) && !settings.has(Key.PRIVATE_KEY_FILE)) {
            throw missing(settings, Key.PRIVATE_KEY_FILE);
        }
        // A key that went through a one-line variable often has its line ends written out.
        String pem = settings.has(Key.PRIVATE_KEY_RAW)
                ? settings.get(Key.PRIVATE_KEY_RAW).replace("\\n", "\n").strip()
                : read(settings, Key.PRIVATE_KEY_FILE, environment);
        if (!pem.contains("PRIVATE KEY-----")) {
            throw settings.mistake(
                    pem.contains("PUBLIC KEY-----")
                            ? "the key is the public one, not the private one"
                            : "the private key is not in PEM form",
                    "it should start with a line such as -----BEGIN PRIVATE KEY-----");
        }
        if (pem.contains("Proc-Type: 4,ENCRYPTED") || pem.contains("OPENSSH PRIVATE KEY")) {
            throw settings.mistake(
                    "the private key is not in PKCS#8 form", "convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc");
        }
        if (pem.contains("ENCRYPTED PRIVATE KEY") && !settings.has(Key.PRIVATE_KEY_FILE_PWD)) {
            throw settings.mistake(
                    "the private key is encrypted, and no passphrase is set",
                    "set PRIVATE_KEY_PASSPHRASE, or add private_key_file_pwd");
        }
        return settings.with(Key.PRIVATE_KEY_RAW, pem);
    }

    static Settings withToken(Settings settings, Environment environment) {
        return settings.has(Key.TOKEN_FILE_PATH) && !settings.has(Key.TOKEN)
                ? settings.with(Key.TOKEN, read(settings, Key.TOKEN_FILE_PATH, environment))
                : settings;
    }

    private static Settings withIdentity(Settings settings, Environment environment) {
        String provider = settings.get(Key.WORKLOAD_IDENTITY_PROVIDER).toUpperCase(Locale.ROOT);
        if (!PROVIDERS.contains(provider)) {
            throw settings.mistake("workload_identity_provider is none of " + String.join(", ", PROVIDERS), null);
        }
        Settings named = withToken(settings, environment).with(Key.WORKLOAD_IDENTITY_PROVIDER, provider);
        if (!provider.equals("OIDC") || named.has(Key.TOKEN)) {
            return named;
        }
        return named.with(
                Key.TOKEN,
                GitHubToken.fetch(environment)
                        .orElseThrow(() -> settings.mistake(
                                "no OIDC token is set",
                                "set token or token_file_path; in GitHub Actions, give the job id-token: write")));
    }

    private static String read(Settings settings, Key key, Environment environment) {
        String written = settings.get(key);
        if (written.contains("-----") || written.length() > LONGEST_PATH_SHOWN) {
            throw settings.mistake(
                    "%s is not the path of a file".formatted(key),
                    "the secret itself belongs in " + (key == Key.TOKEN_FILE_PATH ? Key.TOKEN : Key.PRIVATE_KEY_RAW));
        }
        String text;
        try {
            text = TextFile.read(environment.path(written)).strip();
        } catch (Failure unreadable) {
            throw settings.mistake("%s: %s".formatted(key, unreadable.reason()), null);
        }
        if (text.isEmpty()) {
            throw settings.mistake("%s: %s is empty".formatted(key, environment.path(written)), null);
        }
        return text;
    }
}
