package tarn.operator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.store.CommitRecords;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.kit.ChecksummedLog;

/**
 * The rows of each database's latest small commits, written before their reply and not synced. A damaged log loses the
 * latest commits, and those are the ones that the archive lacks: open buffers, and batches that were still queued.
 */
final class RecentCommits {
    /** A commit of more JSON than this is left to the archive, since encoding it twice would slow a bulk load. */
    static final long LARGEST_BYTES = 64 << 10;

    private static final long LOG_BYTES = 1 << 20;
    private static final String NEWER = "recent";
    private static final String OLDER = "recent.older";

    private final CommitRecords records;
    private volatile boolean failing;

    RecentCommits(CommitRecords records) {
        this.records = records;
    }

    /** One thread at a time for each database. The rows are stored by now, so a failure is only logged. */
    void add(String dbms, Segment segment) {
        try {
            Path directory = records.directory(dbms).orElse(null);
            if (directory != null && new ChecksummedLog(directory.resolve(NEWER)).append(encode(segment)) > LOG_BYTES) {
                Files.move(directory.resolve(NEWER), directory.resolve(OLDER), StandardCopyOption.ATOMIC_MOVE);
            }
            failing = false;
        } catch (IOException | TarnException failure) {
            if (!failing) {
                LoggerFactory.getLogger(RecentCommits.class)
                        .warn("Cannot keep a second copy of the latest commits to {}: {}", dbms, failure.toString());
            }
            failing = true;
        }
    }

    void read(String dbms, Consumer<RestorableRows> reader) throws IOException {
        for (Path directory : records.directory(dbms).stream().toList()) {
            for (String name : List.of(OLDER, NEWER)) {
                new ChecksummedLog(directory.resolve(name)).read(record -> reader.accept(decode(record)));
            }
        }
    }

    private static byte[] encode(Segment segment) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(segment.after());
        out.writeUnsigned(segment.upTo());
        out.writeUnsigned(segment.write().receipts().size());
        segment.write().receipts().forEach(receipt -> ReceiptCodec.write(out, receipt));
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
        int start = in.position();
        return new RestorableRows(after, upTo, receipts, reader -> {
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
