package tarn.node.disk;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.SpaceReclaimer;
import tarn.api.node.WorkDirectory;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;
import tarn.node.home.NodeHome;

/** Keeps the reserve whole, has old files give way as a disk fills, and refuses rows once it is full. */
@Component(immediate = true, service = DiskSpace.class)
public final class DiskSpaceKeeper implements DiskSpace {
    private static final Logger LOG = LoggerFactory.getLogger(DiskSpaceKeeper.class);
    private static final Duration ROUND_INTERVAL = Duration.ofSeconds(1);

    /** More than any role unpacks as it starts. A master's libraries take 20 MB. */
    private static final long STARTING_BYTES = 64 << 20;

    /** Databases and the masters' log are opened in the background, just after the start. */
    private static final Duration OPENING_TIME = Duration.ofSeconds(3);

    private static final long OPENING_BYTES = 4 << 20;

    /** Old files give way to keep a tenth of a disk free, up to this much, for large requests and for queries. */
    private static final long MAX_WORKING_BYTES = 1_500L << 20;

    private final DiskReserve reserve;
    private final Home home;
    private final Switchboard switchboard;
    private final Worker worker = new Worker("disk-space", this::keepRoom);
    private long startedNanos = System.nanoTime();
    private boolean full;

    @Activate
    public DiskSpaceKeeper(
            @Reference DiskReserve reserve, @Reference NodeHome home, @Reference Switchboard switchboard) {
        this.reserve = reserve;
        this.home = home;
        this.switchboard = switchboard;
        if (switchboard.starting()) {
            LeftoverFiles.delete(home);
        }
        worker.start();
    }

    @Deactivate
    public void close() {
        worker.close();
    }

    @Override
    public long shortfall(WorkDirectory directory) {
        return Math.max(0, balance(directory));
    }

    @Override
    public void requireRoom(WorkDirectory directory, long bytes) {
        long lacking = balance(directory) + bytes;
        if (lacking > 0) {
            reclaim(directory, lacking);
            if (balance(directory) > 0) {
                throw new TarnException(
                        ErrorCode.DISK_FULL,
                        "The node's disk is full, so nothing was stored. Drop or delete some rows, or free other space."
                                + " Writes then resume by themselves. A retention or 'set storage limit' keeps it from filling.");
            }
        }
    }

    @Override
    public void runWithReserve(Runnable work) {
        reserve.lend(work);
    }

    @Override
    public long reclaimableBytes(WorkDirectory directory) {
        return reclaimers(directory).stream()
                .mapToLong(SpaceReclaimer::usedBytes)
                .sum();
    }

    /** The one that holds the most gives way first. */
    @Override
    public long reclaim(WorkDirectory directory, long bytes) {
        IdentityHashMap<SpaceReclaimer, Long> used = new IdentityHashMap<>();
        List<SpaceReclaimer> largestFirst = new ArrayList<>(reclaimers(directory));
        largestFirst.forEach(reclaimer -> used.put(reclaimer, reclaimer.usedBytes()));
        largestFirst.sort(Comparator.comparingLong((SpaceReclaimer reclaimer) -> used.getOrDefault(reclaimer, 0L))
                .reversed());
        long freed = 0;
        for (SpaceReclaimer reclaimer : largestFirst) {
            if (freed < bytes) {
                freed += reclaimer.reclaim(bytes - freed);
            }
        }
        return freed;
    }

    private Duration keepRoom() throws InterruptedException {
        if (switchboard.starting()) {
            reserve.fill(STARTING_BYTES);
            switchboard.awaitStart();
            startedNanos = System.nanoTime();
        }
        reserve.fill(System.nanoTime() - startedNanos < OPENING_TIME.toNanos() ? OPENING_BYTES : 0);
        if (switchboard.stopping()) {
            return ROUND_INTERVAL;
        }
        for (SpaceReclaimer reclaimer : switchboard.all(SpaceReclaimer.class)) {
            WorkDirectory directory = reclaimer.directory();
            long working = Math.min(
                    MAX_WORKING_BYTES, home.directory(directory).toFile().getTotalSpace() / 10);
            long lacking = balance(directory) + working;
            if (lacking > 0) {
                // A little more than is lacking, so that this does not happen at every round.
                reclaim(directory, lacking + working / 10);
            }
        }
        boolean wasFull = full;
        full = balance(WorkDirectory.DATABASES) > 0;
        if (full && !wasFull) {
            LOG.warn("The disk is full. Writes are refused until there is room");
        } else if (wasFull && !full) {
            LOG.info("The disk has room again");
        }
        return ROUND_INTERVAL;
    }

    /** The bytes that a directory's disk lacks; negative if it has room. */
    private long balance(WorkDirectory directory) {
        return reserve.shortfall(home.directory(directory));
    }

    private List<SpaceReclaimer> reclaimers(WorkDirectory directory) {
        Object disk = ReserveFile.diskOf(home.directory(directory));
        return switchboard.all(SpaceReclaimer.class).stream()
                .filter(reclaimer -> ReserveFile.diskOf(home.directory(reclaimer.directory()))
                        .equals(disk))
                .toList();
    }
}
