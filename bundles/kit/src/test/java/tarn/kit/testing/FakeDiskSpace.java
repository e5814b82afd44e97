package tarn.kit.testing;

import tarn.api.node.DiskSpace;
import tarn.api.node.WorkDirectory;

/** A disk that always has room. */
public final class FakeDiskSpace implements DiskSpace {
    @Override
    public long shortfall(WorkDirectory directory) {
        return 0;
    }

    @Override
    public void requireRoom(WorkDirectory directory, long bytes) {}

    @Override
    public void runWithReserve(Runnable work) {
        work.run();
    }

    @Override
    public long reclaimableBytes(WorkDirectory directory) {
        return 0;
    }

    @Override
    public long reclaim(WorkDirectory directory, long bytes) {
        return 0;
    }
}
