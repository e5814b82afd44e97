package tarn.store.columnar.table;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Session;
import tarn.jdbc.SqlDatabase;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.EncodedChunk;
import tarn.store.columnar.chunk.Outline;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.Parts;

/**
 * The new chunks of one commit. If they outgrow memory their parts are stored early, marked as unused, and the commit
 * only has to list them. So a write of any size is atomic, and other writers take their turns meanwhile.
 */
final class Draft implements AutoCloseable {
    private static final long MOST_BYTES_HELD = 2 << 20;

    private final ChunkFile file;
    private final Space space;
    private final List<Held> held = new ArrayList<>();
    private final List<Long> storedEarly = new ArrayList<>();
    private long bytesHeld;

    /** A chunk that has no place in a table yet. */
    record Unplaced(long id, Outline outline) {}

    private record Held(long id, EncodedChunk chunk) {}

    Draft(ChunkFile file, Space space) {
        this.file = file;
        this.space = space;
    }

    Unplaced add(EncodedChunk chunk) {
        if (bytesHeld > MOST_BYTES_HELD) {
            storeEarly();
        }
        long id = space.nextChunk();
        held.add(new Held(id, chunk));
        bytesHeld += chunk.bytes();
        return new Unplaced(id, chunk.outline());
    }

    /** Lays chunks end to end from a position. */
    static List<Chunk> place(List<Unplaced> unplaced, long first) {
        List<Chunk> chunks = new ArrayList<>(unplaced.size());
        long position = first;
        for (Unplaced chunk : unplaced) {
            chunks.add(new Chunk(chunk.id(), position, chunk.outline()));
            position += chunk.outline().size().rows();
        }
        return chunks;
    }

    /** Commits the chunks together with the statements that list them. */
    void commit(Durability durability, SqlDatabase.Update listing) {
        file.commit(durability, session -> {
            storeHeld(session);
            for (long id : storedEarly) {
                Parts.unmark(session, id);
            }
            listing.run(session);
        });
        storedEarly.clear();
    }

    @Override
    public void close() {
        space.abandon(storedEarly);
    }

    private void storeEarly() {
        file.commit(Durability.DEFERRED, session -> {
            storeHeld(session);
            for (Held chunk : held) {
                Parts.markUnused(session, chunk.id());
            }
        });
        held.forEach(chunk -> storedEarly.add(chunk.id()));
        held.clear();
        bytesHeld = 0;
    }

    private void storeHeld(Session session) throws SQLException {
        for (Held chunk : held) {
            for (Map.Entry<Integer, byte[]> part : chunk.chunk().parts().entrySet()) {
                Parts.add(session, chunk.id(), part.getKey(), part.getValue());
            }
        }
    }
}
