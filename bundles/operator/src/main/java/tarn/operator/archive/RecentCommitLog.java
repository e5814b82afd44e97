package tarn.operator.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import tarn.api.data.TableProperties;
import tarn.api.error.TarnException;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.columns.codec.SchemaCodec;
import tarn.kit.io.ChecksummedLog;
import tarn.operator.batch.BatchReceipts;

/**
 * A second copy of the rows of each database's latest small commits, written before the reply and not synced. A damaged
 * write-ahead log loses the latest commits, which the archive also lacks: open buffers and queued batches.
 */
public final class RecentCommitLog {
    /** A commit of more bytes than this is left to the archive, since encoding it twice would slow a bulk load. */
    public static final long MAX_COMMIT_BYTES = 64 << 10;

    private static final long ROTATE_BYTES = 1 << 20;
    /** A longer log is deleted once it has rested and the archive has all of its rows. */
    private static final long MAX_RESTING_BYTES = 64 << 10;

    private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final String CURRENT_FILE = "recent";
    private static final String PREVIOUS_FILE = "recent.older";

    private final CommitRecords records;
    private volatile boolean failing;

    /** By database, when a log that may yet be deleted was last appended to. */
    private final Map<String, Long> appendedNanos = new ConcurrentHashMap<>();

    public RecentCommitLog(CommitRecords records) {
        this.records = records;
    }

    /**
     * One thread at a time may call this for each database. The rows are already stored, so a failure is only logged.
     */
    public void append(String dbms, RowSegment segment) {
        appendedNanos.put(dbms, System.nanoTime());
        try {
            Path directory = records.directory(dbms).orElse(null);
            if (directory != null
                    && new ChecksummedLog(directory.resolve(CURRENT_FILE)).append(encode(segment)) > ROTATE_BYTES) {
                Files.move(
                        directory.resolve(CURRENT_FILE),
                        directory.resolve(PREVIOUS_FILE),
                        StandardCopyOption.ATOMIC_MOVE);
            }
            failing = false;
        } catch (IOException | TarnException failure) {
            if (!failing) {
                LoggerFactory.getLogger(RecentCommitLog.class)
                        .warn("Cannot keep a second copy of the latest commits to {}: {}", dbms, failure.toString());
            }
            failing = true;
        }
    }

    /** @param archived whether every batch that is to be archived has been */
    void deleteIfRedundant(String dbms, BooleanSupplier archived) {
        // An append waits for this entry, so none comes between the check and the deletion.
        appendedNanos.computeIfPresent(dbms, (name, appended) -> {
            if (System.nanoTime() - appended < REST_NANOS
                    || !archived.getAsBoolean()
                    || !records.missing(dbms).isEmpty()) {
                return appended;
            }
            try {
                deleteIfLongAndArchived(dbms);
            } catch (IOException failure) {
                LoggerFactory.getLogger(RecentCommitLog.class).debug("Cannot delete the log of {}", dbms, failure);
            }
            return null;
        });
    }

    private void deleteIfLongAndArchived(String dbms) throws IOException {
        List<Path> files = records.directory(dbms).stream()
                .flatMap(directory -> Stream.of(PREVIOUS_FILE, CURRENT_FILE).map(directory::resolve))
                .toList();
        if (files.stream().mapToLong(file -> file.toFile().length()).sum() <= MAX_RESTING_BYTES) {
            return;
        }
        AtomicBoolean onlyCopy = new AtomicBoolean();
        read(dbms, commit -> {
            if (!commit.receipts().stream()
                    .allMatch(receipt -> receipt.notes().containsKey(BatchReceipts.ARCHIVE_NOTE))) {
                onlyCopy.set(true);
            }
        });
        if (!onlyCopy.get()) {
            for (Path file : files) {
                Files.deleteIfExists(file);
            }
        }
    }

    public void read(String dbms, Consumer<RestorableRows> reader) throws IOException {
        for (Path directory : records.directory(dbms).stream().toList()) {
            for (String name : List.of(PREVIOUS_FILE, CURRENT_FILE)) {
                new ChecksummedLog(directory.resolve(name)).read(record -> reader.accept(decode(record)));
            }
        }
    }

    private static byte[] encode(RowSegment segment) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(segment.after());
        out.writeUnsigned(segment.upTo());
        out.writeUnsigned(segment.write().receipts().size());
        segment.write().receipts().forEach(receipt -> ReceiptCodec.write(out, receipt));
        SchemaCodec.writeProperties(out, segment.write().schema().properties());
        segment.write().rows().forEach(block -> {
            byte[] bytes = BlockCodec.encode(block);
            out.writeUnsigned(bytes.length);
            out.writeBytes(bytes, 0, bytes.length);
        });
        out.writeUnsigned(0);
        return out.toArray();
    }

    private static RestorableRows decode(byte[] record) {
        ByteReader in = new ByteReader(record, 0);
        long after = in.readUnsigned();
        long upTo = in.readUnsigned();
        List<Receipt> receipts = Stream.generate(() -> ReceiptCodec.read(in))
                .limit(in.readCount())
                .toList();
        TableProperties properties = SchemaCodec.readProperties(in);
        int start = in.position();
        return new RestorableRows(after, upTo, receipts, properties, reader -> {
            ByteReader blocks = new ByteReader(record, start);
            for (int length = blocks.readCount(); length > 0; length = blocks.readCount()) {
                byte[] bytes = new byte[length];
                blocks.readBytes(bytes, 0, length);
                reader.accept(BlockCodec.decode(bytes));
            }
            return true;
        });
    }
}
