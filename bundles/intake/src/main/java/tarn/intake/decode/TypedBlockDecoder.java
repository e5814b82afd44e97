package tarn.intake.decode;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.api.decode.ValueKind;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.TableRows;
import tarn.intake.text.TextSizeCounter;

/**
 * Loads a publisher's {@linkplain TypedBlockCodec typed blocks}. A new column takes the type that it was sent with.
 * Each value still passes through its column's rules, since the table may have other types than the publisher knew.
 */
final class TypedBlockDecoder implements RowDecoder {
    /** Rejected rows are copied as JSON lines. */
    private static final InputFormat FORMAT =
            new InputFormat(InputOptions.BLOCKS.format(), List.of("json"), List.of(), Set.of());

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        TableSink.SinkTable table = (TableSink.SinkTable) sink.table();
        try (InputStream in = input.openBytes()) {
            TypedBlockCodec.read(in, (columns, block) -> decodeBlock(columns, block, table));
        }
    }

    private static void decodeBlock(List<TypedBlockCodec.SentColumn> columns, Block block, TableSink.SinkTable table)
            throws IOException {
        TableRows rows = table.byRowNumber();
        ColumnWriter[] writers = new ColumnWriter[columns.size()];
        @Nullable Vector[] values = new Vector[writers.length];
        @Nullable Vector[] oddValues = new Vector[writers.length];
        for (int at = 0; at < writers.length; at++) {
            TypedBlockCodec.SentColumn column = columns.get(at);
            writers[at] = rows.column(column.name(), column.type());
            if (column.type() != null) {
                writers[at].keepEvenIfEmpty();
            }
            values[at] = block.find(column.name());
            oddValues[at] = block.find(column.companion());
        }
        for (int next = 0; next < block.rows(); next++) {
            int row = next;
            for (int at = 0; at < writers.length; at++) {
                put(columns.get(at).vectorOf(values[at], oddValues[at], row), row, writers[at]);
            }
            table.endRow(
                    rows.rowCount() + rows.rejectedCount() + 1,
                    JsonValueWriter.asLine(json -> TypedBlockCodec.writeRow(columns, block, row, json)));
        }
    }

    private static void put(@Nullable Vector vector, int row, ColumnWriter column) {
        if (vector == null) {
            putText(ValueKind.NULL, "", column);
            return;
        }
        switch (vector.type()) {
            case TIMESTAMP -> column.putTime(((Vector.Longs) vector).values()[row]);
            case BOOL -> putText(ValueKind.BOOL, String.valueOf(vector.get(row)), column);
            case INT -> putText(ValueKind.INTEGER, String.valueOf(vector.get(row)), column);
            case FLOAT -> putText(ValueKind.DECIMAL, String.valueOf(vector.get(row)), column);
            default -> putText(ValueKind.TEXT, String.valueOf(vector.get(row)), column);
        }
    }

    private static void putText(ValueKind kind, String text, ColumnWriter column) {
        if (text.length() > TextSizeCounter.LONG_TEXT_LENGTH) {
            column.putLongText(text);
        } else {
            column.put(kind, text.toCharArray(), 0, text.length());
        }
    }
}
