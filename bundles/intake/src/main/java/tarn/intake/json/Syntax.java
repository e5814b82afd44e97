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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Limits;

/**
 * How a body is parsed. Reading starts with the usual syntax, which is the fastest and needs little memory, and falls
 * back to one for commas between rows, or for very long values, when it meets them.
 */
public record Syntax(JsonFactory brief, JsonFactory full, Limits limits, boolean commas, boolean longValues) {
    private static final int USUAL_VALUE = 512 << 10;

    /** A row is held up to five times over on its way. A seventh lets 16 MiB of ASCII through under -Xmx128m. */
    private static final long LARGEST_ROW = Runtime.getRuntime().maxMemory() / 7;

    /** Several requests at once may hold a row of this size. Larger ones take turns. */
    private static final long USUAL_ROW = LARGEST_ROW / 8;

    private static final Pattern CUT_WORD = Pattern.compile("Unrecognized token '(t|tr|tru|f|fa|fal|fals|n|nu|nul)'");

    public static Syntax usual(Limits limits) {
        return new Syntax(
                factory(limits, Math.min(USUAL_VALUE, limits.valueBytes())),
                factory(limits, (int) Math.min(LARGEST_ROW, limits.valueBytes())),
                limits,
                false,
                false);
    }

    public RowCursor open(InputStream json) throws IOException {
        return new RowCursor(factory().createParser(commas ? new RootCommas(json) : json));
    }

    boolean isUsual() {
        return !commas && !longValues;
    }

    /** The most characters that one value may have. */
    public int longestValue() {
        return factory().streamReadConstraints().getMaxStringLength();
    }

    /** The most that one row's texts may take together, as {@link tarn.intake.rows.TextSize} measures them. */
    public long largestRow() {
        return longValues ? LARGEST_ROW : USUAL_ROW;
    }

    /**
     * The syntax that allows larger rows.
     *
     * @throws TarnException if this one does already
     */
    public Syntax forLargeRows() {
        if (longValues) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A row needs more than the " + LARGEST_ROW + " bytes that this node's heap allows one."
                            + " Send it in parts, or raise -Xmx in JAVA_OPTS.");
        }
        return new Syntax(brief, full, limits, commas, true);
    }

    /**
     * The syntax that gets past a failure to read.
     *
     * @throws TarnException if there is none, saying what is wrong with the body
     */
    public Syntax after(IOException failure) {
        boolean limited = failure instanceof StreamConstraintsException;
        if (failure instanceof LongValue
                || (limited && String.valueOf(failure.getMessage()).startsWith("String"))) {
            if (!longValues || longestValue() < limits.valueBytes()) {
                return forLargeRows();
            }
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A value is longer than the limit of " + limits.valueBytes() + " characters."
                            + " Send it in parts, or raise tarn.limit.value.");
        }
        if (!commas && failure instanceof JsonParseException syntax && atRootComma(syntax)) {
            return new Syntax(brief, full, limits, true, longValues);
        }
        if (failure instanceof JsonProcessingException json) {
            String what = withoutParserTerms(json.getOriginalMessage());
            throw limited
                    ? new TarnException(ErrorCode.TOO_LARGE, "The JSON is past a limit: " + what + ".", failure)
                    : notJson(at(json.getLocation()) + ": " + what, failure);
        }
        throw failure instanceof CharConversionException
                ? notJson(": it is not UTF-8 text", failure)
                : TarnException.of("read the rows", failure);
    }

    /** Why a message cannot be read as rows; empty if it can. */
    public String faultIn(byte[] message) {
        try (RowCursor rows = open(new ByteArrayInputStream(message))) {
            JsonParser parser = rows.parser();
            // A text that is skipped is not measured.
            boolean measure = message.length > longestValue();
            int tokens = 0;
            for (; parser.nextToken() != null; tokens++) {
                if (measure && parser.getTextLength() > longestValue()) {
                    throw new LongValue();
                }
            }
            return tokens == 0 ? "The message is empty." : "";
        } catch (IOException failure) {
            try {
                return after(failure).faultIn(message);
            } catch (TarnException refusal) {
                return refusal.getMessage();
            }
        }
    }

    /** Whether a refusal came from JSON that was right as far as it went. */
    public static boolean endsEarly(TarnException refusal) {
        return refusal.getCause() instanceof JsonParseException syntax && atEnd(syntax);
    }

    private static boolean atEnd(JsonParseException syntax) {
        // A cut "true" or "null" is reported as an unknown word.
        String message = syntax.getOriginalMessage();
        return message.contains("end-of-input") || CUT_WORD.matcher(message).lookingAt();
    }

    private JsonFactory factory() {
        return longValues ? full : brief;
    }

    private static JsonFactory factory(Limits limits, int longestValue) {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(longestValue)
                        .maxNestingDepth(limits.nesting())
                        .build())
                // Python writes NaN for a failed reading, which should cost that row and not its neighbours.
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .build();
    }

    private static boolean atRootComma(JsonParseException syntax) {
        JsonParser parser = syntax.getProcessor();
        boolean utf8 = syntax.getLocation() != null && syntax.getLocation().getByteOffset() >= 0;
        return utf8 && parser != null && parser.getParsingContext().inRoot();
    }

    private static TarnException notJson(String detail, IOException cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The data is not valid JSON" + detail + ". Nothing was stored; correct it and send it again.",
                cause);
    }

    private static String at(@Nullable JsonLocation place) {
        return place == null ? "" : " at line " + place.getLineNr() + ", column " + place.getColumnNr();
    }

    private static String withoutParserTerms(String message) {
        return message.replaceAll("\\[Source: [^;]*; ([^\\]]*)\\]", "$1")
                .replaceAll(", from `[^`]*`|:? ?(enable|\\(not recognized as one since) .*", "");
    }
}
