package tarn.operator.archive;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.decode.InputOptions;
import tarn.api.load.IngestRequest;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;
import tarn.operator.archive.ArchivedBatch.ParseSettings;
import tarn.operator.batch.StampedRows;

/** Prints a batch's stored rows as JSON lines that load to the same values. Not thread-safe. */
final class StoredRowPrinter {
    private final DatabaseCatalog databases;
    private final JsonFactory factory = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();
    private final Timestamps timestamps = new Timestamps(ZoneOffset.UTC);
    private final byte[] timeBuffer = new byte[Timestamps.MAX_PRINTED_BYTES];

    StoredRowPrinter(DatabaseCatalog databases) {
        this.databases = databases;
    }

    List<ArchivePiece> write(String dbms, Receipt receipt, OutputStream out) throws IOException {
        Schema schema =
                StampedRows.userColumns(databases.schema(dbms, receipt.table()).orElse(Schema.EMPTY));
        List<Column> columns = schema.columns();
        long after = receipt.notes().containsKey(Receipt.AFTER)
                ? receipt.number(Receipt.AFTER)
                : receipt.lastRowId() - receipt.rowsLoaded();
        List<Expr> outputs = Stream.concat(columns.stream(), Stream.of(Column.ROW_ID, Column.INSERT_TIMESTAMP))
                .map(Expr::column)
                .toList();
        Fragment.Select select = new Fragment.Select(outputs, List.of(), Fragment.Select.ALL);
        Fragment fragment = new Fragment(receipt.table(), HighWaterMarks.rowsOf(receipt.batch()), select)
                .and(HighWaterMarks.rowsOf(receipt.batch().member(), after, receipt.lastRowId()));
        PieceCounter pieces = new PieceCounter(
                out, new ParseSettings(schema, ZoneOffset.UTC, IngestRequest.NONE, InputOptions.JSON, true));
        int[] bases = baseColumns(schema);
        try (JsonGenerator json = factory.createGenerator(pieces)) {
            json.setRootValueSeparator(null);
            databases.scanIncludingHeldBack(
                    dbms, fragment, new Cancellation(), block -> print(json, columns, bases, block, pieces));
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        return pieces.finish();
    }

    /**
     * The schema that reads printed rows back. A text column would take its odd values for ordinary ones, so its
     * companion is printed, and read, as a column of its own.
     */
    static Schema rereadSchema(Schema schema) {
        Map<String, String> entries = new HashMap<>(schema.properties().entries());
        schema.properties().companions().forEach((name, companion) -> {
            if (schema.find(name).map(column -> column.type().text()).orElse(true)) {
                entries.keySet()
                        .removeAll(TableProperties.NONE
                                .withCompanion(name, companion)
                                .entries()
                                .keySet());
            }
        });
        return schema.withProperties(new TableProperties(entries));
    }

    /** For each column, the position of the one whose odd values it keeps; its own if it is no companion. */
    private static int[] baseColumns(Schema schema) {
        List<String> names = schema.columns().stream().map(Column::name).toList();
        int[] bases = IntStream.range(0, names.size()).toArray();
        rereadSchema(schema).properties().companions().forEach((name, companion) -> {
            if (names.contains(companion)) {
                bases[names.indexOf(companion)] = names.indexOf(name);
            }
        });
        return bases;
    }

    private boolean print(JsonGenerator json, List<Column> columns, int[] bases, Block block, PieceCounter pieces) {
        long[] rowIds = ((Vector.Longs) block.vectors().get(columns.size())).values();
        long[] times = ((Vector.Longs) block.vectors().get(columns.size() + 1)).values();
        try {
            for (int row = 0; row < block.rows(); row++) {
                pieces.startRow(rowIds[row], times[row], json.getOutputBuffered());
                json.writeStartObject();
                for (int i = 0; i < columns.size(); i++) {
                    Vector vector = block.vectors().get(i);
                    if (!vector.isNull(row)) {
                        // An odd value goes under the key that it was sent with. Its companion's name would be renamed.
                        int key = block.vectors().get(bases[i]).isNull(row) ? bases[i] : i;
                        json.writeFieldName(columns.get(key).name());
                        print(json, vector, row);
                    }
                }
                json.writeEndObject();
                json.writeRaw('\n');
            }
            return true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void print(JsonGenerator json, Vector vector, int row) throws IOException {
        if (vector instanceof Vector.Texts texts) {
            json.writeString(texts.dictionary()[texts.codes()[row]]);
        } else if (vector instanceof Vector.Doubles doubles) {
            json.writeNumber(doubles.values()[row]);
        } else {
            long value = ((Vector.Longs) vector).values()[row];
            switch (vector.type()) {
                case BOOL -> json.writeBoolean(value != 0);
                case TIMESTAMP -> json.writeRawUTF8String(timeBuffer, 0, timestamps.printUtc(value, timeBuffer, 0));
                default -> json.writeNumber(value);
            }
        }
    }

    /** Counts the bytes written, and records the byte range of each run of consecutive rows from one commit. */
    private static final class PieceCounter extends FilterOutputStream {
        private final ParseSettings parseSettings;
        private final List<ArchivePiece> pieces = new ArrayList<>();
        private long written;
        private long start;
        private long after;
        private long rows;
        private long insertMicros;

        PieceCounter(OutputStream out, ParseSettings parseSettings) {
            super(out);
            this.parseSettings = parseSettings;
        }

        /** @param buffered the bytes of earlier rows that the generator has not flushed yet */
        void startRow(long rowId, long rowInsertMicros, int buffered) {
            if (rowId != after + rows + 1 || rowInsertMicros != insertMicros) {
                endPiece(written + buffered);
                after = rowId - 1;
                insertMicros = rowInsertMicros;
            }
            rows++;
        }

        List<ArchivePiece> finish() {
            endPiece(written);
            return pieces;
        }

        private void endPiece(long end) {
            if (rows > 0) {
                pieces.add(new ArchivePiece(start, end - start, after, rows, insertMicros, parseSettings));
            }
            start = end;
            rows = 0;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            written += length;
        }
    }
}
