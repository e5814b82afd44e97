package tarn.operator.archive;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Schema;
import tarn.api.decode.InputOptions;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.columns.codec.SchemaCodec;
import tarn.kit.load.InputOptionsCodec;

/**
 * An entry of the archive index: the metadata needed to restore a batch's rows from its file.
 *
 * @param file relative to the archive's directory
 * @param checksum the CRC-32C of the file's uncompressed content
 */
public record ArchivedBatch(Receipt receipt, String file, long checksum, List<ArchivePiece> pieces) {
    /**
     * A byte range of the file that holds consecutive rows of one commit.
     *
     * @param after the {@code row_id} before the first row
     */
    record ArchivePiece(
            long offset, long length, long after, long rows, long insertMicros, ParseSettings parseSettings) {}

    /**
     * The settings with which a piece was parsed.
     *
     * @param types the table's columns and properties, without the system columns
     * @param zone the time zone of timestamps that name none
     * @param instructions the mapping policy, or "0" for none
     * @param printed whether the piece was printed from stored rows
     */
    record ParseSettings(Schema types, ZoneId zone, String instructions, InputOptions input, boolean printed) {}

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        ReceiptCodec.write(out, receipt);
        out.writeText(file);
        out.writeUnsigned(checksum);
        out.writeUnsigned(pieces.size());
        ParseSettings last = null;
        for (ArchivePiece piece : pieces) {
            out.writeByte(piece.parseSettings().equals(last) ? 0 : 1);
            if (!piece.parseSettings().equals(last)) {
                last = piece.parseSettings();
                SchemaCodec.write(out, last.types());
                out.writeText(last.zone().getId());
                out.writeText(last.instructions());
                out.writeText(InputOptionsCodec.encode(last.input()));
                out.writeByte(last.printed() ? 1 : 0);
            }
            out.writeUnsigned(piece.offset());
            out.writeUnsigned(piece.length());
            out.writeSigned(receipt.lastRowId() - piece.after());
            out.writeUnsigned(piece.rows());
            out.writeSigned(piece.insertMicros() - receipt.fileTimeMicros());
        }
        return out.toArray();
    }

    static ArchivedBatch decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        Receipt receipt = ReceiptCodec.read(in);
        String file = in.readText();
        long checksum = in.readUnsigned();
        List<ArchivePiece> pieces = new ArrayList<>();
        ParseSettings parseSettings = null;
        for (int left = in.readCount(); left > 0; left--) {
            if (in.readByte() != 0 || parseSettings == null) {
                parseSettings = new ParseSettings(
                        SchemaCodec.read(in),
                        ZoneId.of(in.readText()),
                        in.readText(),
                        InputOptionsCodec.decode(in.readText()),
                        in.readByte() != 0);
            }
            pieces.add(new ArchivePiece(
                    in.readUnsigned(),
                    in.readUnsigned(),
                    receipt.lastRowId() - in.readSigned(),
                    in.readUnsigned(),
                    receipt.fileTimeMicros() + in.readSigned(),
                    parseSettings));
        }
        return new ArchivedBatch(receipt, file, checksum, pieces);
    }
}
