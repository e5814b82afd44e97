package tarn.operator.archive;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import tarn.api.error.TarnException;
import tarn.api.store.Receipt;
import tarn.operator.archive.SharedFile.SmallBatch;

/** Gathers small batches for about a second, and then appends them to their shared files. */
final class SharedFiles {
    private static final long MIN_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** With many busy tables the delay grows, so that appending takes at most one part in so many of the time. */
    private static final int REST_FACTOR = 10;

    private static final long MAX_WAITING_BYTES = 4 << 20;
    private static final int BATCH_HEAP_BYTES = 1 << 10;

    private final ArchiveIndex index;
    private final BiConsumer<String, Receipt> onWritten;
    private final BiConsumer<String, Receipt> onFailed;
    private final Map<String, List<SmallBatch>> waiting = new LinkedHashMap<>();
    private long waitingBytes;
    private long dueNanos = System.nanoTime();

    /** Each batch that is added goes to one of the two listeners in the end, with its database's name. */
    SharedFiles(ArchiveIndex index, BiConsumer<String, Receipt> onWritten, BiConsumer<String, Receipt> onFailed) {
        this.index = index;
        this.onWritten = onWritten;
        this.onFailed = onFailed;
    }

    synchronized void add(ArchiveFileName name, byte[] content, List<ArchivedBatch.ArchivePiece> pieces) {
        waiting.computeIfAbsent(name.sharingKey(), key -> new ArrayList<>())
                .add(new SmallBatch(name, content, new ArchivedBatch(name.receipt(), List.copyOf(pieces))));
        waitingBytes += content.length + BATCH_HEAP_BYTES;
    }

    /** How long until {@link #flush} is due. */
    synchronized long nanosUntilDue() {
        if (waiting.isEmpty()) {
            return Long.MAX_VALUE;
        }
        return waitingBytes > MAX_WAITING_BYTES ? 0 : Math.max(0, dueNanos - System.nanoTime());
    }

    /** Appends every waiting batch. One file's failure does not stop the others, and is thrown at the end. */
    synchronized void flush() {
        long start = System.nanoTime();
        TarnException lastFailure = null;
        for (Map.Entry<String, List<SmallBatch>> group : waiting.entrySet()) {
            List<SmallBatch> batches = group.getValue();
            BiConsumer<String, Receipt> listener = onWritten;
            try {
                append(group.getKey(), batches);
            } catch (IOException | RuntimeException failure) {
                listener = onFailed;
                lastFailure = TarnException.of("write to the archive", failure);
            }
            for (SmallBatch batch : batches) {
                listener.accept(batch.name().dbms(), batch.name().receipt());
            }
        }
        waiting.clear();
        waitingBytes = 0;
        long now = System.nanoTime();
        dueNanos = now + Math.max(MIN_DELAY_NANOS, (now - start) * REST_FACTOR);
        if (lastFailure != null) {
            throw lastFailure;
        }
    }

    private void append(String key, List<SmallBatch> batches) throws IOException {
        String dbms = batches.get(0).name().dbms();
        synchronized (index) {
            SharedFile file = SharedFile.open(index, dbms, index.openLog(dbms, key));
            int done = file.append(batches);
            while (done < batches.size()) {
                file.finish();
                done += file.append(batches.subList(done, batches.size()));
            }
            file.mergeIfWasteful();
        }
    }

    /** Mends the files of a database that a crash or a full disk left with a torn end. */
    void mend(String dbms) throws IOException {
        for (Path log : index.openLogs(dbms)) {
            synchronized (index) {
                SharedFile.open(index, dbms, log);
            }
        }
    }
}
