package tarn.databases.connection;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Schema;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.columns.codec.SchemaCodec;

/**
 * A change as the {@link ChangeJournal} has it, or a run of changes folded into the last.
 *
 * @param after the position of the origin's entry before it
 * @param schema the table's, just after the change
 * @param valueBytes the size of an update's new values; 0 if they are not kept
 * @param blocks those values, encoded; empty if they have a file of their own
 * @param blocksInFile how many blocks that file has
 */
public record JournalEntry(
        Receipt receipt, long after, Schema schema, long valueBytes, List<byte[]> blocks, int blocksInFile) {

    static JournalEntry withoutValues(Receipt receipt, long after, Schema schema) {
        return new JournalEntry(receipt, after, schema, 0, List.of(), 0);
    }

    /** The negated origin. */
    public int member() {
        return receipt.batch().member();
    }

    public long position() {
        return receipt.lastRowId();
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        ReceiptCodec.write(out, receipt);
        out.writeUnsigned(after);
        SchemaCodec.write(out, schema);
        out.writeUnsigned(valueBytes);
        out.writeUnsigned(blocks.size());
        for (byte[] block : blocks) {
            out.writeUnsigned(block.length);
            out.writeBytes(block, 0, block.length);
        }
        out.writeUnsigned(blocksInFile);
        return out.toArray();
    }

    static JournalEntry decode(byte[] record) {
        ByteReader in = new ByteReader(record, 0);
        Receipt receipt = ReceiptCodec.read(in);
        long after = in.readUnsigned();
        Schema schema = SchemaCodec.read(in);
        long valueBytes = in.readUnsigned();
        List<byte[]> blocks = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            byte[] block = new byte[in.readCount()];
            in.readBytes(block, 0, block.length);
            blocks.add(block);
        }
        return new JournalEntry(receipt, after, schema, valueBytes, blocks, (int) in.readUnsigned());
    }
}
