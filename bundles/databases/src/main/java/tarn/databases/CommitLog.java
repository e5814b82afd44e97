package tarn.databases;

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
import tarn.api.store.MissingRows;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.kit.ChecksummedLog;

/**
 * The last row that a database has acknowledged of each table and origin, and the rows that are known to be lost before
 * it. Each entry is written after its commit is on disk and is not synced, so the log can lag but is never ahead.
 */
final class CommitLog {
    private static final long SLACK_BYTES = 256 << 10;

    private final ChecksummedLog log;
    private final Map<Series, Mark> marks = new HashMap<>();
    private final Set<MissingRows> skipped = new LinkedHashSet<>();
    private long rewriteAt = SLACK_BYTES;
    private boolean behind;

    /** One origin's rows of one table. */
    record Series(String table, int origin) {}

    /** The greatest row id and batch id of a series. */
    record Mark(long rowId, long batch) {
        Mark max(Mark other) {
            return new Mark(Math.max(rowId, other.rowId), Math.max(batch, other.batch));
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

    synchronized Map<Series, Mark> marks() {
        return Map.copyOf(marks);
    }

    synchronized List<MissingRows> skipped() {
        return List.copyOf(skipped);
    }

    /** The rows are stored by now, so a failure must not reach their sender. The next call makes up for it. */
    synchronized void raise(Map<Series, Mark> reached) {
        reached.forEach((series, mark) -> marks.merge(series, mark, Mark::max));
        try {
            if (behind || log.append(encode(reached, List.of())) > rewriteAt) {
                rewrite();
            }
        } catch (IOException failure) {
            if (!behind) {
                LoggerFactory.getLogger(CommitLog.class).warn("Cannot write {}: {}", log.file(), failure.toString());
            }
            behind = true;
        }
    }

    synchronized void skip(MissingRows rows) {
        skipped.add(rows);
        save();
    }

    /** Forgets the skipped rows, and lowers the marks to below some others. */
    synchronized void forget(List<MissingRows> missing) {
        skipped.clear();
        for (MissingRows rows : missing) {
            marks.put(new Series(rows.table(), rows.origin()), new Mark(rows.after(), rows.lastBatch()));
        }
        save();
    }

    private void save() {
        try {
            rewrite();
        } catch (IOException failure) {
            behind = true;
            throw TarnException.of("write " + log.file(), failure);
        }
    }

    /** A record each, so that a flipped bit costs one mark. */
    private void rewrite() throws IOException {
        List<byte[]> records = new ArrayList<>();
        marks.forEach((series, mark) -> records.add(encode(Map.of(series, mark), List.of())));
        skipped.forEach(rows -> records.add(encode(Map.of(), List.of(rows))));
        rewriteAt = 2 * log.replace(records) + SLACK_BYTES;
        behind = false;
    }

    private static byte[] encode(Map<Series, Mark> marks, List<MissingRows> skipped) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(marks.size());
        marks.forEach((series, mark) -> write(out, series.table(), series.origin(), mark.rowId(), mark.batch()));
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
                    new Series(in.readText(), (int) in.readSigned()),
                    new Mark(in.readSigned(), in.readSigned()),
                    Mark::max);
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
