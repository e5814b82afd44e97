package tarn.intake.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.api.node.Limits;
import tarn.intake.body.ByteArrayBody;
import tarn.intake.text.BodyText;

/**
 * The parser's settings for one attempt at a body. Parsing starts with the defaults, which are the fastest and need
 * little memory. It falls back to other settings when it meets very long values, or what {@link LenientJsonFilter}
 * mends.
 */
public record JsonParserConfig(
        JsonFactory shortValueFactory,
        JsonFactory longValueFactory,
        Limits limits,
        boolean isLenient,
        boolean allowsLongValues) {
    private static final int DEFAULT_MAX_VALUE_LENGTH = 512 << 10;

    /** Up to five copies of a row exist during loading. A seventh of the heap admits 16 MiB of ASCII under -Xmx128m. */
    private static final long MAX_ROW_BYTES = Runtime.getRuntime().maxMemory() / 7;

    /** Several requests may hold a row of this size at once. Larger rows are parsed one request at a time. */
    private static final long DEFAULT_MAX_ROW_BYTES = MAX_ROW_BYTES / 8;

    private static final Pattern TRUNCATED_KEYWORD =
            Pattern.compile("Unrecognized token '(t|tr|tru|f|fa|fal|fals|n|nu|nul)'");

    public static JsonParserConfig defaults(Limits limits) {
        return new JsonParserConfig(
                newFactory(limits, Math.min(DEFAULT_MAX_VALUE_LENGTH, limits.valueBytes())),
                newFactory(limits, (int) Math.min(MAX_ROW_BYTES, limits.valueBytes())),
                limits,
                false,
                false);
    }

    public JsonRowCursor open(InputStream json) throws IOException {
        if (!isLenient) {
            return new JsonRowCursor(factory().createParser(json));
        }
        LenientJsonFilter filter = new LenientJsonFilter(json);
        return new JsonRowCursor(new NonFiniteNumberParser(factory().createParser(filter), filter));
    }

    JsonParserConfig lenient() {
        return new JsonParserConfig(shortValueFactory, longValueFactory, limits, true, allowsLongValues);
    }

    public boolean isDefault() {
        return !isLenient && !allowsLongValues;
    }

    /** The most characters that one value may have. */
    public int maxValueLength() {
        return factory().streamReadConstraints().getMaxStringLength();
    }

    /** The limit on the total size of one row's strings, as {@link tarn.intake.text.TextSizeCounter} measures it. */
    public long maxRowBytes() {
        return allowsLongValues ? MAX_ROW_BYTES : DEFAULT_MAX_ROW_BYTES;
    }

    /**
     * The settings that allow larger rows.
     *
     * @throws TarnException if these already do
     */
    public JsonParserConfig forLargeRows() {
        if (allowsLongValues) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A row needs more than the " + MAX_ROW_BYTES + " bytes that this node's heap allows for one row."
                            + " Send it in parts, or raise -Xmx in JAVA_OPTS.");
        }
        return new JsonParserConfig(shortValueFactory, longValueFactory, limits, isLenient, true);
    }

    /**
     * The settings to retry with after a parse failure.
     *
     * @throws TarnException if no settings would help; it says what is wrong with the body
     */
    public JsonParserConfig fallbackFor(IOException failure, BufferedBody body) throws IOException {
        boolean limitExceeded = failure instanceof StreamConstraintsException;
        if (failure instanceof ValueTooLongException
                || (limitExceeded && String.valueOf(failure.getMessage()).startsWith("String"))) {
            if (!allowsLongValues || maxValueLength() < limits.valueBytes()) {
                return forLargeRows();
            }
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A value is longer than the limit of " + limits.valueBytes() + " characters."
                            + " Send it in parts, or raise tarn.limit.value.");
        }
        if (!isLenient && failure instanceof JsonParseException parseError && wasReadAsUtf8(parseError)) {
            return lenient();
        }
        if (failure instanceof JsonParseException || failure instanceof CharConversionException) {
            // The parser reports some bytes of other encodings as faults of syntax.
            BodyText.requireUtf8(body);
        }
        if (failure instanceof JsonProcessingException json) {
            String detail = withoutParserTerms(json.getOriginalMessage());
            throw limitExceeded
                    ? new TarnException(ErrorCode.TOO_LARGE, "The JSON is past a limit: " + detail + ".", failure)
                    : invalidJson(describeLocation(json.getLocation()) + ": " + detail, failure);
        }
        throw failure instanceof CharConversionException
                ? invalidJson(": it is not UTF-8 text", failure)
                : TarnException.of("read the rows", failure);
    }

    /** The reason why a message cannot be parsed, or an empty string if it can. */
    public String findError(byte[] message) throws IOException {
        try {
            return hasTokens(message) ? "" : "The message is empty.";
        } catch (TarnException error) {
            return error.getMessage();
        }
    }

    /** The reason why one line of a file cannot be parsed, if it cannot. */
    Optional<String> findLineError(byte[] line) throws IOException {
        try {
            hasTokens(line);
            return Optional.empty();
        } catch (TarnException error) {
            return Optional.of(
                    error.getCause() instanceof JsonParseException parseError
                            ? "it is not valid JSON: " + withoutParserTerms(parseError.getOriginalMessage())
                            : error.getMessage());
        }
    }

    /** Parses a text to its end, and throws the failure that loading it would. */
    private boolean hasTokens(byte[] message) throws IOException {
        try (JsonRowCursor rows = open(new ByteArrayInputStream(message))) {
            JsonParser parser = rows.parser();
            // The parser does not check the length of a string that it skips.
            boolean measure = message.length > maxValueLength();
            int tokens = 0;
            for (; parser.nextToken() != null; tokens++) {
                if (measure && parser.getTextLength() > maxValueLength()) {
                    throw new ValueTooLongException();
                }
            }
            return tokens > 0;
        } catch (IOException failure) {
            return fallbackFor(failure, new ByteArrayBody(message)).hasTokens(message);
        }
    }

    public static boolean isSyntaxError(TarnException error) {
        return error.getCause() instanceof JsonParseException;
    }

    /** Whether a failure was caused by JSON that is valid but ends too early. */
    public static boolean isTruncatedJson(TarnException error) {
        return error.getCause() instanceof JsonParseException parseError && isEndOfInput(parseError);
    }

    private static boolean isEndOfInput(JsonParseException parseError) {
        // A truncated "true" or "null" is reported as an unknown token.
        String message = parseError.getOriginalMessage();
        return message.contains("end-of-input")
                || TRUNCATED_KEYWORD.matcher(message).lookingAt();
    }

    private JsonFactory factory() {
        return allowsLongValues ? longValueFactory : shortValueFactory;
    }

    private static JsonFactory newFactory(Limits limits, int maxValueLength) {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(maxValueLength)
                        .maxNestingDepth(limits.nesting())
                        .build())
                // Python writes NaN for a failed reading.
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .build();
    }

    /** The parser recognises UTF-16 and UTF-32 by itself, and then has no byte offsets. */
    private static boolean wasReadAsUtf8(JsonParseException parseError) {
        return parseError.getLocation() != null && parseError.getLocation().getByteOffset() >= 0;
    }

    private static TarnException invalidJson(String detail, IOException cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The data is not valid JSON" + detail + ". Nothing was stored; correct it and send it again.",
                cause);
    }

    private static String describeLocation(@Nullable JsonLocation location) {
        return location == null ? "" : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
    }

    private static String withoutParserTerms(String message) {
        return message.replaceAll("\\[Source: [^;]*; ([^\\]]*)\\]", "$1")
                .replaceAll(", from `[^`]*`|:? ?(enable|\\(not recognized as one since) .*", "");
    }
}
