package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import tarn.store.columnar.file.ChunkFile;

/** One table: its latest state, and the earlier ones that scans still read. */
public final class Table {
    private final int id;
    private final String name;
    private final TableParts parts;
    private final List<Snapshot> snapshots = new ArrayList<>();

    /** Held by whoever is replacing chunks. Writes only add them, and need not wait for it. */
    private final ReentrantLock rewriting = new ReentrantLock(true);

    private volatile TableState state;
    private long greatestChunk;

    Table(ChunkFile file, int id, String name, TableState state, long lastChunk) {
        this.id = id;
        this.name = name;
        this.state = state;
        this.greatestChunk = lastChunk;
        this.parts = new TableParts(file, this);
    }

    /** Keeps the chunks of one state from being purged until it is closed. */
    public final class Snapshot implements AutoCloseable {
        private final TableState seen = state;
        private final long greatestChunkSeen;

        private Snapshot(long greatestChunkSeen) {
            this.greatestChunkSeen = greatestChunkSeen;
        }

        public TableState state() {
            return seen;
        }

        @Override
        public void close() {
            synchronized (Table.this) {
                snapshots.remove(this);
            }
        }
    }

    public TableState state() {
        return state;
    }

    public synchronized Snapshot snapshot() {
        Snapshot snapshot = new Snapshot(greatestChunk);
        snapshots.add(snapshot);
        return snapshot;
    }

    public TableParts parts() {
        return parts;
    }

    int id() {
        return id;
    }

    String name() {
        return name;
    }

    ReentrantLock rewriting() {
        return rewriting;
    }

    /** Makes a committed state the latest. None of its chunks has an id past {@code lastChunk}. */
    synchronized void publish(TableState next, long lastChunk) {
        state = next;
        greatestChunk = lastChunk;
    }

    /** Whether a scan may still read a chunk that left the table with a version. One that came after the scan cannot. */
    synchronized boolean mayBeRead(long chunk, long leftWith) {
        return snapshots.stream()
                .anyMatch(snapshot -> snapshot.seen.version() < leftWith && chunk <= snapshot.greatestChunkSeen);
    }
}
