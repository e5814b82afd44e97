package tarn.intake.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.codec.BlockCodec;
import tarn.columns.time.Timestamps;
import tarn.intake.block.LongTextSpillCodec;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.rows.TableRows;

/**
 * The format in which a publisher forwards rows that have no text of their own, such as mapped ones. A part holds one
 * table's columns and then its blocks. Parts may be joined, with or without line ends between them.
 */
public final class TypedBlockCodec {
    private static final int VERSION = 1;
    private static final int END = 0;
    private static final int BLOCK = 1;
    private static final int LONG_TEXT_BLOCK = 2;

    private TypedBlockCodec() {}

    /**
     * A column as the sender's rows had it.
     *
     * @param type null for a key that has only been null
     * @param companion the vector that holds the values which the type cannot; empty if there is none
     */
    record SentColumn(String name, @Nullable ColumnType type, String companion) {
        /** The vector that holds a row's value; null if the row has none. */
        @Nullable
        Vector vectorOf(@Nullable Vector values, @Nullable Vector oddValues, int row) {
            if (values != null && !values.isNull(row)) {
                return values;
            }
            return oddValues != null && !oddValues.isNull(row) ? oddValues : null;
        }
    }

    /** Takes the blocks of a body. */
    @FunctionalInterface
    interface SentBlockReader {
        void accept(List<SentColumn> columns, Block block) throws IOException;
    }

    public static void write(TableRows table, OutputStream target) throws IOException {
        DataOutputStream out = new DataOutputStream(target);
        List<SentColumn> columns = sentColumns(table);
        out.writeByte(VERSION);
        out.writeInt(columns.size());
        for (SentColumn column : columns) {
            out.writeUTF(column.name());
            out.writeUTF(column.type() == null ? "" : column.type().name());
            out.writeUTF(column.companion());
        }
        table.rows().forEach(block -> {
            try {
                writeBlock(block, out);
            } catch (IOException failure) {
                throw TarnException.of("encode the rows", failure);
            }
        });
        out.writeByte(END);
    }

    /** Writes a body's rows as JSON lines, which a user can correct and the watch directory can load. */
    public static void writeAsJson(InputStream blocks, OutputStream out) throws IOException {
        try (JsonGenerator json = JsonValueWriter.newGenerator(out)) {
            read(blocks, (columns, block) -> {
                for (int row = 0; row < block.rows(); row++) {
                    writeRow(columns, block, row, json);
                    json.writeRaw('\n');
                }
            });
        }
    }

    static void read(InputStream source, SentBlockReader reader) throws IOException {
        DataInputStream in = new DataInputStream(source);
        try {
            for (int version = in.read(); version >= 0; version = in.read()) {
                if (version == VERSION) {
                    readPart(in, reader);
                } else if (version != '\n') {
                    throw new TarnException(
                            ErrorCode.NEWER_FORMAT, "The publisher's batch is in a newer format. Upgrade this node.");
                }
            }
        } catch (EOFException cut) {
            throw new TarnException(ErrorCode.BAD_DATA, "The publisher's batch is cut short. Check its spool.", cut);
        }
    }

    static void writeRow(List<SentColumn> columns, Block block, int row, JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (SentColumn column : columns) {
            Vector vector = column.vectorOf(block.find(column.name()), block.find(column.companion()), row);
            if (vector != null) {
                Object value = vector.get(row);
                json.writeFieldName(column.name());
                json.writeObject(
                        vector.type() == ColumnType.TIMESTAMP && value instanceof Long micros
                                ? Timestamps.formatUtc(micros)
                                : value);
            }
        }
        json.writeEndObject();
    }

    /** A companion is not sent as a column: the operator decides anew which values need one. */
    private static List<SentColumn> sentColumns(TableRows table) {
        Schema schema = table.schema();
        List<SentColumn> columns = new ArrayList<>();
        Set<String> companions = new HashSet<>();
        for (Column column : schema.columns()) {
            String companion = schema.properties().companionOf(column.name()).orElse("");
            columns.add(new SentColumn(column.name(), column.type(), companion));
            companions.add(companion);
        }
        columns.removeIf(column -> companions.contains(column.name()));
        table.untypedColumns().forEach(key -> columns.add(new SentColumn(key, null, "")));
        return columns;
    }

    private static void writeBlock(Block block, DataOutputStream out) throws IOException {
        if (LongTextSpillCodec.appliesTo(block)) {
            out.writeByte(LONG_TEXT_BLOCK);
            LongTextSpillCodec.write(block, out);
        } else {
            out.writeByte(BLOCK);
            BlockCodec.write(out, block);
        }
    }

    private static void readPart(DataInputStream in, SentBlockReader reader) throws IOException {
        List<SentColumn> columns = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            String name = in.readUTF();
            String type = in.readUTF();
            columns.add(new SentColumn(name, type.isEmpty() ? null : ColumnType.valueOf(type), in.readUTF()));
        }
        for (int tag = in.readByte(); tag != END; tag = in.readByte()) {
            reader.accept(
                    columns,
                    tag == LONG_TEXT_BLOCK ? LongTextSpillCodec.read(in) : Objects.requireNonNull(BlockCodec.read(in)));
        }
    }
}
