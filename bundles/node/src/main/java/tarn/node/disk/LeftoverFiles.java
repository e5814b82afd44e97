package tarn.node.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** Deletes the temporary files that a killed node left in its work directories. Users' files there stay. */
final class LeftoverFiles {
    private static final Logger LOG = LoggerFactory.getLogger(LeftoverFiles.class);

    /** As {@link Files#createTempFile} names them. */
    private static final Pattern TEMPORARY = Pattern.compile("(message-|result|spill-)\\d{6,}\\.tmp|\\.\\d{6,}\\.part");

    private static final List<WorkDirectory> WRITTEN = List.of(
            WorkDirectory.TEMPORARY,
            WorkDirectory.KEYS,
            WorkDirectory.BLOCKCHAIN,
            WorkDirectory.DATABASES,
            WorkDirectory.DISTRIBUTION);

    private LeftoverFiles() {}

    /** Call it only before the bundles that write such files have started. */
    static void delete(Home home) {
        for (WorkDirectory which : WRITTEN) {
            try (Stream<Path> files = Files.walk(home.directory(which).toRealPath())) {
                for (Path file : files.filter(path ->
                                TEMPORARY.matcher(path.getFileName().toString()).matches())
                        .toList()) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException | UncheckedIOException | TarnException failure) {
                LOG.warn("Cannot delete the temporary files in {}: {}", which.key(), failure.toString());
            }
        }
    }
}
