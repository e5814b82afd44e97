package tarn.columns.spill;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import tarn.api.data.Block;
import tarn.api.error.TarnException;

/**
 * Blocks on disk, read any number of times, also side by side. Blocks keep their names. It holds no buffer and no file
 * descriptor of its own. Not thread-safe, but once it is written each iterator may have its own thread.
 */
public final class SpillFile implements Iterable<Block>, AutoCloseable {
    private final SpillSpace space;
    private final SpillEncoder encoder = new SpillEncoder();
    private int[] pages = {};
    private int pageCount;
    private long bytes;
    private long rows;
    private volatile boolean closed;

    public SpillFile() {
        this(SpillSpace.ofNode());
    }

    SpillFile(SpillSpace space) {
        this.space = space;
    }

    /** Appends a block, or fails with {@code DISK_FULL}. */
    @SuppressWarnings("ByteBufferBackingArray") // The encoder allocates it.
    public void write(Block block) {
        ByteBuffer encoded = encoder.encode(block);
        append(encoded.array(), encoded.position());
        rows += block.rows();
    }

    /** Appends plain bytes, which are {@linkplain #read read} by position. The file must then hold no blocks. */
    public void append(byte[] array, int length) {
        try {
            while ((long) pageCount * SpillSpace.PAGE_BYTES < bytes + length) {
                if (pageCount == pages.length) {
                    pages = Arrays.copyOf(pages, Math.max(4, 2 * pageCount));
                }
                pages[pageCount] = space.allocate();
                pageCount++;
            }
            transfer(bytes, array, length, space::write);
        } catch (IOException failure) {
            throw TarnException.of("write a query's temporary data", failure);
        }
        bytes += length;
    }

    /** The bytes written, also after closing. */
    public long bytes() {
        return bytes;
    }

    public long rows() {
        return rows;
    }

    @Override
    public Iterator<Block> iterator() {
        SpillDecoder decoder = new SpillDecoder();
        return new Iterator<>() {
            private long position;

            @Override
            public boolean hasNext() {
                return position < bytes;
            }

            @Override
            public Block next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                int length = read(position, Integer.BYTES).getInt();
                position += Integer.BYTES + length;
                return decoder.decode(read(position - length, length));
            }
        };
    }

    @Override
    public void close() {
        closed = true;
        int count = pageCount;
        pageCount = 0;
        try {
            if (count > 0) {
                space.free(pages, count);
            }
        } catch (IOException failure) {
            throw TarnException.of("remove a query's temporary data", failure);
        }
    }

    public ByteBuffer read(long position, int length) {
        byte[] read = new byte[length];
        try {
            transfer(position, read, length, space::read);
        } catch (IOException failure) {
            throw TarnException.of("read a query's temporary data", failure);
        }
        return ByteBuffer.wrap(read).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void transfer(long position, byte[] array, int length, PageTransfer transfer) throws IOException {
        for (int done = 0; done < length; ) {
            int offset = (int) ((position + done) % SpillSpace.PAGE_BYTES);
            int step = Math.min(length - done, SpillSpace.PAGE_BYTES - offset);
            if (closed) {
                throw new IllegalStateException("The pages of a closed spill file may belong to another query.");
            }
            transfer.run(pages[(int) ((position + done) / SpillSpace.PAGE_BYTES)], offset, array, done, step);
            done += step;
        }
    }

    private interface PageTransfer {
        void run(int page, int offset, byte[] bytes, int from, int length) throws IOException;
    }
}
