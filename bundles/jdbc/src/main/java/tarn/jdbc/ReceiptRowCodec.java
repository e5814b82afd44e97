package tarn.jdbc;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;

/**
 * Encodes a receipt as a row of {@code tarn$receipt}. The checksum follows the notes in their column: a version byte,
 * and the CRC-32C of the sequence number and the receipt. Rows of earlier releases end with their notes.
 */
final class ReceiptRowCodec {
    private static final int VERSION = 0x81;

    /** No flipped bit changes a length by five, so damage cannot make a row look like one without a checksum. */
    private static final int TRAILER_BYTES = 5;

    private ReceiptRowCodec() {}

    /** A row that has been read, and whether it has a checksum. */
    record DecodedReceipt(Receipt.Change change, boolean hasChecksum) {}

    static byte[] encodeNotes(long sequence, Receipt receipt) {
        ByteWriter out = new ByteWriter();
        ReceiptCodec.writeNotes(out, receipt.notes());
        out.writeBytes(trailer(sequence, receipt), 0, TRAILER_BYTES);
        return out.toArray();
    }

    /** Fails if the row is damaged. */
    static Receipt.Change read(ResultSet row) throws SQLException {
        Optional<DecodedReceipt> decoded = tryRead(row);
        if (decoded.isEmpty()) {
            throw ChecksumTable.mismatch(
                    "the receipt of batch %d of table '%s'".formatted(row.getLong(3), row.getString(4)));
        }
        return decoded.get().change();
    }

    /** Empty if the row is damaged. */
    static Optional<DecodedReceipt> tryRead(ResultSet row) throws SQLException {
        byte[] bytes = Objects.requireNonNullElse(row.getBytes(11), new byte[0]);
        ByteReader in = new ByteReader(bytes, 0);
        Map<String, String> notes;
        try {
            notes = ReceiptCodec.readNotes(in);
        } catch (TarnException unreadable) {
            return Optional.empty();
        }
        long sequence = row.getLong(1);
        Receipt receipt = new Receipt(
                new BatchId(row.getInt(2), row.getLong(3)),
                String.valueOf(row.getString(4)),
                String.valueOf(row.getString(5)),
                String.valueOf(row.getString(6)),
                String.valueOf(row.getString(7)),
                row.getLong(8),
                row.getLong(9),
                row.getLong(10),
                notes);
        byte[] rest = Arrays.copyOfRange(bytes, in.position(), bytes.length);
        return rest.length == 0 || Arrays.equals(rest, trailer(sequence, receipt))
                ? Optional.of(new DecodedReceipt(new Receipt.Change(sequence, receipt), rest.length > 0))
                : Optional.empty();
    }

    private static byte[] trailer(long sequence, Receipt receipt) {
        ByteWriter all = new ByteWriter();
        all.writeSigned(sequence);
        ReceiptCodec.write(all, receipt);
        return ByteBuffer.allocate(TRAILER_BYTES)
                .put((byte) VERSION)
                .putInt((int) ChecksumTable.compute(all.toArray()))
                .array();
    }
}
