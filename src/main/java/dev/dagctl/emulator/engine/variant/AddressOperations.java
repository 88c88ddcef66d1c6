package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PARSE_URL and PARSE_IP. They only take text apart, and look nothing up. */
final class AddressOperations {
    /** As in Snowflake's documentation, the host includes the user, and the path lacks its first slash. */
    private static final Pattern URL = Pattern.compile(
            "(?<scheme>[A-Za-z][A-Za-z0-9+.-]*+):(?://(?<host>[^/?#]*?)(?::(?<port>\\d++))?(?:/|(?=[?#]|\\z)))?"
                    + "(?<path>[^?#]*+)(?:\\?(?<query>[^#]*+))?(?:#(?<fragment>.*+))?",
            Pattern.DOTALL);

    private static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");
    private static final int IPV6_GROUPS = 8;

    private AddressOperations() {}

    static VariantValue parseUrl(CallArguments call) {
        Matcher url = URL.matcher(call.text(0));
        if (!url.matches()) {
            return failure(call.flag(1, false), 100139, "URL", "scheme not specified");
        }
        Map<String, VariantValue> parts = new HashMap<>();
        for (String part : List.of("scheme", "host", "port", "path", "query", "fragment")) {
            parts.put(part, url.group(part) == null ? Keyword.NULL : VariantValue.text(url.group(part)));
        }
        parts.put("parameters", url.group("query") == null ? Keyword.NULL : parameters(url.group("query")));
        return VariantValue.object(parts);
    }

    private static VariantValue parameters(String query) {
        Map<String, VariantValue> parameters = new HashMap<>();
        for (String parameter : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            if (!parameter.isEmpty()) {
                parameters.put(pair[0], pair.length == 2 ? VariantValue.text(pair[1]) : Keyword.NULL);
            }
        }
        return VariantValue.object(parameters);
    }

    static VariantValue parseIp(CallArguments call) {
        String[] parts = call.text(0).split("/", 2);
        String type = call.text(1).toLowerCase(Locale.ROOT);
        if (!type.equals("inet") && !type.equals("cidr")) {
            throw SqlError.unsupported("PARSE_IP with a type other than INET and CIDR");
        }
        boolean six = parts[0].contains(":");
        int bits = six ? 128 : 32;
        BigInteger address = six ? ipv6(parts[0]) : ipv4(parts[0]);
        if (address == null
                || (parts.length == 2 && (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > bits))) {
            return failure(call.flag(2, false), 100140, "IP", "invalid address '" + call.text(0) + "'");
        }
        Map<String, VariantValue> result = new HashMap<>();
        result.put("family", VariantValue.integer(six ? 6 : 4));
        result.put("host", VariantValue.text(parts[0]));
        result.put("ip_type", VariantValue.text(type));
        result.put("snowflake$type", VariantValue.text("ip_address"));
        BigInteger padded = address.shiftLeft(128 - bits);
        result.put(
                "ip_fields",
                new VariantValue.ArrayValue(IntStream.of(96, 64, 32, 0)
                        .mapToObj(shift -> VariantValue.integer(
                                Integer.toUnsignedLong(padded.shiftRight(shift).intValue())))
                        .toList()));
        String name = six ? "hex_ipv6" : "ipv4";
        result.put(name, number(address, six));
        result.put("netmask_prefix_length", Keyword.NULL);
        if (parts.length == 2) {
            int prefix = Integer.parseInt(parts[1]);
            BigInteger hostBits = BigInteger.ONE.shiftLeft(bits - prefix).subtract(BigInteger.ONE);
            result.put("netmask_prefix_length", VariantValue.integer(prefix));
            result.put(name + "_range_start", number(address.andNot(hostBits), six));
            result.put(name + "_range_end", number(address.or(hostBits), six));
        }
        return VariantValue.object(result);
    }

    private static VariantValue number(BigInteger address, boolean six) {
        return six ? VariantValue.text("%032X".formatted(address)) : VariantValue.integer(address.longValue());
    }

    private static @Nullable BigInteger ipv4(String text) {
        if (!IPV4.matcher(text).matches()) {
            return null;
        }
        long address = 0;
        for (String part : text.split("\\.", -1)) {
            if (Integer.parseInt(part) > 255) {
                return null;
            }
            address = address * 256 + Integer.parseInt(part);
        }
        return BigInteger.valueOf(address);
    }

    private static @Nullable BigInteger ipv6(String text) {
        int last = text.lastIndexOf(':') + 1;
        BigInteger embedded = ipv4(text.substring(last));
        String hex = embedded == null
                ? text
                : "%s%x:%x"
                        .formatted(text.substring(0, last), embedded.longValue() >> 16, embedded.longValue() & 0xFFFF);
        String[] halves = hex.split("::", 2);
        List<String> groups = new ArrayList<>(groups(halves[0]));
        if (halves.length == 2) {
            List<String> tail = groups(halves[1]);
            groups.addAll(Collections.nCopies(Math.max(1, IPV6_GROUPS - groups.size() - tail.size()), "0"));
            groups.addAll(tail);
        }
        return groups.size() == IPV6_GROUPS && groups.stream().allMatch(group -> group.matches("\\p{XDigit}{1,4}"))
                ? groups.stream()
                        .map(group -> new BigInteger(group, 16))
                        .reduce(
                                BigInteger.ZERO,
                                (high, low) -> high.shiftLeft(16).or(low))
                : null;
    }

    private static List<String> groups(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(":", -1));
    }

    private static VariantValue failure(boolean permissive, int code, String what, String reason) {
        if (!permissive) {
            throw new SqlError(code, "22000", "Error parsing " + what + ": " + reason);
        }
        return VariantValue.object(Map.of("error", VariantValue.text(reason)));
    }
}
