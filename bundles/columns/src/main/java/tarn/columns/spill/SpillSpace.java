package tarn.columns.spill;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * The disk space that a node's queries spill to, handed out in pages. The pages lie in a few large files, so a query
 * with hundreds of {@link SpillFile}s needs one descriptor. The files are unlinked as soon as they are open, so nothing
 * is left however the process ends. Thread-safe.
 */
public final class SpillSpace {
    static final int PAGE_BYTES = 64 << 10;
    private static final int PAGES_PER_FILE = 4_096;
    private static final long MIN_RESERVE_BYTES = 64 << 20;
    private static final long MAX_RESERVE_BYTES = 1 << 30;

    private static final LongAdder WRITTEN_BYTES = new LongAdder();

    private static volatile SpillSpace node =
            new SpillSpace(() -> Path.of(System.getProperty("java.io.tmpdir")), File::getUsableSpace);

    private final Supplier<Path> directory;
    private final ToLongFunction<File> freeBytes;
    private final BitSet usedPages = new BitSet();

    /** Not channels: an interrupt of one query would close a channel for all. Each file is its own lock. */
    private final Map<Integer, RandomAccessFile> files = new ConcurrentHashMap<>();

    SpillSpace(Supplier<Path> directory, ToLongFunction<File> freeBytes) {
        this.directory = directory;
        this.freeBytes = freeBytes;
    }

    public static void setDirectory(Supplier<Path> directory) {
        node = new SpillSpace(directory, File::getUsableSpace);
    }

    /** The space that running queries hold. */
    public static long usedBytes() {
        return node.bytes();
    }

    /** All that queries have spilled so far. */
    public static long writtenBytes() {
        return WRITTEN_BYTES.sum();
    }

    static SpillSpace ofNode() {
        return node;
    }

    synchronized long bytes() {
        return (long) usedPages.cardinality() * PAGE_BYTES;
    }

    synchronized int allocate() throws IOException {
        int page = usedPages.nextClearBit(0);
        if (page % 16 == 0) {
            checkFreeSpace();
        }
        if (!files.containsKey(page / PAGES_PER_FILE)) {
            Path path = Files.createTempFile(directory.get(), "spill-", ".tmp");
            try {
                files.put(page / PAGES_PER_FILE, new RandomAccessFile(path.toFile(), "rw"));
            } finally {
                Files.delete(path);
            }
        }
        usedPages.set(page);
        return page;
    }

    /** A query gives up while there is still room for new rows. */
    private void checkFreeSpace() {
        File disk = directory.get().toFile();
        long size = disk.getTotalSpace();
        long reserve = Math.max(Math.min(MIN_RESERVE_BYTES, size / 16), Math.min(MAX_RESERVE_BYTES, size / 20));
        if (freeBytes.applyAsLong(disk) < reserve) {
            throw new TarnException(
                    ErrorCode.DISK_FULL,
                    ("The query does not fit in memory, and the disk of %s has no more room for its temporary data:"
                                    + " the last %d MiB are kept for new rows. Narrow the query with WHERE, or free"
                                    + " some space.")
                            .formatted(disk, reserve >> 20));
        }
    }

    void write(int page, int offset, byte[] bytes, int from, int length) throws IOException {
        RandomAccessFile file = fileOf(page);
        synchronized (file) {
            file.seek(positionOf(page) + offset);
            file.write(bytes, from, length);
        }
        WRITTEN_BYTES.add(length);
    }

    void read(int page, int offset, byte[] bytes, int from, int length) throws IOException {
        RandomAccessFile file = fileOf(page);
        synchronized (file) {
            file.seek(positionOf(page) + offset);
            file.readFully(bytes, from, length);
        }
    }

    /** Frees pages, and gives the disk back whatever follows the last page in use in each file. */
    synchronized void free(int[] pages, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            usedPages.clear(pages[i]);
        }
        for (int number : List.copyOf(files.keySet())) {
            int first = number * PAGES_PER_FILE;
            int last = usedPages.previousSetBit(first + PAGES_PER_FILE - 1);
            RandomAccessFile file = fileOf(first);
            synchronized (file) {
                if (last < first) {
                    files.remove(number);
                    file.close();
                } else if (file.length() > positionOf(last) + PAGE_BYTES) {
                    file.setLength(positionOf(last) + PAGE_BYTES);
                }
            }
        }
    }

    private RandomAccessFile fileOf(int page) {
        return Objects.requireNonNull(files.get(page / PAGES_PER_FILE));
    }

    private static long positionOf(int page) {
        return (long) (page % PAGES_PER_FILE) * PAGE_BYTES;
    }
}
