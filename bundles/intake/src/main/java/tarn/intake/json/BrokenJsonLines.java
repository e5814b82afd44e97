package tarn.intake.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import tarn.api.decode.SourceText;
import tarn.api.load.BufferedBody;

/** Separates the lines of a JSON lines file that do not parse from those that do. */
public final class BrokenJsonLines {
    private final JsonParserConfig parserConfig;
    private final OutputStream validLines;
    private final BrokenLineHandler brokenLines;
    private long lineNumber;
    private long validCount;
    private boolean sawText;
    private boolean sawOpenLine;

    /** The last character of the line before, if that line is broken; otherwise a space. */
    private char brokenLineEnd = ' ';

    /** Takes a line that does not parse. */
    @FunctionalInterface
    public interface BrokenLineHandler {
        void accept(String reason, SourceText line) throws IOException;
    }

    private BrokenJsonLines(JsonParserConfig parserConfig, OutputStream validLines, BrokenLineHandler brokenLines) {
        this.parserConfig = parserConfig;
        this.validLines = validLines;
        this.brokenLines = brokenLines;
    }

    /**
     * Copies the valid lines of a UTF-8 body, and hands over the others.
     *
     * @return false if the body is not JSON lines, and what was copied must be discarded. The lines of a document that
     *     spans several may parse by themselves, but they are not rows.
     */
    public static boolean separate(
            BufferedBody body, JsonParserConfig parserConfig, OutputStream validLines, BrokenLineHandler brokenLines)
            throws IOException {
        BrokenJsonLines lines = new BrokenJsonLines(parserConfig.lenient(), validLines, brokenLines);
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] buffer = new byte[8 << 10];
        try (InputStream in = body.open()) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                int start = 0;
                for (int at = 0; at < count; at++) {
                    if (buffer[at] == '\n') {
                        line.write(buffer, start, at - start);
                        start = at + 1;
                        if (!lines.take(line.toByteArray())) {
                            return false;
                        }
                        line.reset();
                    }
                }
                line.write(buffer, start, count - start);
                if (line.size() > parserConfig.maxRowBytes()) {
                    return false;
                }
            }
        }
        return lines.take(line.toByteArray()) && lines.validCount > 0;
    }

    /** Returns false if the line shows that the body is not JSON lines. */
    private boolean take(byte[] bytes) throws IOException {
        lineNumber++;
        String line = new String(bytes, UTF_8);
        // Unlike strip(), trim() also removes NULs.
        String text = line.replace("\uFEFF", "").trim();
        if (text.isEmpty()) {
            return true;
        }
        if (continuesDocument(line, text)) {
            return false;
        }
        Optional<String> error = parserConfig.findLineError(bytes);
        boolean startsArray = !sawText && text.startsWith("[");
        sawText = true;
        if (error.isEmpty()) {
            validLines.write(bytes);
            validLines.write('\n');
            validCount++;
            brokenLineEnd = ' ';
            return true;
        }
        brokenLines.accept(
                "line " + lineNumber + ": " + error.get(),
                out -> out.append(line).append('\n'));
        brokenLineEnd = text.charAt(text.length() - 1);
        sawOpenLine |= brokenLineEnd == '[' || brokenLineEnd == '{';
        return !startsArray;
    }

    private boolean continuesDocument(String line, String text) {
        boolean indented = line.startsWith(" ") || line.startsWith("\t");
        return (indented && "[{:,".indexOf(brokenLineEnd) >= 0)
                || (brokenLineEnd == '[' && text.endsWith(","))
                || (sawOpenLine && (text.startsWith("]") || text.startsWith("}")));
    }
}
