package tarn.operator;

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
import tarn.api.error.TarnException;
import tarn.api.load.Replication;
import tarn.api.store.BatchId;
import tarn.api.store.MissingRows;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.columns.compute.Blocks;

/** Gathers restored rows of one table and origin in a temporary file, and commits them a parcel at a time. */
final class RestoredSegment implements AutoCloseable {
    private static final long PARCEL_ROWS = 100_000;
    private static final int PARCEL_RECEIPTS = 1_000;

    private final String dbms;
    private final MissingRows missing;
    private final Services services;
    private final Path file;
    private final Map<BatchId, Receipt> receipts = new LinkedHashMap<>();
    private OutputStream out;
    private Schema schema = Schema.EMPTY;
    private long committed;
    private long reached;
    private long restored;

    RestoredSegment(String dbms, MissingRows missing, Services services, Path file) throws IOException {
        this.dbms = dbms;
        this.missing = missing;
        this.services = services;
        this.file = file;
        out = new BufferedOutputStream(Files.newOutputStream(file));
        committed = missing.after();
        reached = committed;
    }

    /** The last {@code row_id} that has been added. */
    long reached() {
        return reached;
    }

    long restored() {
        return restored;
    }

    /** Adds those of some rows that are past {@link #reached}, unless their copy is unsound. Any between are lost. */
    void add(RestorableRows rows) throws IOException {
        Map<Long, Receipt> repeats = repeats(rows);
        long from = reached;
        try {
            if (!rows.copy().read(block -> write(block, from, repeats.keySet()))) {
                return;
            }
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        if (rows.after() > from) {
            services.records()
                    .skip(
                            dbms,
                            new MissingRows(
                                    missing.table(),
                                    missing.origin(),
                                    from,
                                    rows.after(),
                                    missing.firstBatch(),
                                    missing.lastBatch()));
        }
        for (Receipt receipt : rows.receipts()) {
            if (receipt.lastRowId() > from) {
                receipts.put(
                        receipt.batch(), repeats.getOrDefault(receipt.batch().id(), receipt.shown()));
            }
        }
        reached = rows.upTo();
        if (reached - committed >= PARCEL_ROWS || receipts.size() >= PARCEL_RECEIPTS) {
            commit();
        }
    }

    void commit() throws IOException {
        if (reached == committed) {
            return;
        }
        BlockCodec.writeEnd(out);
        out.close();
        Write write = new Write(missing.table(), schema, this::replay, List.copyOf(receipts.values()), null);
        services.commit(dbms, List.of(new Segment(missing.origin(), committed, reached, write)), () -> {});
        committed = reached;
        receipts.clear();
        out = new BufferedOutputStream(Files.newOutputStream(file));
    }

    /** The files among some rows that were sent again after the loss, by batch id. Replication sorts these out itself. */
    private Map<Long, Receipt> repeats(RestorableRows rows) {
        Map<Long, Receipt> repeats = new HashMap<>();
        for (Receipt receipt : rows.receipts()) {
            if (receipt.notes().containsKey(Receipt.ONCE)
                    && !services.switchboard().provides(Replication.class)) {
                services.databases().receiptsWithHash(dbms, receipt.table(), receipt.hash()).stream()
                        .filter(other -> other.rows() > 0 && !other.batch().equals(receipt.batch()))
                        .findFirst()
                        .ifPresent(kept -> repeats.put(receipt.batch().id(), receipt.repeating(kept.batch(), 0)));
            }
        }
        return repeats;
    }

    private void write(Block block, long after, Set<Long> repeats) {
        schema = schema.merge(block.schema());
        long[] rowIds = StampedRows.numbers(block, Column.ROW_ID);
        long[] batches = StampedRows.numbers(block, Column.TSD_ID);
        int[] kept = IntStream.range(0, block.rows())
                .filter(row -> rowIds[row] > after && !repeats.contains(batches[row]))
                .toArray();
        try {
            if (kept.length > 0) {
                BlockCodec.write(out, kept.length == block.rows() ? block : Blocks.take(block, kept, kept.length));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        restored += kept.length;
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
