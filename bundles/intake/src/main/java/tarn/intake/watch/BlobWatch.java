package tarn.intake.watch;

import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.intake.mapping.Blobs;
import tarn.kit.DurableFiles;

/** The watch directory for blobs, whose files move to the blobs directory under their hashes. */
final class BlobWatch {
    /** A blob's end cannot be recognised, so it must lie still for longer than rows do. */
    private static final int SETTLE_FACTOR = 5;

    private static final Pattern EXTENSION = Pattern.compile("\\.([\\p{L}\\p{N}]{1,16})$");

    private final Home home;
    private final Blobs blobs;
    private final Arrivals arrivals;

    BlobWatch(Home home, Duration settle) {
        this.home = home;
        this.blobs = new Blobs(home);
        this.arrivals = new Arrivals(
                settle.multipliedBy(SETTLE_FACTOR),
                file -> !String.valueOf(file.getFileName()).startsWith(".")
                        && file.toFile().length() > 0);
    }

    void poll() throws IOException {
        for (Path file : arrivals.in(home.directory(WorkDirectory.BLOB_WATCH))) {
            Matcher extension = EXTENSION.matcher(String.valueOf(file.getFileName()));
            try {
                Path place = blobs.placeOf(file, extension.find() ? extension.group(1) : "");
                if (arrivals.unchanged(file)) {
                    move(file, place);
                }
            } catch (NoSuchFileException vanished) {
                // Its owner took it back.
            }
        }
    }

    /** A rename keeps whatever a writer that this node cannot see still adds. */
    private static void move(Path file, Path place) throws IOException {
        try {
            DurableFiles.sync(file);
            DurableFiles.move(file, place);
        } catch (AtomicMoveNotSupportedException otherMount) {
            DurableFiles.write(place, out -> Files.copy(file, out));
            Files.delete(file);
        }
    }
}
