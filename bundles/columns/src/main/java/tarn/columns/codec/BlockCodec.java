package tarn.columns.codec;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;

/**
 * Encodes and decodes blocks. A stream is any number of {@link #write} calls followed by one {@link #writeEnd}, so a
 * truncated stream is always detected. No method buffers, flushes, closes, or reads past the end mark.
 */
public final class BlockCodec {
    /** The version, the length of the block, and its checksum. */
    private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

    private BlockCodec() {}

    /** One block, without the framing of a stream. */
    public static byte[] encode(Block block) {
        ByteWriter out = new ByteWriter();
        out.writeByte(VectorCodec.VERSION);
        out.writeUnsigned(block.rows());
        out.writeUnsigned(block.vectors().size());
        for (int i = 0; i < block.vectors().size(); i++) {
            out.writeText(block.names().get(i));
            VectorCodec.write(out, block.vectors().get(i), block.rows());
        }
        return out.toArray();
    }

    public static Block decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        VectorCodec.checkVersion(in.readByte());
        int rows = in.readCount();
        int columns = in.readCount();
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
            names.add(in.readText());
            vectors.add(VectorCodec.read(in));
        }
        return new Block(rows, names, vectors);
    }

    public static void write(OutputStream out, Block block) throws IOException {
        writeFrame(out, encode(block));
    }

    public static void writeEnd(OutputStream out) throws IOException {
        writeFrame(out, new byte[0]);
    }

    /**
     * The next block of a stream, or null at its end mark.
     *
     * @throws EOFException if the stream stops before that mark
     */
    public static @Nullable Block read(InputStream in) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(readFully(in, HEADER_BYTES));
        VectorCodec.checkVersion(Byte.toUnsignedInt(header.get()));
        int length = header.getInt();
        if (length < 0) {
            throw ByteReader.damaged("a block's length is negative");
        }
        byte[] bytes = readFully(in, length);
        if (header.getInt() != checksum(bytes)) {
            throw ByteReader.damaged("a block does not match its checksum");
        }
        return length == 0 ? null : decode(bytes);
    }

    /** Pushes a stream's blocks. Returns true at the end mark, and false if the sink wanted no more. */
    public static boolean readAll(InputStream in, BlockSink sink) throws IOException {
        for (Block block = read(in); block != null; block = read(in)) {
            if (!sink.accept(block)) {
                return false;
            }
        }
        return true;
    }

    private static void writeFrame(OutputStream out, byte[] bytes) throws IOException {
        byte[] header = new byte[HEADER_BYTES];
        ByteBuffer.wrap(header)
                .put((byte) VectorCodec.VERSION)
                .putInt(bytes.length)
                .putInt(checksum(bytes));
        out.write(header);
        out.write(bytes);
    }

    private static byte[] readFully(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("The rows stop before their end mark.");
        }
        return bytes;
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
