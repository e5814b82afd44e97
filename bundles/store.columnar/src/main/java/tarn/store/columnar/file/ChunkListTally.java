package tarn.store.columnar.file;

import java.util.List;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.store.columnar.chunk.Chunk;

/**
 * What a table's list of chunks adds up to. It is stored with each change, so an entry that has vanished is noticed.
 *
 * @param digest of the chunks' ids and positions
 * @param end the position after the last chunk that the table has had
 * @param trusted false once the stored tally has been lost, until the table is repaired
 */
public record ChunkListTally(long rows, long digest, long end, boolean trusted) {
    public static final ChunkListTally ZERO = new ChunkListTally(0, 0, 0, true);

    public static ChunkListTally of(List<Chunk> chunks) {
        return ZERO.replace(List.of(), chunks);
    }

    public ChunkListTally replace(List<Chunk> removed, List<Chunk> added) {
        long newRows = rows;
        long newDigest = digest;
        long newEnd = end;
        for (Chunk chunk : removed) {
            newRows -= chunk.rows();
            newDigest -= digest(chunk);
        }
        for (Chunk chunk : added) {
            newRows += chunk.rows();
            newDigest += digest(chunk);
            newEnd = Math.max(newEnd, chunk.position() + chunk.rows());
        }
        return new ChunkListTally(newRows, newDigest, newEnd, trusted);
    }

    public boolean matches(List<Chunk> chunks) {
        ChunkListTally found = of(chunks);
        return trusted && rows == found.rows && digest == found.digest;
    }

    ChunkListTally doubted() {
        return new ChunkListTally(rows, digest, end, false);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(trusted ? 1 : 0);
        out.writeUnsigned(rows);
        out.writeUnsigned(end);
        out.writeUnsigned(digest);
        return out.toArray();
    }

    static ChunkListTally decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        boolean trusted = in.readByte() == 1;
        long rows = in.readUnsigned();
        long end = in.readUnsigned();
        return new ChunkListTally(rows, in.readUnsigned(), end, trusted);
    }

    private static long digest(Chunk chunk) {
        return Integer.toUnsignedLong(Checksum.CHUNK.of(Checksum.NO_BYTES, chunk.position(), chunk.id()));
    }
}
