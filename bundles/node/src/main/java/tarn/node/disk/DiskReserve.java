package tarn.node.disk;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.node.home.WorkDirectoryTree;

/** The node's reserve files: one in the home, and one beside the databases if those are linked to another disk. */
@Component(immediate = true, service = DiskReserve.class)
public final class DiskReserve {
    private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);
    private static final long DEFAULT_BYTES = 32 << 20;

    private final List<ReserveFile> files = new ArrayList<>();
    private int borrowers;

    @Activate
    public DiskReserve(@Reference Launch launch) throws IOException {
        long wanted = launch.number("disk.reserve", DEFAULT_BYTES);
        if (wanted < 0) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "tarn.disk.reserve must be 0 or more bytes, not " + wanted + ".");
        }
        files.add(ReserveFile.in(Files.createDirectories(launch.home()), wanted));
        Path databases = WorkDirectoryTree.inHome(launch.home()).directory(WorkDirectory.DATABASES);
        if (Files.isDirectory(databases)
                && !ReserveFile.diskOf(databases).equals(files.get(0).disk())) {
            files.add(ReserveFile.in(databases, wanted));
        }
    }

    /** Runs work with the reserve of each disk that is nearly full set free. Another program may take it meanwhile. */
    public void lend(Runnable work) {
        boolean borrowed = borrow();
        try {
            work.run();
        } finally {
            if (borrowed) {
                giveBack();
            }
        }
    }

    /** Runs a small write, and runs it again with the reserve if it fails for want of room. */
    public void retryWhenFull(Runnable write) {
        try {
            write.run();
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
            lend(write);
        }
    }

    /** How many bytes a disk lacks for new rows; less than 0 if it has some to spare. The same while it is lent. */
    synchronized long shortfall(Path directory) {
        Object disk = ReserveFile.diskOf(directory);
        long needed = files.stream()
                .filter(file -> file.disk().equals(disk))
                .mapToLong(ReserveFile::freeNeededForRows)
                .findFirst()
                .orElse(files.get(0).size() / 4);
        File place = directory.toFile();
        // Some file systems, such as a few that are shared over a network, report no size at all.
        return place.getTotalSpace() == 0 ? -Integer.MAX_VALUE : needed - place.getUsableSpace();
    }

    /**
     * Makes the reserve whole as far as there is room, unless it is lent.
     *
     * @param spare the bytes that a node which is starting still needs. A disk without them is left as it is.
     */
    synchronized void fill(long spare) {
        for (ReserveFile file : files) {
            try {
                if (borrowers == 0 && (spare == 0 || file.free() > file.size() + spare)) {
                    file.fill();
                }
            } catch (IOException failure) {
                LOG.debug("Cannot fill {}", file.path(), failure);
            }
        }
    }

    private synchronized boolean borrow() {
        List<ReserveFile> needed =
                files.stream().filter(file -> file.free() < file.size()).toList();
        if (needed.isEmpty() && borrowers == 0) {
            return false;
        }
        for (ReserveFile file : needed) {
            try {
                file.release();
            } catch (IOException failure) {
                LOG.warn("Cannot set the reserve {} free: {}", file.path(), failure.toString());
            }
        }
        borrowers++;
        return true;
    }

    private synchronized void giveBack() {
        borrowers--;
        fill(0);
    }
}
