package tarn.intake.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import tarn.api.load.BufferedBody;
import tarn.intake.body.ByteArrayBody;

/**
 * A body whose syntax has been checked and whose rows have been counted, without decoding them into columns.
 *
 * @param sample its first rows
 */
public record SampledBody(long rowCount, BufferedBody sample) {
    private static final int SAMPLE_BYTES = 16 << 10;

    /** Empty if the body has an error or needs a fallback parser. A full parse then handles or reports that. */
    public static Optional<SampledBody> of(BufferedBody body, JsonParserConfig parserConfig) {
        ByteArrayOutputStream sample = new ByteArrayOutputStream();
        try (JsonRowCursor rows = parserConfig.open(body.open());
                JsonGenerator copy = JsonValueWriter.newGenerator(sample)) {
            JsonParser parser = rows.parser();
            long end = 0;
            while (rows.next()) {
                if (end < SAMPLE_BYTES) {
                    JsonValueWriter.copy(parser, copy);
                    copy.writeRaw('\n');
                } else {
                    parser.skipChildren();
                }
                long start = end;
                end = parser.currentLocation().getByteOffset();
                // Skipped values are not checked for length, so the row is. A body that is not UTF-8 has no byte
                // offsets.
                if (end < 0 || end - start > parserConfig.limits().valueBytes()) {
                    return Optional.empty();
                }
            }
            copy.flush();
            return Optional.of(new SampledBody(rows.rowNumber(), new ByteArrayBody(sample.toByteArray())));
        } catch (IOException needsFullParse) {
            return Optional.empty();
        }
    }
}
