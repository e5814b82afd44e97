package tarn.operator.archive;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.columns.codec.SchemaCodec;
import tarn.kit.load.InputOptionsCodec;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;
import tarn.operator.archive.ArchivedBatch.ParseSettings;

/**
 * Encodes the batches of one table and origin in a few bytes each. Numbers are written as differences and apart from
 * the texts, so that nearly all of it repeats, and the whole is deflated.
 */
final class ArchivedBatchCodec {
    private long batchId;
    private long micros;
    private long rowId;
    private long offset;
    private @Nullable ParseSettings settings;

    private ArchivedBatchCodec() {}

    static byte[] encode(List<ArchivedBatch> batches) throws IOException {
        ArchivedBatchCodec codec = new ArchivedBatchCodec();
        ByteWriter times = new ByteWriter();
        ByteWriter rest = new ByteWriter();
        batches.forEach(batch -> codec.write(batch, times, rest));
        ByteWriter head = new ByteWriter();
        head.writeUnsigned(batches.size());
        head.writeUnsigned(times.size());
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(deflated)) {
            for (ByteWriter part : List.of(head, times, rest)) {
                out.write(part.toArray());
            }
        }
        return deflated.toByteArray();
    }

    static List<ArchivedBatch> decode(byte[] deflated, String table, int origin) throws IOException {
        ByteReader times;
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
            times = new ByteReader(in.readAllBytes(), 0);
        }
        int count = times.readCount();
        int timesLength = times.readCount();
        ByteReader rest = new ByteReader(times.bytes(), times.position() + timesLength);
        ArchivedBatchCodec codec = new ArchivedBatchCodec();
        List<ArchivedBatch> batches = new ArrayList<>();
        while (batches.size() < count) {
            batches.add(codec.read(table, origin, times, rest));
        }
        return batches;
    }

    private void write(ArchivedBatch batch, ByteWriter times, ByteWriter out) {
        Receipt receipt = batch.receipt();
        times.writeSigned(receipt.fileTimeMicros() - micros);
        out.writeSigned(receipt.batch().id() - batchId);
        out.writeSigned(receipt.lastRowId() - rowId);
        micros = receipt.fileTimeMicros();
        batchId = receipt.batch().id();
        rowId = receipt.lastRowId();
        out.writeUnsigned(receipt.rows());
        out.writeText(receipt.source());
        out.writeText(receipt.hash());
        out.writeText(receipt.instructions());
        ReceiptCodec.writeNotes(out, mirrorAfter(receipt.notes()));
        out.writeUnsigned(batch.pieces().size());
        for (ArchivePiece piece : batch.pieces()) {
            writeSettings(piece.parseSettings(), out);
            out.writeSigned(piece.offset() - offset);
            out.writeSigned(rowId - piece.after());
            out.writeUnsigned(piece.rows());
            out.writeSigned(piece.insertMicros() - micros);
            out.writeUnsigned(piece.length());
            offset = piece.offset() + piece.length();
        }
    }

    private ArchivedBatch read(String table, int origin, ByteReader times, ByteReader in) {
        micros += times.readSigned();
        batchId += in.readSigned();
        rowId += in.readSigned();
        long rows = in.readUnsigned();
        Receipt receipt = new Receipt(
                new BatchId(origin, batchId),
                table,
                in.readText(),
                in.readText(),
                in.readText(),
                micros,
                rows,
                rowId,
                mirrorAfter(ReceiptCodec.readNotes(in)));
        List<ArchivePiece> pieces = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            ParseSettings parseSettings = readSettings(in);
            offset += in.readSigned();
            long after = rowId - in.readSigned();
            long pieceRows = in.readUnsigned();
            long insertMicros = micros + in.readSigned();
            long length = in.readUnsigned();
            pieces.add(new ArchivePiece(offset, length, after, pieceRows, insertMicros, parseSettings));
            offset += length;
        }
        return new ArchivedBatch(receipt, pieces);
    }

    /** Counts a streaming batch's start back from its last row. Doing so twice gives the notes as they were. */
    private Map<String, String> mirrorAfter(Map<String, String> notes) {
        Map<String, String> mirrored = new HashMap<>(notes);
        mirrored.computeIfPresent(Receipt.AFTER, (note, after) -> Long.toString(rowId - Long.parseLong(after)));
        return mirrored;
    }

    private void writeSettings(ParseSettings next, ByteWriter out) {
        boolean same = next.equals(settings);
        out.writeByte(same ? 0 : 1);
        settings = next;
        if (!same) {
            SchemaCodec.write(out, next.types());
            out.writeText(next.zone().getId());
            out.writeText(next.instructions());
            out.writeText(InputOptionsCodec.encode(next.input()));
            out.writeByte(next.printed() ? 1 : 0);
        }
    }

    private ParseSettings readSettings(ByteReader in) {
        if (in.readByte() != 0 || settings == null) {
            settings = new ParseSettings(
                    SchemaCodec.read(in),
                    ZoneId.of(in.readText()),
                    in.readText(),
                    InputOptionsCodec.decode(in.readText()),
                    in.readByte() != 0);
        }
        return settings;
    }
}
