package tarn.node;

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
import tarn.kit.Json;
import tarn.kit.Words;

/** A {@code name = value} line. */
record Assignment(String name, String source) {
    private static final String OPENING = "(" + NodeDictionary.NAME + ")\\s*=";
    private static final Pattern FORM = Pattern.compile(OPENING + "(.*)", Pattern.DOTALL);
    private static final Pattern BODY_OPENING = Pattern.compile("\\s*<\\s*" + OPENING);
    private static final int BODY_PEEK = 256;
    private static final Pattern REFERENCE = Pattern.compile("(?<![\\w!])!(" + NodeDictionary.NAME + ")");
    private static final String TERM = "(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"']++)";
    private static final Pattern SUM = Pattern.compile(TERM + "(?:\\s++\\+\\s++" + TERM + ")++");
    private static final Pattern SUM_TERM = Pattern.compile("(" + TERM + ")(?:\\s++\\+\\s++|$)");
    /** A JSON string, which is skipped, or a reference outside one. */
    private static final Pattern JSON_PART =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|!(" + NodeDictionary.NAME + ")(\\.(?:int|float|bool))?");

    private static final Pattern JSON_SCALAR = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?|true|false");

    static Optional<Assignment> parse(String line) {
        if (!mayAssign(line)) {
            return Optional.empty();
        }
        Matcher parts = FORM.matcher(line);
        return parts.matches() ? Optional.of(new Assignment(parts.group(1), unwrap(parts.group(2)))) : Optional.empty();
    }

    /** Every command comes this way, and most have several words before any {@code =}. */
    private static boolean mayAssign(String line) {
        int equals = line.indexOf('=');
        return equals > 0 && line.substring(0, equals).strip().indexOf(' ') < 0;
    }

    /** Takes a {@code <name=value>} body. Any other body is left in the stream for the command. */
    static Optional<Assignment> fromBody(PushbackInputStream body, long limit) throws IOException {
        byte[] start = body.readNBytes(BODY_PEEK);
        body.unread(start);
        if (start.length == 0 || !BODY_OPENING.matcher(new String(start, UTF_8)).lookingAt()) {
            return Optional.empty();
        }
        byte[] whole = body.readNBytes((int) Math.min(limit + 1, Integer.MAX_VALUE));
        if (whole.length > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A <name=value> body is limited to " + limit + " bytes (tarn.limit.dictionary).");
        }
        return Optional.of(parse(unwrap(new String(whole, UTF_8)))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_SYNTAX,
                        "The body opens with <name= but does not end with >. Write <name={...}>.")));
    }

    static PushbackInputStream peekable(InputStream body) {
        return new PushbackInputStream(body, BODY_PEEK);
    }

    /** Removes the angle brackets that let a command span lines. */
    static String unwrap(String text) {
        String line = text.strip();
        return line.startsWith("<") && line.endsWith(">")
                ? line.substring(1, line.length() - 1).strip()
                : line;
    }

    static String substitute(String text, Variables variables) {
        return text.indexOf('!') < 0
                ? text
                : REFERENCE
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(lookUp(found.group(1), variables)));
    }

    static String lookUp(String name, Variables variables) {
        return Words.value("!" + name, variables);
    }

    /** The value when the source is not a command: JSON, terms joined by {@code +}, a quoted text or a bare one. */
    String literal(Variables variables) {
        if (source.startsWith("{") || source.startsWith("[")) {
            return JSON_PART
                    .matcher(source)
                    .replaceAll(part -> Matcher.quoteReplacement(
                            part.group(1) == null ? part.group() : json(part.group(1), part.group(2), variables)));
        }
        if (SUM.matcher(source).matches()) {
            return SUM_TERM.matcher(source)
                    .replaceAll(term -> Matcher.quoteReplacement(text(term.group(1), variables)));
        }
        return text(source, variables);
    }

    private static String text(String term, Variables variables) {
        return Words.quoted(term) ? Words.unquote(term) : substitute(term, variables);
    }

    private static String json(String name, @Nullable String type, Variables variables) {
        String value = lookUp(name, variables);
        if (type == null) {
            return Json.text(value);
        }
        String scalar = value.toLowerCase(Locale.ROOT);
        if (!JSON_SCALAR.matcher(scalar).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "!" + name + " is not a number or a boolean. Leave out " + type + ".");
        }
        return scalar;
    }
}
