package tarn.columns.codec;

import java.nio.charset.StandardCharsets;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Reads what a {@link ByteWriter} wrote. */
public final class ByteReader {
    private final byte[] bytes;
    private int position;

    public ByteReader(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    /** The underlying array, not a copy. */
    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int readByte() {
        return bytes[skip(1)] & 0xFF;
    }

    public long readUnsigned() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw damaged("a number is too long");
    }

    public long readSigned() {
        long zigzag = readUnsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    /** An unsigned number that must fit an array index. */
    public int readCount() {
        long count = readUnsigned();
        if (count < 0 || count > Integer.MAX_VALUE) {
            throw damaged("a count is out of range");
        }
        return (int) count;
    }

    public String readText() {
        int length = readCount();
        return new String(bytes, skip(length), length, StandardCharsets.UTF_8);
    }

    public void readBytes(byte[] target, int offset, int length) {
        System.arraycopy(bytes, skip(length), target, offset, length);
    }

    static TarnException damaged(String reason) {
        return new TarnException(
                ErrorCode.DAMAGED,
                "Encoded rows are damaged: " + reason + ". Send them again, or restore the file from a backup.");
    }

    /** Skips some bytes, and returns where they begin. */
    int skip(int length) {
        if (length > bytes.length - position) {
            throw damaged("they end too soon");
        }
        position += length;
        return position - length;
    }
}
