package tarn.columns.codec;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;

/** Encodes and decodes receipts. Equal receipts encode to equal bytes. */
public final class ReceiptCodec {
    private ReceiptCodec() {}

    public static void write(ByteWriter out, Receipt receipt) {
        out.writeSigned(receipt.batch().member());
        out.writeSigned(receipt.batch().id());
        out.writeText(receipt.table());
        out.writeText(receipt.source());
        out.writeText(receipt.hash());
        out.writeText(receipt.instructions());
        out.writeSigned(receipt.fileTimeMicros());
        out.writeSigned(receipt.rows());
        out.writeSigned(receipt.lastRowId());
        writeNotes(out, receipt.notes());
    }

    public static Receipt read(ByteReader in) {
        return new Receipt(
                new BatchId((int) in.readSigned(), in.readSigned()),
                in.readText(),
                in.readText(),
                in.readText(),
                in.readText(),
                in.readSigned(),
                in.readSigned(),
                in.readSigned(),
                readNotes(in));
    }

    public static void writeNotes(ByteWriter out, Map<String, String> notes) {
        out.writeUnsigned(notes.size());
        new TreeMap<>(notes).forEach((key, value) -> {
            out.writeText(key);
            out.writeText(value);
        });
    }

    public static Map<String, String> readNotes(ByteReader in) {
        Map<String, String> notes = new HashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            notes.put(in.readText(), in.readText());
        }
        return notes;
    }
}
