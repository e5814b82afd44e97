package tarn.node.dispatch;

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
import tarn.kit.command.CommandTokenizer;
import tarn.node.dictionary.VariableAssignment;

/** Parses {@code run client (destination, option = value) command} into the inner command with request headers. */
final class RunClientParser {
    static final String NETWORK = "network";

    private static final Pattern PREFIX = Pattern.compile("(?i)run\\s+client(?![^\\s(])\\s*");
    private static final String OPTION = "(subset|timeout)\\s*+=\\s*+([^\\s,]++)(?:\\s++seconds?\\b)?";
    private static final Pattern LEADING_OPTION = Pattern.compile("(?i)^" + OPTION + "\\s*+(?:,|and\\s)?");
    private static final Pattern TRAILING_OPTION = Pattern.compile("(?i)(?:,\\s?|\\sand\\s|\\s)" + OPTION + "$");

    private RunClientParser() {}

    static boolean isRunClient(String line) {
        return line.regionMatches(true, 0, "run", 0, "run".length())
                && PREFIX.matcher(line).lookingAt();
    }

    static Request parse(Request request, Variables variables) {
        String rest = PREFIX.matcher(request.line()).replaceFirst("");
        boolean enclosed = rest.startsWith("(");
        int end = enclosed ? findClosingParenthesis(rest) : rest.split("\\s", 2)[0].length();
        String destination = rest.substring(enclosed ? 1 : 0, end).strip();
        String command = rest.substring(enclosed ? end + 1 : end).strip();
        if (command.isEmpty() || !(enclosed || destination.contains(":") || destination.startsWith("!"))) {
            throw syntaxError("needs a destination in parentheses and then a command");
        }
        Map<String, String> headers = new HashMap<>(request.headers());
        for (Pattern pattern : List.of(LEADING_OPTION, TRAILING_OPTION)) {
            for (Matcher option = pattern.matcher(destination); option.find(); option = pattern.matcher(destination)) {
                String name = option.group(1).toLowerCase(Locale.ROOT);
                headers.put(name, CommandTokenizer.value(option.group(2), variables));
                destination = option.replaceFirst("").strip();
            }
        }
        headers.put("destination", destination.isEmpty() ? NETWORK : destination);
        return request.withLine(command).withHeaders(headers);
    }

    /** Expands the variables in a list of addresses. A {@code blockchain get} expands its own. */
    static String substituteVariables(String destination, Variables variables) {
        return destination.regionMatches(true, 0, "blockchain", 0, "blockchain".length())
                ? destination
                : VariableAssignment.substitute(destination, variables);
    }

    private static int findClosingParenthesis(String text) {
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
        throw syntaxError("has a parenthesis that is never closed");
    }

    private static TarnException syntaxError(String problem) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX, "'run client' " + problem + ", as in: run client (127.0.0.1:32148) get status");
    }
}
