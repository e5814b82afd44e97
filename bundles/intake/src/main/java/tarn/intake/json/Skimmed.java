package tarn.intake.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import tarn.api.load.Body;
import tarn.intake.body.HeldBytes;

/**
 * A body that was checked for syntax alone, which is all that passing it on needs of most rows.
 *
 * @param sample its first rows
 */
public record Skimmed(long rows, Body sample) {
    private static final int SAMPLE_BYTES = 16 << 10;

    /** Empty if anything in the body is out of the ordinary: a full reading then gets past that, or explains it. */
    public static Optional<Skimmed> of(Body body, Syntax syntax) {
        ByteArrayOutputStream sample = new ByteArrayOutputStream();
        try (RowCursor rows = syntax.open(body.open());
                JsonGenerator copy = JsonText.generator(sample)) {
            JsonParser parser = rows.parser();
            long end = 0;
            while (rows.next()) {
                if (end < SAMPLE_BYTES) {
                    JsonText.copy(parser, copy);
                    copy.writeRaw('\n');
                } else {
                    parser.skipChildren();
                }
                long start = end;
                end = parser.currentLocation().getByteOffset();
                // Skipping measures no value. There are no byte offsets in a body that is not UTF-8.
                if (end < 0 || end - start > syntax.limits().valueBytes()) {
                    return Optional.empty();
                }
            }
            copy.flush();
            return Optional.of(new Skimmed(rows.number(), new HeldBytes(sample.toByteArray())));
        } catch (IOException unusual) {
            return Optional.empty();
        }
    }
}
