package tarn.intake.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.columns.time.Timestamps;

/** Writes typed rows as JSON lines, the form in which a publisher forwards mapped rows. */
public final class JsonLinesWriter {
    private JsonLinesWriter() {}

    public static void write(Rows rows, OutputStream out) throws IOException {
        try (JsonGenerator json = JsonValueWriter.newGenerator(out)) {
            rows.forEach(block -> {
                try {
                    write(block, json);
                } catch (IOException failure) {
                    throw TarnException.of("write the mapped rows", failure);
                }
            });
        }
    }

    private static void write(Block block, JsonGenerator json) throws IOException {
        for (int row = 0; row < block.rows(); row++) {
            json.writeStartObject();
            for (int column = 0; column < block.names().size(); column++) {
                Vector vector = block.vectors().get(column);
                Object value = vector.get(row);
                json.writeFieldName(block.names().get(column));
                if (value instanceof Long micros && vector.type() == ColumnType.TIMESTAMP) {
                    json.writeString(Timestamps.formatUtc(micros));
                } else {
                    json.writeObject(value);
                }
            }
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }
}
