package tarn.node;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.Words;

/** Reads {@code run client (destination, option = value) command} as the command with headers. */
final class RunClient {
    static final String NETWORK = "network";

    private static final Pattern OPENING = Pattern.compile("(?i)run\\s+client(?![^\\s(])\\s*");
    private static final String OPTION = "(subset|timeout)\\s*+=\\s*+([^\\s,]++)(?:\\s++seconds?\\b)?";
    private static final Pattern LEADING = Pattern.compile("(?i)^" + OPTION + "\\s*+(?:,|and\\s)?");
    private static final Pattern TRAILING = Pattern.compile("(?i)(?:,\\s?|\\sand\\s|\\s)" + OPTION + "$");

    private RunClient() {}

    static boolean opens(String line) {
        return line.regionMatches(true, 0, "run", 0, "run".length())
                && OPENING.matcher(line).lookingAt();
    }

    static Request read(Request request, Variables variables) {
        String rest = OPENING.matcher(request.line()).replaceFirst("");
        boolean enclosed = rest.startsWith("(");
        int end = enclosed ? closing(rest) : rest.split("\\s", 2)[0].length();
        String destination = rest.substring(enclosed ? 1 : 0, end).strip();
        String command = rest.substring(enclosed ? end + 1 : end).strip();
        if (command.isEmpty() || !(enclosed || destination.contains(":") || destination.startsWith("!"))) {
            throw malformed("needs a destination in parentheses and then a command");
        }
        Map<String, String> headers = new HashMap<>(request.headers());
        for (Pattern place : List.of(LEADING, TRAILING)) {
            for (Matcher option = place.matcher(destination); option.find(); option = place.matcher(destination)) {
                String name = option.group(1).toLowerCase(Locale.ROOT);
                headers.put(name, Words.value(option.group(2), variables));
                destination = option.replaceFirst("").strip();
            }
        }
        headers.put("destination", destination.isEmpty() ? NETWORK : destination);
        return request.withLine(command).withHeaders(headers);
    }

    /** Puts in the {@code !name}s of a list of addresses. A {@code blockchain get} resolves its own. */
    static String resolve(String destination, Variables variables) {
        return destination.regionMatches(true, 0, "blockchain", 0, "blockchain".length())
                ? destination
                : Assignment.substitute(destination, variables);
    }

    private static int closing(String text) {
        int depth = 0;
        char quote = 0;
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (quote != 0) {
                quote = c == quote ? 0 : quote;
            } else if (c == '"' || c == '\'') {
                quote = c;
            } else if (c == '(') {
                depth++;
            } else if (c == ')' && --depth == 0) {
                return at;
            }
        }
        throw malformed("has a parenthesis that is never closed");
    }

    private static TarnException malformed(String problem) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX, "'run client' " + problem + ", as in: run client (127.0.0.1:32148) get status");
    }
}
