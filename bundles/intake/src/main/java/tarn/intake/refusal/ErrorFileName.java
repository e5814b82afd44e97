package tarn.intake.refusal;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.load.IngestRequest;

/**
 * Where a body's refused rows were going, which names their file in the error directory.
 *
 * @param dbms empty if the rows name their own
 * @param table likewise; or the topic that they came by
 */
public record ErrorFileName(String dbms, String table, String source, String hash, String instructions) {
    /** Spelled as the watch directory reads it, so that the file loads when it is mended and moved there. */
    String stem() {
        return Stream.of(dbms, table, source, hash, instructions)
                .map(part -> part.isEmpty() ? IngestRequest.NONE : SafeFileNames.sanitise(part))
                .collect(Collectors.joining("."));
    }
}
