package tarn.intake.body;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Body;
import tarn.api.node.Home;

/** Collects bytes in memory while they are few and the budget allows, and in a temporary file from then on. */
public final class Spool extends OutputStream {
    private static final int FIRST_CHUNK = 512;
    static final int LARGEST_CHUNK = 128 << 10;
    private static final int MOST_IN_MEMORY = 32 << 20;

    private final Budget budget;
    private final Home home;
    private final List<byte[]> chunks = new ArrayList<>();
    private final AtomicInteger handles = new AtomicInteger(1);
    private byte[] chunk = {};
    private int used;
    private int held;
    private long size;
    private @Nullable Path file;

    public Spool(Budget budget, Home home) {
        this.budget = budget;
        this.home = home;
    }

    /** Reads a stream to its end, straight into the chunks, and refuses one that is longer than the limit. */
    public void fill(InputStream source, long limit, @Nullable MessageDigest digest) throws IOException {
        while (true) {
            makeRoom();
            int count = source.read(chunk, used, chunk.length - used);
            if (count < 0) {
                return;
            }
            if (digest != null) {
                digest.update(chunk, used, count);
            }
            used += count;
            size += count;
            if (size > limit) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        "The data is longer than " + limit + " bytes. Send it in parts, or raise tarn.limit.body.");
            }
        }
    }

    @Override
    public void write(int value) {
        makeRoom();
        chunk[used++] = (byte) value;
        size++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            makeRoom();
            int count = Math.min(length - done, chunk.length - used);
            System.arraycopy(bytes, offset + done, chunk, used, count);
            used += count;
            done += count;
        }
        size += length;
    }

    /** A handle on what has been written. Nothing may be written afterwards. */
    public Body body() {
        if (file != null && used > 0) {
            append(file, chunk, used);
            chunk = new byte[0];
            used = 0;
        }
        handles.incrementAndGet();
        return new Handle();
    }

    /** Frees the bytes, once every handle on them is closed too. */
    @Override
    public void close() {
        if (handles.decrementAndGet() > 0) {
            return;
        }
        chunks.forEach(budget::releaseBody);
        if (file != null) {
            Scratch.discard(file);
        }
    }

    private void makeRoom() {
        if (used < chunk.length) {
            return;
        }
        int length = Math.min(LARGEST_CHUNK, Math.max(FIRST_CHUNK, chunk.length * 8));
        byte[] next = file == null && held < MOST_IN_MEMORY ? budget.tryHoldBody(length) : null;
        if (next != null) {
            held += length;
            chunk = next;
            chunks.add(chunk);
        } else if (file != null) {
            append(file, chunk, used);
        } else {
            moveToFile();
        }
        used = 0;
    }

    private void moveToFile() {
        Path created = Scratch.create(home);
        file = created;
        chunks.forEach(full -> append(created, full, full.length));
        chunks.forEach(budget::releaseBody);
        chunks.clear();
        held = 0;
        chunk = new byte[LARGEST_CHUNK];
    }

    /** Failing here is this node's fault, so it must not pass for a failure to read the source. */
    private static void append(Path target, byte[] bytes, int length) {
        try (OutputStream out = Files.newOutputStream(target, StandardOpenOption.APPEND)) {
            out.write(bytes, 0, length);
        } catch (IOException failure) {
            throw TarnException.of("write " + target, failure);
        }
    }

    private final class Handle implements Body {
        private final AtomicBoolean closed = new AtomicBoolean();

        @Override
        public long size() {
            return size;
        }

        @Override
        public InputStream open() throws IOException {
            if (file != null) {
                return new BufferedInputStream(Files.newInputStream(file), LARGEST_CHUNK);
            }
            return new ChunksInput(chunks, size, () -> handles.get() > 0);
        }

        @Override
        public Body share() {
            return body();
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                Spool.this.close();
            }
        }
    }
}
