package tarn.operator;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.Databases;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;

/** Prints a batch's stored rows as JSON lines that load to the same values. One thread at a time. */
final class StoredJson {
    private final Databases databases;
    private final JsonFactory factory = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();
    private final Timestamps clock = new Timestamps(ZoneOffset.UTC);
    private final byte[] time = new byte[Timestamps.MAX_PRINTED];

    StoredJson(Databases databases) {
        this.databases = databases;
    }

    void write(String dbms, Receipt receipt, OutputStream out) throws IOException {
        List<Column> columns = databases.schema(dbms, receipt.table()).orElse(Schema.EMPTY).columns().stream()
                .filter(column -> !Column.SYSTEM.contains(column))
                .toList();
        long after = receipt.notes().containsKey(Filing.AFTER)
                ? receipt.number(Filing.AFTER)
                : receipt.lastRowId() - receipt.rows();
        Fragment.Select select =
                new Fragment.Select(columns.stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        Fragment fragment = new Fragment(receipt.table(), Holdings.rowsOf(receipt.batch()), select)
                .and(Holdings.rowsOf(receipt.batch().member(), after, receipt.lastRowId()));
        try (JsonGenerator json = factory.createGenerator(out)) {
            json.setRootValueSeparator(null);
            databases.scanStored(dbms, fragment, new Cancellation(), block -> print(json, columns, block));
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    private boolean print(JsonGenerator json, List<Column> columns, Block block) {
        try {
            for (int row = 0; row < block.rows(); row++) {
                json.writeStartObject();
                for (int i = 0; i < columns.size(); i++) {
                    Vector vector = block.vectors().get(i);
                    if (!vector.isNull(row)) {
                        json.writeFieldName(columns.get(i).name());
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
                case TIMESTAMP -> json.writeRawUTF8String(time, 0, clock.printUtc(value, time, 0));
                default -> json.writeNumber(value);
            }
        }
    }
}
