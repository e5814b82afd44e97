package tarn.http.request;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Buffers a reply, so that a small one is sent in one write, and a failure before that can still replace it. */
final class BufferedReplyStream extends OutputStream {
    private static final int BUFFER_BYTES = 64 << 10;

    /** The JDK copies each write through a direct buffer of its size, which the thread then keeps. */
    private static final int MAX_WRITE_BYTES = 128 << 10;

    /** Sends the reply's bytes to the client. */
    interface ReplySink {
        void write(ByteBuffer bytes, boolean last) throws IOException;
    }

    private final ReplySink sink;
    private final boolean sendOnFlush;
    private byte[] buffer = new byte[512];
    private int size;

    /**
     * @param sendOnFlush whether {@link #flush()} sends. If it does, a writer that closes after a failure commits the
     *     reply.
     */
    BufferedReplyStream(ReplySink sink, boolean sendOnFlush) {
        this.sink = sink;
        this.sendOnFlush = sendOnFlush;
    }

    @Override
    public void write(int value) throws IOException {
        ensureCapacity(1);
        buffer[size++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length < BUFFER_BYTES / 2 || size + length < BUFFER_BYTES) {
            ensureCapacity(length);
            System.arraycopy(bytes, offset, buffer, size, length);
            size += length;
            return;
        }
        sendBuffered();
        for (int sent = 0; sent < length; sent += MAX_WRITE_BYTES) {
            sink.write(ByteBuffer.wrap(bytes, offset + sent, Math.min(MAX_WRITE_BYTES, length - sent)), false);
        }
    }

    @Override
    public void flush() throws IOException {
        if (sendOnFlush) {
            sendBuffered();
        }
    }

    void finish() throws IOException {
        sink.write(ByteBuffer.wrap(buffer, 0, size), true);
    }

    private void ensureCapacity(int length) throws IOException {
        if (size + length > BUFFER_BYTES) {
            sendBuffered();
        }
        if (size + length > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(BUFFER_BYTES, Math.max(size + length, buffer.length * 4)));
        }
    }

    private void sendBuffered() throws IOException {
        if (size > 0) {
            sink.write(ByteBuffer.wrap(buffer, 0, size), false);
            size = 0;
        }
    }
}
