package tarn.operator;

import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Block;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.api.load.Intake;
import tarn.api.store.Receipt;
import tarn.operator.ArchivedBatch.Piece;

/** Turns archive files back into the rows that were stored from them. */
final class ArchiveReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveReader.class);

    /** A streamed batch's pieces alternate with other batches, so a few files stay open. */
    private static final int MOST_OPEN = 4;

    private final String dbms;
    private final ArchiveIndex index;
    private final Intake intake;
    private final Map<String, Cursor> open = new LinkedHashMap<>(MOST_OPEN, 1, true);
    private String lastUnsound = "";

    ArchiveReader(String dbms, ArchiveIndex index, Intake intake) {
        this.dbms = dbms;
        this.index = index;
        this.intake = intake;
    }

    /** Pushes each piece of each indexed batch. Files are read only when their rows are. */
    void list(Consumer<RestorableRows> reader) throws IOException {
        index.read(dbms, batch -> {
            Receipt whole = batch.receipt();
            long rows = 0;
            for (Piece piece : batch.pieces().stream()
                    .sorted(Comparator.comparingLong(Piece::after))
                    .toList()) {
                rows += piece.rows();
                long upTo = piece.after() + piece.rows();
                Receipt soFar = upTo == whole.lastRowId() ? whole : whole.endingAt(rows, upTo);
                reader.accept(new RestorableRows(piece.after(), upTo, List.of(soFar), out -> read(batch, piece, out)));
            }
        });
    }

    private boolean read(ArchivedBatch batch, Piece piece, Consumer<Block> reader) throws IOException {
        Receipt receipt = batch.receipt();
        Cursor json = cursorAt(batch, piece);
        if (json == null) {
            return false;
        }
        ArchivedBatch.Parsing parsing = piece.parsing();
        Delivery delivery = new Delivery(
                dbms, receipt.table(), true, receipt.source(), parsing.instructions(), parsing.zone(), null);
        AtomicBoolean found = new AtomicBoolean();
        try {
            intake.reread(delivery, parsing.types(), piece.insertMicros(), json, rows -> {
                if (rows.rowCount() == piece.rows() && !found.getAndSet(true)) {
                    var part = new StampedRows.Part(rows.rows(), receipt.batch().id());
                    new StampedRows(List.of(part), receipt.batch().member(), piece.after(), piece.insertMicros())
                            .forEach(reader);
                }
            });
        } catch (TarnException failure) {
            if (found.get() || failure.code().passing()) {
                throw failure;
            }
            LOG.warn("Cannot restore rows from {}: {}", batch.file(), failure.getMessage());
        }
        return found.get();
    }

    private @Nullable Cursor cursorAt(ArchivedBatch batch, Piece piece) throws IOException {
        String key = batch.file() + " " + batch.checksum();
        Cursor cursor = open.get(key);
        if (cursor == null && (key.equals(lastUnsound) || !sound(batch))) {
            lastUnsound = key;
            return null;
        }
        if (cursor == null || cursor.position > piece.offset()) {
            if (cursor != null || open.size() == MOST_OPEN) {
                closeFile(cursor != null ? key : open.keySet().iterator().next());
            }
            cursor = new Cursor(ArchiveFiles.open(index.fileOf(batch)));
            open.put(key, cursor);
        }
        cursor.select(piece);
        return cursor;
    }

    private boolean sound(ArchivedBatch batch) {
        return ArchiveFiles.checksum(index.fileOf(batch)).equals(Optional.of(batch.checksum()));
    }

    private void closeFile(String key) throws IOException {
        Objects.requireNonNull(open.remove(key)).content.close();
    }

    @Override
    public void close() throws IOException {
        for (String key : List.copyOf(open.keySet())) {
            closeFile(key);
        }
    }

    /** Reads one piece of a file at a time. */
    private static final class Cursor extends InputStream {
        private final InputStream content;
        private long position;
        private long end;

        Cursor(InputStream content) {
            this.content = content;
        }

        void select(Piece piece) throws IOException {
            content.skipNBytes(piece.offset() - position);
            position = piece.offset();
            end = position + piece.length();
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = position == end ? -1 : content.read(bytes, offset, (int) Math.min(length, end - position));
            position += Math.max(0, count);
            return count;
        }
    }
}
