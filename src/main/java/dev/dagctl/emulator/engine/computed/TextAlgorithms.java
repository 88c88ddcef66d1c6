package dev.dagctl.emulator.engine.computed;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Digests, name-based UUIDs and measures of similarity. Bytes are passed as hexadecimal text. */
final class TextAlgorithms {
    private static final HexFormat HEX = HexFormat.of();
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** The 256 letters from here on have no combining forms, so each is one character to every string function. */
    private static final int FIRST_LETTER = 0x100;

    private static final double BOOST_THRESHOLD = 0.7;
    private static final int MAX_BOOSTED_PREFIX = 4;

    private TextAlgorithms() {}

    static String digest(String bytes, String algorithm) {
        try {
            return HEX.formatHex(MessageDigest.getInstance(algorithm).digest(HEX.parseHex(bytes)));
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
    }

    /** Returns the version 5 UUID of RFC 4122, or null if the namespace is not a UUID. */
    static @Nullable String namedUuid(String namespace, String name) {
        if (!UUID.matcher(namespace).matches()) {
            return null;
        }
        byte[] hash = HEX.parseHex(
                digest(namespace.replace("-", "") + HEX.formatHex(name.getBytes(StandardCharsets.UTF_8)), "SHA-1"));
        hash[6] = (byte) ((hash[6] & 0x0f) | 0x50);
        hash[8] = (byte) ((hash[8] & 0x3f) | 0x80);
        return HEX.formatHex(hash, 0, 16).replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
    }

    static int editDistance(String one, String other) {
        Map<Integer, Character> alphabet = new HashMap<>();
        return LevenshteinDistance.getDefaultInstance().apply(narrowed(one, alphabet), narrowed(other, alphabet));
    }

    /**
     * Returns the similarity as a whole percentage, ignoring letter case. As in Winkler's own version, and unlike in
     * Commons Text, half a transposition does not count.
     */
    static int jaroWinkler(String oneText, String otherText) {
        int[] one = oneText.toLowerCase(Locale.ROOT).codePoints().toArray();
        int[] other = otherText.toLowerCase(Locale.ROOT).codePoints().toArray();
        int reach = Math.max(0, Math.max(one.length, other.length) / 2 - 1);
        BitSet taken = new BitSet();
        List<Integer> matched = new ArrayList<>();
        for (int index = 0; index < one.length; index++) {
            for (int at = Math.max(0, index - reach); at < Math.min(other.length, index + reach + 1); at++) {
                if (!taken.get(at) && one[index] == other[at]) {
                    taken.set(at);
                    matched.add(one[index]);
                    break;
                }
            }
        }
        if (matched.isEmpty()) {
            return 0;
        }
        int[] places = taken.stream().toArray();
        long transpositions = IntStream.range(0, places.length)
                        .filter(index -> other[places[index]] != matched.get(index))
                        .count()
                / 2;
        double matches = places.length;
        double jaro = (matches / one.length + matches / other.length + (matches - transpositions) / matches) / 3;
        int mismatch = Arrays.mismatch(one, other);
        int prefix = jaro <= BOOST_THRESHOLD || mismatch < 0 ? 0 : Math.min(mismatch, MAX_BOOSTED_PREFIX);
        return (int) (100 * (jaro + prefix * 0.1 * (1 - jaro)));
    }

    /** Gives each code point a single char, because the library would count some characters twice. */
    private static String narrowed(String text, Map<Integer, Character> alphabet) {
        StringBuilder narrow = new StringBuilder();
        text.codePoints()
                .forEach(point -> narrow.append(alphabet.computeIfAbsent(point, key -> (char) alphabet.size())));
        return narrow.toString();
    }

    static String bytesToLetters(String bytes) {
        StringBuilder letters = new StringBuilder();
        for (byte value : HEX.parseHex(bytes)) {
            letters.append((char) (FIRST_LETTER + Byte.toUnsignedInt(value)));
        }
        return letters.toString();
    }

    static String lettersToBytes(String letters) {
        StringBuilder bytes = new StringBuilder();
        letters.chars().forEach(letter -> bytes.append(HEX.toHexDigits((byte) letter)));
        return bytes.toString();
    }
}
