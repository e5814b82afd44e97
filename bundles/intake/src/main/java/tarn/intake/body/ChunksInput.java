package tarn.intake.body;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import tarn.kit.BulkInput;

/** Reads arrays one after another, and skips without copying. */
final class ChunksInput extends BulkInput {
    private final Iterator<byte[]> chunks;
    private final BooleanSupplier owned;
    private byte[] chunk = {};
    private int at;
    private long left;

    /**
     * The last array may be longer than what is left of the length.
     *
     * @param owned whether the arrays still hold these bytes, and have not gone to another body
     */
    ChunksInput(List<byte[]> chunks, long length, BooleanSupplier owned) {
        this.owned = owned;
        this.chunks = chunks.iterator();
        this.left = length;
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {
        int count = (int) skip(length);
        System.arraycopy(chunk, at - count, target, offset, count);
        if (!owned.getAsBoolean()) {
            throw new IOException("The body was closed while it was read.");
        }
        return count == 0 ? -1 : count;
    }

    @Override
    public long skip(long wanted) {
        if (at == chunk.length && left > 0) {
            chunk = chunks.next();
            at = 0;
        }
        int count = (int) Math.max(0, Math.min(Math.min(wanted, left), chunk.length - at));
        at += count;
        left -= count;
        return count;
    }
}
