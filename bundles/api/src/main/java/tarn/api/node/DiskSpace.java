package tarn.api.node;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The room on the node's disks. The node keeps a reserve there, so that it can still make room once they are full. */
@ProviderType
@ProvidedBy("tarn.node")
public interface DiskSpace {
    /** How many more bytes must be free before rows are taken in a directory; 0 if there is room. */
    long shortfall(WorkDirectory directory);

    /**
     * Call it before storing new rows. The {@link SpaceReclaimer}s give way to them if need be.
     *
     * @param bytes about what the rows will take; 0 if that is not known
     * @throws tarn.api.error.TarnException {@code DISK_FULL} if the disk is still full
     */
    void requireRoom(WorkDirectory directory, long bytes);

    /** Runs work that frees space, or must go on without it. On a full disk, the reserve is free for it meanwhile. */
    void runWithReserve(Runnable work);

    /** The bytes of the {@link SpaceReclaimer}s that share a directory's disk. */
    long reclaimableBytes(WorkDirectory directory);

    /** Has those give up about so many bytes, and returns how many they did. */
    long reclaim(WorkDirectory directory, long bytes);
}
