package tarn.store.columnar.table;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.encode.EncodedChunk;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.PartTable;
import tarn.store.columnar.metadata.ChunkStats;

/**
 * The new chunks of one commit. If they outgrow the buffer, their parts are spilled to the file and marked as unused,
 * and the commit only has to list them. So a write of any size is atomic, and does not block other writers while it is
 * encoded.
 */
final class PendingChunks implements AutoCloseable {
    private static final long MAX_BUFFERED_BYTES = 2 << 20;

    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final List<BufferedChunk> buffered = new ArrayList<>();
    private final List<Long> spilled = new ArrayList<>();
    private long bufferedBytes;

    /** A chunk that has no position in a table yet. */
    record UnplacedChunk(long id, ChunkStats stats) {}

    private record BufferedChunk(long id, EncodedChunk chunk) {}

    PendingChunks(ChunkFile file, ChunkAllocator allocator) {
        this.file = file;
        this.allocator = allocator;
    }

    synchronized UnplacedChunk add(EncodedChunk chunk) {
        if (bufferedBytes > MAX_BUFFERED_BYTES) {
            spill();
        }
        long id = allocator.nextChunkId();
        buffered.add(new BufferedChunk(id, chunk));
        bufferedBytes += chunk.bytes();
        return new UnplacedChunk(id, chunk.stats());
    }

    /** Gives the chunks consecutive positions, starting at {@code first}. */
    static List<Chunk> assignPositions(List<UnplacedChunk> unplaced, long first) {
        List<Chunk> chunks = new ArrayList<>(unplaced.size());
        long position = first;
        for (UnplacedChunk chunk : unplaced) {
            chunks.add(new Chunk(chunk.id(), position, chunk.stats()));
            position += chunk.stats().size().rows();
        }
        return chunks;
    }

    /** Commits the chunks together with the statements that list them. */
    void commit(CommitDurability durability, SqlDatabase.SqlWrite listing) {
        file.commit(durability, session -> {
            storeBuffered(session);
            for (long id : spilled) {
                PartTable.unmarkUnused(session, id);
            }
            listing.run(session);
        });
        spilled.clear();
    }

    @Override
    public void close() {
        allocator.abandon(spilled);
    }

    private void spill() {
        file.commit(CommitDurability.DEFERRED, session -> {
            storeBuffered(session);
            for (BufferedChunk chunk : buffered) {
                PartTable.markUnused(session, chunk.id());
            }
        });
        buffered.forEach(chunk -> spilled.add(chunk.id()));
        buffered.clear();
        bufferedBytes = 0;
    }

    private void storeBuffered(SqlSession session) throws SQLException {
        for (BufferedChunk chunk : buffered) {
            for (Map.Entry<Integer, byte[]> part : chunk.chunk().parts().entrySet()) {
                PartTable.add(session, chunk.id(), part.getKey(), part.getValue());
            }
        }
    }
}
