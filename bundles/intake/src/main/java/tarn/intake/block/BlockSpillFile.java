package tarn.intake.block;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.columns.codec.BlockCodec;
import tarn.intake.body.IntakeTempFiles;

/** A temporary file for the blocks that do not fit in memory. It is created on the first write. */
public final class BlockSpillFile implements Closeable {
    private final Home home;
    private @Nullable Path path;

    /** Not a FileChannel, which would close if any thread were interrupted while reading it. */
    private @Nullable RandomAccessFile file;

    public BlockSpillFile(Home home) {
        this.home = home;
    }

    /** Writes a block, and returns a supplier that reads it back. */
    synchronized Supplier<Block> write(Block block) {
        try {
            if (file == null) {
                path = IntakeTempFiles.create(home);
                file = new RandomAccessFile(path.toFile(), "rw");
            }
            long position = file.length();
            file.seek(position);
            if (LongTextSpillCodec.appliesTo(block)) {
                LongTextSpillCodec.write(block, file);
                return () -> readLongTexts(position);
            }
            byte[] bytes = BlockCodec.encode(block);
            int length = bytes.length;
            file.write(bytes);
            return () -> read(position, length);
        } catch (IOException failure) {
            throw TarnException.of("write " + path, failure);
        }
    }

    private synchronized Block readLongTexts(long position) {
        try {
            Objects.requireNonNull(file).seek(position);
            return LongTextSpillCodec.read(file);
        } catch (IOException failure) {
            throw TarnException.of("read " + path, failure);
        }
    }

    private synchronized Block read(long position, int length) {
        byte[] bytes = new byte[length];
        try {
            Objects.requireNonNull(file).seek(position);
            file.readFully(bytes);
        } catch (IOException failure) {
            throw TarnException.of("read " + path, failure);
        }
        return BlockCodec.decode(bytes);
    }

    @Override
    public synchronized void close() throws IOException {
        if (path != null) {
            IntakeTempFiles.delete(path);
        }
        if (file != null) {
            file.close();
        }
    }
}
