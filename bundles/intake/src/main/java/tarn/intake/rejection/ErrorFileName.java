package tarn.intake.rejection;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.load.IngestRequest;

/**
 * The parts of the name under which a body's rejected rows are saved in the error directory.
 *
 * @param dbms empty if the rows name their own database
 * @param table empty if the rows name their own table; for an inline mapping, the topic
 */
public record ErrorFileName(String dbms, String table, String source, String hash, String instructions) {
    /** Follows the watch directory's naming, so that the corrected file loads when it is moved there. */
    String stem() {
        return Stream.of(dbms, table, source, hash, instructions)
                .map(part -> part.isEmpty() ? IngestRequest.NONE : SafeFileNames.sanitise(part))
                .collect(Collectors.joining("."));
    }
}
