package dev.dagctl.emulator.engine.computed;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits URLs and IP addresses into the JSON objects of PARSE_URL and PARSE_IP. Text that is neither gives an object
 * with only an {@code error}. Nothing is looked up.
 */
final class AddressParser {
    private static final Pattern URL = Pattern.compile("(?s)(?<scheme>[A-Za-z][-+.A-Za-z0-9]*):"
            + "(?://(?<host>[^/?#]*?)(?::(?<port>\\d+))?(?:/|(?=[?#])|\\z))?"
            + "(?<path>[^?#]*)(?:\\?(?<query>[^#]*))?(?:#(?<fragment>.*))?");
    private static final Pattern IP = Pattern.compile("([\\p{XDigit}:.]{2,45})(?:/(\\d{1,3}))?");
    private static final int FIELD_BITS = 32;
    private static final int IPV6_BITS = 128;
    private static final int IPV6_GROUPS = 8;

    private AddressParser() {}

    static String url(String text) {
        Matcher parts = URL.matcher(text);
        if (!parts.matches()) {
            return error("scheme not specified");
        }
        ObjectNode url = JsonNodeFactory.instance.objectNode();
        url.put("fragment", parts.group("fragment")).put("host", parts.group("host"));
        String query = parts.group("query");
        if (query == null) {
            url.putNull("parameters");
        } else {
            Map<String, @Nullable String> parameters = new TreeMap<>();
            for (String pair : query.split("&", -1)) {
                String[] halves = pair.split("=", 2);
                if (!pair.isEmpty()) {
                    parameters.put(halves[0], halves.length == 2 ? halves[1] : null);
                }
            }
            ObjectNode object = url.putObject("parameters");
            parameters.forEach(object::put);
        }
        for (String name : List.of("path", "port", "query", "scheme")) {
            url.put(name, parts.group(name));
        }
        return url.toString();
    }

    static String ip(String text, String type) {
        Matcher parts = IP.matcher(text);
        if (!parts.matches()) {
            return error("invalid IP address");
        }
        String host = parts.group(1);
        int bits = host.contains(":") ? IPV6_BITS : FIELD_BITS;
        BigInteger address = bits == IPV6_BITS ? ipv6(host) : ipv4(host);
        Integer prefix = parts.group(2) == null ? null : Integer.valueOf(parts.group(2));
        if (address == null || (prefix != null && prefix > bits)) {
            return error("invalid IP address");
        }
        BigInteger hostMask =
                BigInteger.ONE.shiftLeft(prefix == null ? 0 : bits - prefix).subtract(BigInteger.ONE);
        Map<String, BigInteger> addresses = new TreeMap<>(Map.of("", address));
        if (prefix != null) {
            addresses.put("_range_start", address.andNot(hostMask));
            addresses.put("_range_end", address.or(hostMask));
        }
        ObjectNode ip = JsonNodeFactory.instance.objectNode().put("family", bits == IPV6_BITS ? 6 : 4);
        if (bits == IPV6_BITS) {
            addresses.forEach((suffix, value) -> ip.put("hex_ipv6" + suffix, "%032X".formatted(value)));
        }
        ArrayNode fields = ip.put("host", host).putArray("ip_fields");
        for (int shift = IPV6_BITS - FIELD_BITS; shift >= 0; shift -= FIELD_BITS) {
            fields.add(Integer.toUnsignedLong(
                    address.shiftLeft(IPV6_BITS - bits).shiftRight(shift).intValue()));
        }
        ip.put("ip_type", type.toLowerCase(Locale.ROOT));
        if (bits == FIELD_BITS) {
            addresses.forEach((suffix, value) -> ip.put("ipv4" + suffix, value));
        }
        return ip.put("netmask_prefix_length", prefix)
                .put("snowflake$type", "ip_address")
                .toString();
    }

    private static @Nullable BigInteger ipv4(String host) {
        if (!host.matches("\\d{1,3}(\\.\\d{1,3}){3}")) {
            return null;
        }
        long address = 0;
        for (String part : host.split("\\.", -1)) {
            if (Integer.parseInt(part) > 255) {
                return null;
            }
            address = address * 256 + Integer.parseInt(part);
        }
        return BigInteger.valueOf(address);
    }

    private static @Nullable BigInteger ipv6(String host) {
        int lastGroup = host.lastIndexOf(':') + 1;
        BigInteger embedded = ipv4(host.substring(lastGroup));
        String[] halves = (embedded == null ? host : host.substring(0, lastGroup) + "0:0").split("::", 2);
        List<String> groups = new ArrayList<>(groups(halves[0]));
        if (halves.length == 2) {
            List<String> tail = groups(halves[1]);
            groups.addAll(Collections.nCopies(Math.max(1, IPV6_GROUPS - groups.size() - tail.size()), "0"));
            groups.addAll(tail);
        }
        if (groups.size() != IPV6_GROUPS || !groups.stream().allMatch(group -> group.matches("\\p{XDigit}{1,4}"))) {
            return null;
        }
        BigInteger address = BigInteger.ZERO;
        for (String group : groups) {
            address = address.shiftLeft(16).or(new BigInteger(group, 16));
        }
        return embedded == null ? address : address.or(embedded);
    }

    private static List<String> groups(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(":", -1));
    }

    private static String error(String message) {
        return JsonNodeFactory.instance.objectNode().put("error", message).toString();
    }
}
