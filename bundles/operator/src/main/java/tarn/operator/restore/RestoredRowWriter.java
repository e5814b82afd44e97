package tarn.operator.restore;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.recovery.MissingRows;
import tarn.api.replication.Replication;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.operator.archive.RestorableRows;
import tarn.operator.batch.StampedRows;
import tarn.operator.prune.ExpiredRows;
import tarn.operator.write.LoaderServices;

/** Collects restored rows of one table and origin in a temporary file, and commits them in segments of bounded size. */
final class RestoredRowWriter implements AutoCloseable {
    private static final long ROWS_PER_COMMIT = 100_000;
    private static final int RECEIPTS_PER_COMMIT = 1_000;

    private final String dbms;
    private final MissingRows missing;
    private final LoaderServices context;
    private final Path file;
    private final RowCorrections corrections;
    private final RowSet removed;
    private final Map<BatchId, Receipt> receipts = new LinkedHashMap<>();
    private OutputStream out;
    private Schema schema = Schema.EMPTY;
    private TableProperties lastProperties = TableProperties.NONE;
    private long committedRowId;
    private long lastRowId;
    private long restoredRows;

    RestoredRowWriter(String dbms, MissingRows missing, LoaderServices context, Path file) throws IOException {
        this.dbms = dbms;
        this.missing = missing;
        this.context = context;
        this.file = file;
        corrections = new RowCorrections(context.databases(), context.records(), dbms, missing.table());
        removed = new ExpiredRows(context.records(), dbms).read().getOrDefault(missing.table(), new RowSet());
        removed.addAll(corrections.deleted());
        out = new BufferedOutputStream(Files.newOutputStream(file));
        committedRowId = missing.after();
        lastRowId = committedRowId;
    }

    /** Whether a copy has rows that are still wanted. */
    boolean lacks(RestorableRows rows) {
        return rows.upTo() > lastRowId;
    }

    /** Whether a copy can be added without losing rows before it or in it. */
    boolean continuesWith(RestorableRows rows) {
        return firstLost(rows.after()) < 0 && !corrections.isOutdated(rows);
    }

    long restoredRows() {
        return restoredRows;
    }

    /**
     * Adds the rows that are still wanted, unless their copy is damaged. A gap before them is recorded as lost.
     */
    void add(RestorableRows rows) throws IOException {
        if (!lastProperties.hasSameHistory(rows.properties())) {
            // One write has one column history.
            commit();
            schema = Schema.EMPTY;
            lastProperties = rows.properties();
        }
        Map<Long, Receipt> duplicates = findDuplicates(rows);
        long from = lastRowId;
        try {
            if (!rows.source().read(block -> write(corrections.apply(rows, block), from, duplicates.keySet()))) {
                return;
            }
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        long lost = firstLost(rows.after());
        if (lost >= 0) {
            context.records()
                    .skip(
                            dbms,
                            new MissingRows(
                                    missing.table(),
                                    missing.origin(),
                                    lost - 1,
                                    rows.after(),
                                    missing.firstBatch(),
                                    missing.lastBatch()));
        }
        for (Receipt receipt : rows.receipts()) {
            if (receipt.lastRowId() > from) {
                receipts.put(
                        receipt.batch(), duplicates.getOrDefault(receipt.batch().id(), receipt.released()));
            }
        }
        lastRowId = rows.upTo();
        if (lastRowId - committedRowId >= ROWS_PER_COMMIT || receipts.size() >= RECEIPTS_PER_COMMIT) {
            commit();
        }
    }

    /** Commits the rest. If the last missing rows had all been removed, a receipt without rows stands for them. */
    void finish() throws IOException {
        if (lastRowId < missing.upTo()
                && firstLost(missing.upTo()) < 0
                && context.topology().origins().contains(missing.origin())) {
            BatchId batch = new BatchId(missing.origin(), context.batchIds().next());
            String none = IngestRequest.NONE;
            lastRowId = missing.upTo();
            receipts.put(
                    batch,
                    new Receipt(batch, missing.table(), none, none, none, Timestamps.now(), 0, lastRowId, Map.of()));
            schema = schema.withColumns(Column.SYSTEM);
        }
        commit();
    }

    private void commit() throws IOException {
        if (lastRowId == committedRowId) {
            return;
        }
        BlockCodec.writeEnd(out);
        out.close();
        Write write = new Write(missing.table(), schema, this::replay, List.copyOf(receipts.values()), null);
        context.commit(dbms, List.of(new RowSegment(missing.origin(), committedRowId, lastRowId, write)), () -> {});
        committedRowId = lastRowId;
        receipts.clear();
        out = new BufferedOutputStream(Files.newOutputStream(file));
    }

    /**
     * Finds the files that were loaded again after the loss, and returns their receipts marked as duplicates, by batch
     * id. Finds none where replication runs, since it resolves duplicates itself.
     */
    private Map<Long, Receipt> findDuplicates(RestorableRows rows) {
        Map<Long, Receipt> duplicates = new HashMap<>();
        for (Receipt receipt : rows.receipts()) {
            if (receipt.notes().containsKey(Receipt.ONCE)
                    && !context.switchboard().provides(Replication.class)) {
                context.databases().receiptsWithHash(dbms, receipt.table(), receipt.hash()).stream()
                        .filter(other -> other.rows() > 0
                                && !other.batch().equals(receipt.batch())
                                && !receipt.supersedes(other))
                        .findFirst()
                        .ifPresent(
                                kept -> duplicates.put(receipt.batch().id(), receipt.asDuplicateOf(kept.batch(), 0)));
            }
        }
        return duplicates;
    }

    /** The first row that is still wanted, up to another, and that had not been removed; -1 if there is none. */
    private long firstLost(long upTo) {
        if (upTo <= lastRowId) {
            return -1;
        }
        RowSet gap = new RowSet();
        gap.addRange(missing.origin(), lastRowId + 1, upTo);
        return gap.without(removed).next(missing.origin(), 0);
    }

    private void write(RowCorrections.CorrectedRows corrected, long after, Set<Long> duplicates) {
        Block block = corrected.block();
        TableProperties properties = corrected.properties();
        schema = schema.merge(block.schema().withProperties(properties.withLargeIntegersOf(block)));
        long[] rowIds = StampedRows.longValues(block, Column.ROW_ID);
        long[] batches = StampedRows.longValues(block, Column.TSD_ID);
        int[] kept = IntStream.range(0, block.rows())
                .filter(row -> rowIds[row] > after && !duplicates.contains(batches[row]))
                .toArray();
        try {
            if (kept.length > 0) {
                BlockCodec.write(out, kept.length == block.rows() ? block : BlockOps.take(block, kept, kept.length));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        restoredRows += kept.length;
    }

    private void replay(Consumer<Block> reader) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            for (Block block = BlockCodec.read(in); block != null; block = BlockCodec.read(in)) {
                reader.accept(block);
            }
        } catch (IOException failure) {
            throw TarnException.of("read " + file, failure);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            out.close();
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
