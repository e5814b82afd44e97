package tarn.api.node;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: files that give way, the oldest first, before a reading is refused or dropped for space. */
@ConsumerType
public interface SpaceReclaimer {
    /** Where its files are. They give way only when that disk is short. */
    default WorkDirectory directory() {
        return WorkDirectory.ARCHIVE;
    }

    /** The bytes that its files take on disk. It may be a minute old. */
    long usedBytes();

    /** Deletes its oldest files until about that many bytes are free, says so in the log, and returns the bytes freed. */
    long reclaim(long bytes);
}
