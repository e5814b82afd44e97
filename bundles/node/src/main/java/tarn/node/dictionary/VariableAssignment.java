package tarn.node.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.json.Json;

/** A parsed {@code name = value} line, and the evaluation of its right-hand side. */
public record VariableAssignment(String name, String expression) {
    private static final String NAME_EQUALS = "(" + NodeDictionary.NAME_REGEX + ")\\s*=";
    private static final Pattern ASSIGNMENT = Pattern.compile(NAME_EQUALS + "(.*)", Pattern.DOTALL);
    private static final Pattern BODY_PREFIX = Pattern.compile("\\s*<\\s*" + NAME_EQUALS);
    private static final int BODY_PEEK_BYTES = 256;
    private static final Pattern REFERENCE = Pattern.compile("(?<![\\w!])!(" + NodeDictionary.NAME_REGEX + ")");
    private static final String TERM = "(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"']++)";
    private static final Pattern CONCATENATION = Pattern.compile(TERM + "(?:\\s++\\+\\s++" + TERM + ")++");
    private static final Pattern CONCATENATION_TERM = Pattern.compile("(" + TERM + ")(?:\\s++\\+\\s++|$)");
    /** A JSON string, which is skipped, or a reference outside one. */
    private static final Pattern JSON_PART =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|!(" + NodeDictionary.NAME_REGEX + ")(\\.(?:int|float|bool))?");

    private static final Pattern JSON_SCALAR = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?|true|false");

    public static Optional<VariableAssignment> parse(String line) {
        if (!mayBeAssignment(line)) {
            return Optional.empty();
        }
        Matcher parts = ASSIGNMENT.matcher(line);
        return parts.matches()
                ? Optional.of(new VariableAssignment(parts.group(1), stripAngleBrackets(parts.group(2))))
                : Optional.empty();
    }

    /** A cheap test that spares most commands the regular expression: they have a space before any {@code =}. */
    private static boolean mayBeAssignment(String line) {
        int equals = line.indexOf('=');
        return equals > 0 && line.substring(0, equals).strip().indexOf(' ') < 0;
    }

    /** Reads a {@code <name=value>} body. Any other body is left in the stream for the command. */
    public static Optional<VariableAssignment> fromBody(PushbackInputStream body, long limit) throws IOException {
        byte[] start = body.readNBytes(BODY_PEEK_BYTES);
        body.unread(start);
        if (start.length == 0 || !BODY_PREFIX.matcher(new String(start, UTF_8)).lookingAt()) {
            return Optional.empty();
        }
        byte[] content = body.readNBytes((int) Math.min(limit + 1, Integer.MAX_VALUE));
        if (content.length > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A <name=value> body is limited to " + limit + " bytes (tarn.limit.dictionary).");
        }
        return Optional.of(parse(stripAngleBrackets(new String(content, UTF_8)))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_SYNTAX,
                        "The body opens with <name= but does not end with >. Write <name={...}>.")));
    }

    public static PushbackInputStream peekable(InputStream body) {
        return new PushbackInputStream(body, BODY_PEEK_BYTES);
    }

    /** Removes the angle brackets that let a command span lines. */
    public static String stripAngleBrackets(String text) {
        String line = text.strip();
        return line.startsWith("<") && line.endsWith(">")
                ? line.substring(1, line.length() - 1).strip()
                : line;
    }

    public static String substitute(String text, Variables variables) {
        return text.indexOf('!') < 0
                ? text
                : REFERENCE
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(lookUp(found.group(1), variables)));
    }

    public static String lookUp(String name, Variables variables) {
        return CommandTokenizer.value("!" + name, variables);
    }

    /** Evaluates an expression that is not a command: JSON, terms joined by {@code +}, or quoted or bare text. */
    public String evaluateLiteral(Variables variables) {
        if (expression.startsWith("{") || expression.startsWith("[")) {
            return JSON_PART
                    .matcher(expression)
                    .replaceAll(part -> Matcher.quoteReplacement(
                            part.group(1) == null
                                    ? part.group()
                                    : toJsonValue(part.group(1), part.group(2), variables)));
        }
        if (CONCATENATION.matcher(expression).matches()) {
            return CONCATENATION_TERM
                    .matcher(expression)
                    .replaceAll(term -> Matcher.quoteReplacement(evaluateTerm(term.group(1), variables)));
        }
        return evaluateTerm(expression, variables);
    }

    private static String evaluateTerm(String term, Variables variables) {
        return CommandTokenizer.isQuoted(term) ? CommandTokenizer.unquote(term) : substitute(term, variables);
    }

    private static String toJsonValue(String name, @Nullable String type, Variables variables) {
        String value = lookUp(name, variables);
        if (type == null) {
            return Json.toText(value);
        }
        String scalar = value.toLowerCase(Locale.ROOT);
        if (!JSON_SCALAR.matcher(scalar).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "!" + name + " is not a number or a boolean. Leave out " + type + ".");
        }
        return scalar;
    }
}
