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
import tarn.intake.blob.BlobMarkers;
import tarn.intake.mapping.BlobDirectory;
import tarn.kit.io.DurableFiles;

/** Polls the watch directory for blobs, and moves complete files to the blobs directory under their hashes. */
final class BlobDirectoryPoller {
    /** A truncated blob cannot be recognised, so a blob must stay unchanged for longer than a data file. */
    private static final int SETTLE_FACTOR = 5;

    private static final Pattern EXTENSION = Pattern.compile("\\.([\\p{L}\\p{N}]{1,16})$");

    private final Home home;
    private final BlobDirectory blobs;
    private final CompleteFileDetector detector;

    BlobDirectoryPoller(Home home, Duration settle) {
        this.home = home;
        this.blobs = new BlobDirectory(home, BlobDirectory.BlobUse.KEPT);
        this.detector = new CompleteFileDetector(
                settle.multipliedBy(SETTLE_FACTOR),
                file -> !String.valueOf(file.getFileName()).startsWith(".")
                        && file.toFile().length() > 0);
    }

    void poll() throws IOException {
        for (Path file : detector.findCompleteFiles(home.directory(WorkDirectory.BLOB_WATCH))) {
            Matcher extension = EXTENSION.matcher(String.valueOf(file.getFileName()));
            try {
                Path target = blobs.pathFor(file, extension.find() ? extension.group(1) : "");
                if (detector.isUnchanged(file)) {
                    new BlobMarkers(home).keep(String.valueOf(target.getFileName()));
                    move(file, target);
                }
            } catch (NoSuchFileException vanished) {
                // The file was removed after it was listed.
            }
        }
    }

    /** Renames if possible, because that keeps any bytes that an undetected writer still adds. */
    private static void move(Path file, Path target) throws IOException {
        try {
            DurableFiles.sync(file);
            DurableFiles.move(file, target);
        } catch (AtomicMoveNotSupportedException otherMount) {
            DurableFiles.write(target, out -> Files.copy(file, out));
            Files.delete(file);
        }
    }
}
