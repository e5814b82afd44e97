package tarn.operator.archive;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Block;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.api.load.RowIntake;
import tarn.api.store.Receipt;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;
import tarn.operator.archive.ArchivedBatch.ParseSettings;
import tarn.operator.batch.StampedRows;
import tarn.operator.batch.StampedRows.BatchRows;

/** Turns archive files back into the rows that were stored from them. */
public final class ArchiveReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveReader.class);

    /** The pieces of a streamed batch alternate with other batches, so several files are kept open. */
    private static final int MAX_OPEN_FILES = 4;

    private final String dbms;
    private final ArchiveIndex index;
    private final RowIntake intake;
    private final Map<String, PieceInputStream> openFiles = new LinkedHashMap<>(MAX_OPEN_FILES, 1, true);
    private String lastCorruptKey = "";
    private @Nullable ArchiveRecord lastShared;
    private byte @Nullable [] lastSharedContent;

    public ArchiveReader(String dbms, ArchiveIndex index, RowIntake intake) {
        this.dbms = dbms;
        this.index = index;
        this.intake = intake;
    }

    /** Visits each piece of each batch in the files that are wanted. */
    public void forEachPiece(Predicate<ArchiveExtent> wanted, Consumer<RestorableRows> reader) throws IOException {
        index.read(dbms, record -> {
            if (wanted.test(record.extent())) {
                batchesOf(record).forEach(batch -> forEachPiece(record, batch, reader));
            }
        });
    }

    /** Visits the receipts of a table's archived batches, each with whether its file exists. */
    public void forEachReceipt(String table, BiConsumer<Receipt, Boolean> reader) throws IOException {
        index.read(dbms, record -> {
            if (record.extent().table().equals(table)) {
                boolean exists = Files.exists(index.fileOf(record));
                batchesOf(record).forEach(batch -> reader.accept(batch.receipt(), exists));
            }
        });
    }

    /** The batches of a shared file take their hashes from it, so there are none if it is damaged. */
    private List<ArchivedBatch> batchesOf(ArchiveRecord record) throws IOException {
        if (!record.isShared()) {
            return record.batches();
        }
        byte[] content = sharedContent(record);
        return content == null
                ? List.of()
                : record.batches().stream()
                        .map(batch -> batch.withHashes(dbms, content))
                        .toList();
    }

    /** The content of a shared file; null unless the record's part of it is intact. */
    private byte @Nullable [] sharedContent(ArchiveRecord record) throws IOException {
        if (!record.equals(lastShared)) {
            byte[] content = ArchiveFiles.readShared(index.fileOf(record));
            lastSharedContent = record.range().isIn(content) ? content : null;
            lastShared = record;
        }
        return lastSharedContent;
    }

    private void forEachPiece(ArchiveRecord record, ArchivedBatch batch, Consumer<RestorableRows> reader) {
        Receipt finalReceipt = batch.receipt();
        long rows = 0;
        for (ArchivePiece piece : batch.pieces().stream()
                .sorted(Comparator.comparingLong(ArchivePiece::after))
                .toList()) {
            rows += piece.rows();
            long upTo = piece.after() + piece.rows();
            Receipt receiptSoFar = upTo == finalReceipt.lastRowId() ? finalReceipt : finalReceipt.endingAt(rows, upTo);
            reader.accept(new RestorableRows(
                    piece.after(),
                    upTo,
                    List.of(receiptSoFar),
                    piece.parseSettings().types().properties(),
                    out -> readPiece(record, finalReceipt, piece, out)));
        }
    }

    private boolean readPiece(ArchiveRecord record, Receipt receipt, ArchivePiece piece, Consumer<Block> reader)
            throws IOException {
        InputStream body = record.isShared() ? openSharedPiece(record, piece) : openPiece(record, piece);
        if (body == null) {
            return false;
        }
        ParseSettings parseSettings = piece.parseSettings();
        IngestRequest request = new IngestRequest(
                        dbms,
                        receipt.table(),
                        true,
                        receipt.source(),
                        parseSettings.instructions(),
                        parseSettings.zone(),
                        null)
                .withInput(parseSettings.input());
        AtomicBoolean found = new AtomicBoolean();
        try {
            Schema types = parseSettings.printed()
                    ? StoredRowPrinter.rereadSchema(parseSettings.types())
                    : parseSettings.types();
            intake.reread(request, types, piece.insertMicros(), body, rows -> {
                if (matches(rows, piece) && !found.getAndSet(true)) {
                    var part = new BatchRows(rows.rows(), receipt.batch().id());
                    new StampedRows(List.of(part), receipt.batch().member(), piece.after(), piece.insertMicros())
                            .forEach(reader);
                }
            });
        } catch (TarnException failure) {
            if (found.get() || failure.code().passing()) {
                throw failure;
            }
            LOG.warn("Cannot restore rows from {}: {}", record.file(), failure.getMessage());
        }
        return found.get();
    }

    /** A piece may give other rows than it once did, as after a change to its mapping policy. */
    private static boolean matches(RowBatch rows, ArchivePiece piece) {
        Schema recorded = piece.parseSettings().types();
        return rows.rowCount() == piece.rows()
                && rows.schema().columns().stream()
                        .allMatch(column -> recorded.find(column.name()).isPresent());
    }

    private @Nullable InputStream openSharedPiece(ArchiveRecord record, ArchivePiece piece) throws IOException {
        byte[] content = sharedContent(record);
        return content == null ? null : new ByteArrayInputStream(content, (int) piece.offset(), (int) piece.length());
    }

    private @Nullable PieceInputStream openPiece(ArchiveRecord record, ArchivePiece piece) throws IOException {
        String key = record.file() + " " + record.range().checksum();
        PieceInputStream stream = openFiles.get(key);
        if (stream == null && (key.equals(lastCorruptKey) || !isIntact(record))) {
            lastCorruptKey = key;
            return null;
        }
        if (stream == null || stream.position > piece.offset()) {
            if (stream != null || openFiles.size() == MAX_OPEN_FILES) {
                closeFile(stream != null ? key : openFiles.keySet().iterator().next());
            }
            stream = new PieceInputStream(ArchiveFiles.open(index.fileOf(record)));
            openFiles.put(key, stream);
        }
        stream.select(piece);
        return stream;
    }

    private boolean isIntact(ArchiveRecord record) {
        return ArchiveFiles.checksum(index.fileOf(record))
                .equals(Optional.of(record.range().checksum()));
    }

    private void closeFile(String key) throws IOException {
        Objects.requireNonNull(openFiles.remove(key)).content.close();
    }

    @Override
    public void close() throws IOException {
        for (String key : List.copyOf(openFiles.keySet())) {
            closeFile(key);
        }
    }

    /** Reads one piece of a file at a time. */
    private static final class PieceInputStream extends InputStream {
        private final InputStream content;
        private long position;
        private long end;

        PieceInputStream(InputStream content) {
            this.content = content;
        }

        void select(ArchivePiece piece) throws IOException {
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
