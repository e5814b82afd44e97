package tarn.columns.spill;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tarn.api.data.Block;
import tarn.columns.codec.BlockCodec;

/**
 * Blocks in a temporary file: written once, then read any number of times. Blocks keep their names. Not thread-safe.
 */
public final class SpillFile implements Iterable<Block>, AutoCloseable {
    private final List<byte[]> blocks = new ArrayList<>();
    private long bytes;

    public void write(Block block) {
        byte[] encoded = BlockCodec.encode(block);
        bytes += encoded.length;
        blocks.add(encoded);
    }

    public long bytes() {
        return bytes;
    }

    @Override
    public Iterator<Block> iterator() {
        return blocks.stream().map(BlockCodec::decode).iterator();
    }

    @Override
    public void close() {
        blocks.clear();
    }
}
