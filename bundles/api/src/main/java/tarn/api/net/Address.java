package tarn.api.net;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** A host and a port. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");

    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (port < 1 || port > 65_535) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "'" + text.strip() + "' is not an address. Write ip:port, as in 127.0.0.1:32148.");
        }
        return new Address(parts.group(1), port);
    }

    /** Reads addresses separated by commas. */
    public static List<Address> parseList(String text) {
        return Arrays.stream(text.split(",", -1)).map(Address::parse).distinct().toList();
    }

    /** Writes what {@link #parseList} reads. */
    public static String formatList(List<Address> addresses) {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
