package tarn.store.columnar.file;

import java.util.List;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.store.columnar.chunk.Chunk;

/**
 * Totals over a table's list of chunks. They are stored with each change, so that a vanished entry is detected.
 *
 * @param digest the sum of the checksums of the chunks' ids and positions
 * @param nextPosition the position after the last chunk that the table has ever had
 * @param trusted false from the loss of the stored totals until the table is repaired
 */
public record ChunkListTotals(long rows, long digest, long nextPosition, boolean trusted) {
    public static final ChunkListTotals ZERO = new ChunkListTotals(0, 0, 0, true);

    public static ChunkListTotals of(List<Chunk> chunks) {
        return ZERO.replace(List.of(), chunks);
    }

    public ChunkListTotals replace(List<Chunk> removed, List<Chunk> added) {
        long newRows = rows;
        long newDigest = digest;
        long newNextPosition = nextPosition;
        for (Chunk chunk : removed) {
            newRows -= chunk.rows();
            newDigest -= digest(chunk);
        }
        for (Chunk chunk : added) {
            newRows += chunk.rows();
            newDigest += digest(chunk);
            newNextPosition = Math.max(newNextPosition, chunk.position() + chunk.rows());
        }
        return new ChunkListTotals(newRows, newDigest, newNextPosition, trusted);
    }

    public boolean matches(List<Chunk> chunks) {
        ChunkListTotals found = of(chunks);
        return trusted && rows == found.rows && digest == found.digest;
    }

    ChunkListTotals asUntrusted() {
        return new ChunkListTotals(rows, digest, nextPosition, false);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(trusted ? 1 : 0);
        out.writeUnsigned(rows);
        out.writeUnsigned(nextPosition);
        out.writeUnsigned(digest);
        return out.toArray();
    }

    static ChunkListTotals decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        boolean trusted = in.readByte() == 1;
        long rows = in.readUnsigned();
        long nextPosition = in.readUnsigned();
        return new ChunkListTotals(rows, in.readUnsigned(), nextPosition, trusted);
    }

    private static long digest(Chunk chunk) {
        return Integer.toUnsignedLong(RowChecksum.CHUNK.of(RowChecksum.NO_BYTES, chunk.position(), chunk.id()));
    }
}
