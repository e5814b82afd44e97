package tarn.intake.blob;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.DatabaseCatalog;

/** Finds the marked blobs that no row names any more, and deletes them. */
public record BlobSweep(BlobMarkers markers, DatabaseCatalog databases, CommitRecords records) {
    /** Deletes those that were last stored before a time, and returns how many. */
    public long run(Instant before, long seed, Cancellation cancellation) throws IOException {
        List<Path> directories = new ArrayList<>();
        for (Path directory : markers.directories()) {
            if (isConnected(directory)) {
                keepBlobsOfEarlierStore(directory);
                directories.add(directory);
            }
        }
        NamedBlobs named = new NamedBlobs(seed);
        // The second reading finds names that a statement moved past the first.
        for (int reading = 0; reading < 2; reading++) {
            if (!hasUnnamed(directories, named, before)) {
                return 0;
            }
            named.addFrom(databases, cancellation);
        }
        long deleted = 0;
        for (Path directory : directories) {
            if (isConnected(directory) && isWhole(nameOf(directory))) {
                try (DirectoryStream<Path> unnamed = Files.newDirectoryStream(directory, unnamed(named, before))) {
                    for (Path marker : unnamed) {
                        cancellation.check();
                        deleted += markers.release(marker, before) ? 1 : 0;
                    }
                }
            }
        }
        return deleted;
    }

    private static boolean hasUnnamed(List<Path> directories, NamedBlobs named, Instant before) throws IOException {
        for (Path directory : directories) {
            try (DirectoryStream<Path> unnamed = Files.newDirectoryStream(directory, unnamed(named, before))) {
                if (unnamed.iterator().hasNext()) {
                    return true;
                }
            }
        }
        return false;
    }

    private static DirectoryStream.Filter<Path> unnamed(NamedBlobs named, Instant before) {
        return marker -> !named.mayContain(nameOf(marker)) && BlobMarkers.isOlder(marker, before);
    }

    /** When a database's name is connected to another store, the earlier rows are out of sight but not gone. */
    private void keepBlobsOfEarlierStore(Path directory) throws IOException {
        Path file = directory.resolveSibling(nameOf(directory) + ".store");
        String store =
                records.directory(nameOf(directory)).map(BlobSweep::nameOf).orElse("memory");
        String earlier = Files.exists(file) ? Files.readString(file) : "";
        if (!earlier.equals(store)) {
            if (!earlier.isEmpty()) {
                try (DirectoryStream<Path> all = Files.newDirectoryStream(directory)) {
                    for (Path marker : all) {
                        markers.keep(nameOf(marker));
                    }
                }
            }
            Files.writeString(file, store);
        }
    }

    private boolean isConnected(Path directory) {
        return databases.connected().stream()
                .anyMatch(database -> database.name().equals(nameOf(directory)));
    }

    /** Rows that are lost look like rows that were removed, and may yet be restored. */
    private boolean isWhole(String dbms) {
        return records.missing(dbms).isEmpty() && databases.damage(dbms).isEmpty();
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }
}
