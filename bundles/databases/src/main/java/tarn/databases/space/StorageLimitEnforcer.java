package tarn.databases.space;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.store.DatabaseCatalog;
import tarn.columns.time.Timestamps;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.receipt.ReceiptMaintenance;
import tarn.databases.retention.RowExpiry;

/** Brings the node back within its storage limit: old files give way first, and then the oldest readings. */
final class StorageLimitEnforcer {
    private static final Logger LOG = LoggerFactory.getLogger(StorageLimitEnforcer.class);

    /** Each time, a fiftieth of the databases goes beyond what must, so that drops are not continual. */
    private static final int MARGIN_DIVISOR = 50;

    private static final Duration ROUND_INTERVAL = Duration.ofSeconds(1);

    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);

    /** A query or a backup that is under way keeps the space of dropped rows, and dropping more would not help. */
    private static final Duration RELEASE_WAIT = Duration.ofMinutes(10);

    /** Files shrink by pages, so steps that aim for less may show nothing. */
    private static final long MEASURABLE_BYTES = 256 << 10;

    private final DatabaseCatalog databases;
    private final RowExpiry expiry;
    private final Home home;
    private final DiskSpace disk;
    private final Set<DatabaseConnection> trimmed = new HashSet<>();
    private volatile Optional<String> problem = Optional.empty();
    private volatile Optional<String> droppedBefore = Optional.empty();

    private @Nullable UnreleasedSpace unreleased;

    /** The bytes that the steps since the databases last shrank were meant to free. */
    private long aimedInVain;

    /** A drop after which the databases were no smaller. */
    private record UnreleasedSpace(long databaseBytes, long nanos) {}

    StorageLimitEnforcer(DatabaseCatalog databases, RowExpiry expiry, Home home, DiskSpace disk) {
        this.databases = databases;
        this.expiry = expiry;
        this.home = home;
        this.disk = disk;
    }

    StorageUsage usage() {
        return StorageUsage.measure(onDisk(), home, disk);
    }

    /** Why the limit cannot be met, if it cannot. */
    Optional<String> problem() {
        return problem;
    }

    /** The time before which readings were last dropped, since the node started. */
    Optional<String> droppedBefore() {
        return droppedBefore;
    }

    /** Takes one step toward the limit, and returns how long to wait for the next. */
    Duration step(StorageLimit limit) {
        try {
            Duration wait = enforce(limit);
            if (!wait.equals(RETRY_INTERVAL)) {
                problem = Optional.empty();
            }
            return wait;
        } catch (TarnException failure) {
            return blocked(failure.getMessage());
        }
    }

    private Duration enforce(StorageLimit limit) {
        if (disk.shortfall(WorkDirectory.DATABASES) > 0 || (limit.isSet() && excess(limit, usage()) > 0)) {
            trimDatabases();
        }
        if (!limit.isSet()) {
            return ROUND_INTERVAL;
        }
        StorageUsage usage = usage();
        long margin = usage.databaseBytes() / MARGIN_DIVISOR;
        if (excess(limit, usage) == 0) {
            unreleased = null;
            aimedInVain = 0;
            return ROUND_INTERVAL;
        }
        disk.reclaim(WorkDirectory.DATABASES, excess(limit, usage) + margin);
        usage = usage();
        // A log that could not be trimmed is held by a reader. Dropping rows would only add to it.
        long overSize = limit.overSize(usage.databaseBytes() - usage.logBytes());
        long underFree = Math.max(0, limit.underFree(usage) - usage.logBytes());
        if (overSize == 0 && underFree == 0) {
            return ROUND_INTERVAL;
        }
        UnreleasedSpace earlier = unreleased;
        if (earlier != null
                && usage.databaseBytes() >= earlier.databaseBytes()
                && System.nanoTime() - earlier.nanos() < RELEASE_WAIT.toNanos()) {
            return blocked(
                    "The dropped rows have not given their space back yet. A long query or a backup may hold it.");
        }
        unreleased = null;
        OldestReadings readings = readings();
        if (readings.tables().isEmpty()) {
            return blocked(
                    "No readings are left to drop. Views, tables made by CREATE TABLE and rows with no time stay.");
        }
        boolean reachable = underFree < readings.databaseBytes();
        if (overSize == 0 && !reachable) {
            return blocked(
                    "Other files fill the disk, and dropping every reading would not free enough. None is dropped.");
        }
        long wanted = Math.max(overSize, reachable ? underFree : 0) + margin;
        dropBefore(readings, readings.cutoffFor(wanted));
        trimDatabases();
        long after = usage().databaseBytes();
        aimedInVain = after < usage.databaseBytes() ? 0 : aimedInVain + Math.min(wanted, readings.databaseBytes() / 5);
        if (aimedInVain >= MEASURABLE_BYTES && readings().rows() < readings.rows()) {
            unreleased = new UnreleasedSpace(after, System.nanoTime());
        }
        return Duration.ZERO;
    }

    private OldestReadings readings() {
        return new OldestReadings(onDisk().stream()
                .filter(connection -> !DatabaseCatalog.SYSTEM_DATABASES.contains(connection.name()))
                .toList());
    }

    private Duration blocked(String reason) {
        Optional<String> now = Optional.of("The storage limit is not met. " + reason);
        if (!now.equals(problem)) {
            LOG.warn("{}", now.get());
        }
        problem = now;
        return RETRY_INTERVAL;
    }

    /** A table that fails stops the step, or the others would pay for it with newer rows. */
    private void dropBefore(OldestReadings readings, long cutoff) {
        List<String> names = new ArrayList<>();
        for (OldestReadings.ReadingTable table : readings.tables()) {
            if (table.extent().first() < cutoff) {
                long end = Math.min(cutoff, table.extent().last() + 1);
                expiry.remove(table.connection().name(), table.name(), table.before(end));
                disk.runWithReserve(() -> ReceiptMaintenance.sweepNow(databases, table.connection(), table.name()));
                names.add(table.connection().name() + "." + table.name());
            }
        }
        droppedBefore = Optional.of(Timestamps.formatUtc(cutoff));
        LOG.info("The storage limit dropped the rows before {} from {}", Timestamps.formatUtc(cutoff), names);
    }

    private static long excess(StorageLimit limit, StorageUsage usage) {
        return Math.max(limit.overSize(usage.databaseBytes() + usage.fileBytes()), limit.underFree(usage));
    }

    private List<DatabaseConnection> onDisk() {
        return expiry.connections().all().stream()
                .filter(connection -> connection.database().option("file").isPresent())
                .toList();
    }

    /**
     * A write that ran out of room leaves its log behind, which alone could keep the disk full. The first trim also
     * opens a database that found no room for that.
     */
    private void trimDatabases() {
        trimmed.retainAll(onDisk());
        for (DatabaseConnection connection : onDisk()) {
            Runnable trim = () -> connection.runShared(() -> connection.store().reclaimSpace(connection.database()));
            try {
                if (connection.logBytes() > 0 || !trimmed.contains(connection)) {
                    disk.runWithReserve(trim);
                    trimmed.add(connection);
                }
            } catch (TarnException failure) {
                LOG.debug("Cannot trim {}", connection.name(), failure);
            }
        }
    }
}
