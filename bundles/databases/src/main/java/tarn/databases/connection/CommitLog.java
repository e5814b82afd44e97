package tarn.databases.connection;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.recovery.MissingRows;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.kit.io.ChecksummedLog;

/**
 * A file outside the database with the last acknowledged row id of each table and origin, and the known gaps below it.
 * An entry is written after its commit is on disk, without a sync. So the log can lag behind the database, but is never
 * ahead.
 */
public final class CommitLog {
    private static final long SLACK_BYTES = 256 << 10;

    private final ChecksummedLog log;
    private final Map<TableOrigin, HighWaterMark> marks = new HashMap<>();
    private final Set<MissingRows> skipped = new LinkedHashSet<>();
    private long rewriteAtBytes = SLACK_BYTES;
    private boolean needsRewrite;

    /** Identifies the rows that one origin wrote to one table. */
    record TableOrigin(String table, int origin) {}

    /** The highest acknowledged row id and batch id of a {@link TableOrigin}. */
    record HighWaterMark(long rowId, long batch) {
        HighWaterMark max(HighWaterMark other) {
            return new HighWaterMark(Math.max(rowId, other.rowId), Math.max(batch, other.batch));
        }
    }

    CommitLog(Path directory) {
        log = new ChecksummedLog(directory.resolve("acknowledged"));
        try {
            log.read(this::load);
        } catch (IOException failure) {
            throw TarnException.of("read " + log.file(), failure);
        }
    }

    synchronized Map<TableOrigin, HighWaterMark> marks() {
        return Map.copyOf(marks);
    }

    synchronized List<MissingRows> skipped() {
        return List.copyOf(skipped);
    }

    /**
     * Never fails, because the rows are already committed. After a write error the next call rewrites the whole log.
     */
    synchronized void advance(Map<TableOrigin, HighWaterMark> committed) {
        committed.forEach((key, mark) -> marks.merge(key, mark, HighWaterMark::max));
        try {
            if (needsRewrite || log.append(encode(committed, List.of())) > rewriteAtBytes) {
                rewrite();
            }
        } catch (IOException failure) {
            if (!needsRewrite) {
                LoggerFactory.getLogger(CommitLog.class).warn("Cannot write {}: {}", log.file(), failure.toString());
            }
            needsRewrite = true;
        }
    }

    public synchronized void skip(MissingRows rows) {
        skipped.add(rows);
        save();
    }

    /** Clears the skipped rows, and lowers the marks so that the given rows no longer count as missing. */
    synchronized void acceptLoss(List<MissingRows> missing) {
        skipped.clear();
        for (MissingRows rows : missing) {
            marks.put(new TableOrigin(rows.table(), rows.origin()), new HighWaterMark(rows.after(), rows.lastBatch()));
        }
        save();
    }

    private void save() {
        try {
            rewrite();
        } catch (IOException failure) {
            needsRewrite = true;
            throw TarnException.of("write " + log.file(), failure);
        }
    }

    /** Writes one record for each mark, so that a flipped bit loses only one. */
    private void rewrite() throws IOException {
        List<byte[]> records = new ArrayList<>();
        marks.forEach((key, mark) -> records.add(encode(Map.of(key, mark), List.of())));
        skipped.forEach(rows -> records.add(encode(Map.of(), List.of(rows))));
        rewriteAtBytes = 2 * log.replace(records) + SLACK_BYTES;
        needsRewrite = false;
    }

    private static byte[] encode(Map<TableOrigin, HighWaterMark> marks, List<MissingRows> skipped) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(marks.size());
        marks.forEach((key, mark) -> write(out, key.table(), key.origin(), mark.rowId(), mark.batch()));
        out.writeUnsigned(skipped.size());
        for (MissingRows rows : skipped) {
            write(out, rows.table(), rows.origin(), rows.after(), rows.upTo(), rows.firstBatch(), rows.lastBatch());
        }
        return out.toArray();
    }

    private static void write(ByteWriter out, String table, long... numbers) {
        out.writeText(table);
        for (long number : numbers) {
            out.writeSigned(number);
        }
    }

    private void load(byte[] record) {
        ByteReader in = new ByteReader(record, 0);
        for (int left = in.readCount(); left > 0; left--) {
            marks.merge(
                    new TableOrigin(in.readText(), (int) in.readSigned()),
                    new HighWaterMark(in.readSigned(), in.readSigned()),
                    HighWaterMark::max);
        }
        for (int left = in.readCount(); left > 0; left--) {
            skipped.add(new MissingRows(
                    in.readText(),
                    (int) in.readSigned(),
                    in.readSigned(),
                    in.readSigned(),
                    in.readSigned(),
                    in.readSigned()));
        }
    }
}
