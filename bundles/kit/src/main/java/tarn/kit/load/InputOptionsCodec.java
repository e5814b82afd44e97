package tarn.kit.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Input options as ASCII text: {@code ,name=value} for each, with the value percent-encoded. A file in the archive or
 * the error directory has them in its name, so it needs no other file to be read as it was the first time.
 */
public final class InputOptionsCodec {
    /** People also write a dot before an option. */
    private static final Pattern OPTION = Pattern.compile("[.,]([a-z_]+)=([^.,]*)");

    private InputOptionsCodec() {}

    /** The format and its options, such as {@code csv,separator=%3B}. */
    public static String encode(InputOptions input) {
        return input.format() + toFileName(input);
    }

    public static InputOptions decode(String text) {
        return new InputOptions(text.split(",", 2)[0], parse(text, option -> true));
    }

    /** The text to add to a section of a file's name. Empty if there are no options. */
    public static String toFileName(InputOptions input) {
        StringBuilder sections = new StringBuilder();
        new TreeMap<>(input.values())
                .forEach((option, value) -> sections.append(',')
                        .append(option)
                        .append('=')
                        .append(URLEncoder.encode(value, UTF_8)
                                .replace(".", "%2E")
                                .replace("*", "%2A")
                                .replace("+", "%20")));
        return sections.toString();
    }

    /** The options in a file's name. Other parts, even with an equals sign, are left to their usual meaning. */
    public static Map<String, String> fromFileName(String name, Set<String> knownOptions) {
        return parse(name, knownOptions::contains);
    }

    /** A file's name without the parts that {@link #fromFileName} reads. */
    public static String withoutOptions(String name, Set<String> knownOptions) {
        return OPTION.matcher(name).replaceAll(option -> knownOptions.contains(option.group(1)) ? "" : "$0");
    }

    private static Map<String, String> parse(String text, Predicate<String> isKnown) {
        Map<String, String> options = new HashMap<>();
        for (Matcher option = OPTION.matcher(text); option.find(); ) {
            try {
                if (isKnown.test(option.group(1))) {
                    options.put(
                            option.group(1), URLDecoder.decode(option.group(2).replace("+", "%2B"), UTF_8));
                }
            } catch (IllegalArgumentException malformed) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "The value of '" + option.group(1) + "' is not percent-encoded. Write % as %25.",
                        malformed);
            }
        }
        return options;
    }
}
