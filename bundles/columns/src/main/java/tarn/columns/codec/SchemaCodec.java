package tarn.columns.codec;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;

/** Encodes a table's columns and properties. Equal schemas give equal bytes. */
public final class SchemaCodec {
    private SchemaCodec() {}

    public static void write(ByteWriter out, Schema schema) {
        out.writeUnsigned(schema.columns().size());
        for (Column column : schema.columns()) {
            out.writeText(column.name());
            VectorCodec.writeType(out, column.type());
        }
        writeProperties(out, schema.properties());
    }

    public static Schema read(ByteReader in) {
        return new Schema(readColumns(in), readProperties(in));
    }

    /** The first part of a schema, which is all that 0.2.0 wrote. */
    public static List<Column> readColumns(ByteReader in) {
        List<Column> columns = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            columns.add(new Column(in.readText(), VectorCodec.readType(in)));
        }
        return columns;
    }

    public static void writeProperties(ByteWriter out, TableProperties properties) {
        out.writeUnsigned(properties.entries().size());
        new TreeMap<>(properties.entries()).forEach((key, value) -> {
            out.writeText(key);
            out.writeText(value);
        });
    }

    public static TableProperties readProperties(ByteReader in) {
        Map<String, String> entries = new HashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            entries.put(in.readText(), in.readText());
        }
        return new TableProperties(entries);
    }
}
