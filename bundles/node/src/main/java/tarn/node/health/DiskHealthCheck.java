package tarn.node.health;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.units.QuantityFormat;

/** Checks that the disks under the node's directories are writable and not full. */
final class DiskHealthCheck {
    private static final long MIN_FREE_BYTES = 1 << 20;

    private DiskHealthCheck() {}

    static List<String> problems(Home home, DiskSpace disk) {
        long shortfall = disk.shortfall(WorkDirectory.DATABASES);
        if (shortfall > 0) {
            return List.of(("The disk of %s is full, so writes are refused until another %s is free. Queries, drops and"
                            + " deletes still work.")
                    .formatted(home.directory(WorkDirectory.DATABASES), QuantityFormat.formatBytes(shortfall)));
        }
        return Stream.of(WorkDirectory.DATABASES, WorkDirectory.TEMPORARY, WorkDirectory.BLOCKCHAIN)
                .flatMap(which -> probeDirectory(home.directory(which)).stream())
                .limit(1)
                .toList();
    }

    /** Only a real write detects an exhausted quota or a lack of inodes. The file is deleted without a sync. */
    private static Optional<String> probeDirectory(Path directory) {
        try (OutputStream probe = Files.newOutputStream(
                directory.resolve(".health"), StandardOpenOption.CREATE, StandardOpenOption.DELETE_ON_CLOSE)) {
            probe.write(0);
            if (directory.toFile().getUsableSpace() >= MIN_FREE_BYTES) {
                return Optional.empty();
            }
            return Optional.of("The disk of " + directory + " is full. Free some space.");
        } catch (IOException failure) {
            return Optional.of("The disk of %s is full or read-only (%s). Free some space, or make it writable."
                    .formatted(directory, failure.getMessage()));
        }
    }
}
