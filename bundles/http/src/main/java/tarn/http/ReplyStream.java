package tarn.http;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Gathers a reply, so that a small one leaves in one write and a failure before that can still be reported. */
final class ReplyStream extends OutputStream {
    private static final int HELD_BYTES = 64 << 10;

    /** The JDK copies each write through a direct buffer of its size, which the thread then keeps. */
    private static final int WRITE_BYTES = 128 << 10;

    /** Takes the pieces of a reply. */
    interface Wire {
        void write(ByteBuffer piece, boolean last) throws IOException;
    }

    private final Wire wire;
    private final boolean flushes;
    private byte[] held = new byte[512];
    private int size;

    /** @param flushes whether {@link #flush()} sends. Writers flush as they close, even on their way out of a failure. */
    ReplyStream(Wire wire, boolean flushes) {
        this.wire = wire;
        this.flushes = flushes;
    }

    @Override
    public void write(int value) throws IOException {
        makeRoom(1);
        held[size++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length < HELD_BYTES / 2 || size + length < HELD_BYTES) {
            makeRoom(length);
            System.arraycopy(bytes, offset, held, size, length);
            size += length;
            return;
        }
        sendHeld();
        for (int sent = 0; sent < length; sent += WRITE_BYTES) {
            wire.write(ByteBuffer.wrap(bytes, offset + sent, Math.min(WRITE_BYTES, length - sent)), false);
        }
    }

    @Override
    public void flush() throws IOException {
        if (flushes) {
            sendHeld();
        }
    }

    void finish() throws IOException {
        wire.write(ByteBuffer.wrap(held, 0, size), true);
    }

    private void makeRoom(int length) throws IOException {
        if (size + length > HELD_BYTES) {
            sendHeld();
        }
        if (size + length > held.length) {
            held = Arrays.copyOf(held, Math.min(HELD_BYTES, Math.max(size + length, held.length * 4)));
        }
    }

    private void sendHeld() throws IOException {
        if (size > 0) {
            wire.write(ByteBuffer.wrap(held, 0, size), false);
            size = 0;
        }
    }
}
