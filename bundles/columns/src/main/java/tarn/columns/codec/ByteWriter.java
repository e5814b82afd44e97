package tarn.columns.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing array of bytes, which a {@link ByteReader} reads back. */
public final class ByteWriter {
    /** A wider value could span nine bytes, so it is stored in a full 64 bits. */
    static final int MAX_PACKED_WIDTH = 57;

    static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes = new byte[256];
    private int size;

    public int size() {
        return size;
    }

    public byte[] toArray() {
        // A full array is never written to again, so it needs no copy. One long text fills it exactly.
        return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    }

    public void writeByte(int value) {
        ensureCapacity(1);
        bytes[size++] = (byte) value;
    }

    /** Writes a varint: seven bits per byte, so small numbers are short. */
    public void writeUnsigned(long value) {
        ensureCapacity(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
    }

    public void writeSigned(long value) {
        writeUnsigned((value << 1) ^ (value >> 63));
    }

    public void writeText(String text) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        writeUnsigned(encoded.length);
        writeBytes(encoded, 0, encoded.length);
    }

    public void writeBytes(byte[] source, int from, int length) {
        ensureCapacity(length);
        System.arraycopy(source, from, bytes, size, length);
        size += length;
    }

    /** Writes each value's offset from {@code base} in {@code width} bits. */
    void writeBitPacked(long[] values, int from, int to, long base, int width) {
        ensureCapacity((to - from) * width / 8 + 2 * Long.BYTES);
        byte[] target = bytes;
        int at = size;
        long word = 0;
        int used = 0;
        for (int i = from; i < to; i++) {
            long offset = values[i] - base;
            word |= offset << used;
            used += width;
            if (used >= Long.SIZE) {
                LONG_VIEW.set(target, at, word);
                at += Long.BYTES;
                used -= Long.SIZE;
                word = used == 0 ? 0 : offset >>> (width - used);
            }
        }
        LONG_VIEW.set(target, at, word);
        size = at + (used + 7) / 8;
    }

    void ensureCapacity(int extraBytes) {
        if (extraBytes > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, extraBytes), size + (size >> 1)));
        }
    }
}
