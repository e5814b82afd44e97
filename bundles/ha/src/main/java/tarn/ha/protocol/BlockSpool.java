package tarn.ha.protocol;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.columns.codec.BlockCodec;
import tarn.columns.vector.BlockOps;

/** Buffers a payload's rows until all have arrived, so that a slow sender never keeps a transaction open. */
public final class BlockSpool implements AutoCloseable {
    private static final long MAX_MEMORY_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

    private final Home home;
    private final List<FileChannel> files = new ArrayList<>();
    private long memoryBytes;

    public BlockSpool(Home home) {
        this.home = home;
    }

    /**
     * Reads a stream of blocks to its end mark, and shows each to an observer. Blocks beyond the memory limit go to a
     * temporary file.
     */
    Rows readRows(InputStream in, Consumer<Block> observer) throws IOException {
        List<Block> inMemory = new ArrayList<>();
        Block block = BlockCodec.read(in);
        while (block != null && memoryBytes < MAX_MEMORY_BYTES) {
            memoryBytes += BlockOps.heapBytes(block);
            inMemory.add(block);
            observer.accept(block);
            block = BlockCodec.read(in);
        }
        if (block == null) {
            return Rows.of(inMemory);
        }
        FileChannel file = newFile();
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
        for (; block != null; block = BlockCodec.read(in)) {
            Block next = block;
            observer.accept(next);
            runLocalIo(() -> BlockCodec.write(out, next));
        }
        runLocalIo(() -> {
            BlockCodec.writeEnd(out);
            out.flush();
        });
        return reader -> {
            inMemory.forEach(reader);
            runLocalIo(() -> replay(file, reader));
        };
    }

    /** The file is unlinked as it is opened, so a crash leaves nothing behind. */
    private FileChannel newFile() throws IOException {
        FileChannel file = FileChannel.open(
                home.directory(WorkDirectory.TEMPORARY).resolve("replica-" + UUID.randomUUID()),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        files.add(file);
        return file;
    }

    private static void replay(FileChannel file, Consumer<Block> reader) throws IOException {
        BlockCodec.readAll(new BufferedInputStream(Channels.newInputStream(file.position(0))), block -> {
            reader.accept(block);
            return true;
        });
    }

    /** Wraps a local I/O failure, so that it is not mistaken for a failure of the sender's connection. */
    private static void runLocalIo(SpoolFileAction work) {
        try {
            work.run();
        } catch (IOException failure) {
            throw TarnException.of("keep a replica's rows in a temporary file", failure);
        }
    }

    @Override
    public void close() throws IOException {
        for (FileChannel file : files) {
            file.close();
        }
    }

    @FunctionalInterface
    private interface SpoolFileAction {
        void run() throws IOException;
    }
}
