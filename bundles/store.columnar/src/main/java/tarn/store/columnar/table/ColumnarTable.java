package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import tarn.store.columnar.file.ChunkFile;

/** An open table: its latest state, and the snapshots of earlier states that scans still read. */
public final class ColumnarTable {
    private final int id;
    private final String name;
    private final TablePartReader parts;
    private final List<TableSnapshot> snapshots = new ArrayList<>();

    /** Held while chunks are replaced. A write takes it only if it edits rows. */
    private final ReentrantLock rewriteLock = new ReentrantLock(true);

    private volatile TableState state;
    private long maxChunkId;

    ColumnarTable(ChunkFile file, int id, String name, TableState state, long lastChunkId) {
        this.id = id;
        this.name = name;
        this.state = state;
        this.maxChunkId = lastChunkId;
        this.parts = new TablePartReader(file, this);
    }

    /** Keeps the chunks of one state from being purged until it is closed. */
    public final class TableSnapshot implements AutoCloseable {
        private final TableState pinned = state;
        private final long maxPinnedChunkId;

        private TableSnapshot(long maxChunkId) {
            this.maxPinnedChunkId = maxChunkId;
        }

        public TableState state() {
            return pinned;
        }

        @Override
        public void close() {
            synchronized (ColumnarTable.this) {
                snapshots.remove(this);
            }
        }
    }

    public TableState state() {
        return state;
    }

    public synchronized TableSnapshot snapshot() {
        TableSnapshot snapshot = new TableSnapshot(maxChunkId);
        snapshots.add(snapshot);
        return snapshot;
    }

    public TablePartReader parts() {
        return parts;
    }

    public int id() {
        return id;
    }

    public String name() {
        return name;
    }

    ReentrantLock rewriteLock() {
        return rewriteLock;
    }

    /** Makes a committed state the latest. None of its chunks has an id above {@code lastChunkId}. */
    synchronized void publish(TableState next, long lastChunkId) {
        state = next;
        maxChunkId = lastChunkId;
    }

    /** Whether an open snapshot may contain a removed chunk. It cannot if the chunk was created after the snapshot. */
    synchronized boolean mayBeRead(long chunk, long removedInVersion) {
        return snapshots.stream()
                .anyMatch(
                        snapshot -> snapshot.pinned.version() < removedInVersion && chunk <= snapshot.maxPinnedChunkId);
    }
}
