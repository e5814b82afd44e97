package tarn.intake.body;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import tarn.kit.io.BulkInputStream;

/** Reads a list of arrays as one stream, and skips without copying. */
final class ChunkListInputStream extends BulkInputStream {
    private final Iterator<byte[]> chunks;
    private final BooleanSupplier stillValid;
    private byte[] chunk = {};
    private int position;
    private long remaining;

    /**
     * Reads {@code length} bytes, which may end before the last array does.
     *
     * @param stillValid whether the arrays still hold these bytes and have not been reused for another body
     */
    ChunkListInputStream(List<byte[]> chunks, long length, BooleanSupplier stillValid) {
        this.stillValid = stillValid;
        this.chunks = chunks.iterator();
        this.remaining = length;
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {
        int count = (int) skip(length);
        System.arraycopy(chunk, position - count, target, offset, count);
        if (!stillValid.getAsBoolean()) {
            throw new IOException("The body was closed while it was read.");
        }
        return count == 0 ? -1 : count;
    }

    @Override
    public long skip(long wanted) {
        if (position == chunk.length && remaining > 0) {
            chunk = chunks.next();
            position = 0;
        }
        int count = (int) Math.max(0, Math.min(Math.min(wanted, remaining), chunk.length - position));
        position += count;
        remaining -= count;
        return count;
    }
}
