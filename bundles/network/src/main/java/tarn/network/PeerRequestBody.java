package tarn.network;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.eclipse.jetty.client.AsyncRequestContent;
import org.eclipse.jetty.client.ByteBufferRequestContent;
import org.jspecify.annotations.Nullable;

/** Sends a small body in one piece with its length, and streams a large one at the pace at which the peer reads. */
final class PeerRequestBody extends OutputStream {
    /** The JDK copies each write through a direct buffer of its size, which the thread then keeps. */
    private static final int CHUNK_BYTES = 64 << 10;

    private final PeerExchange exchange;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream(256);
    private @Nullable AsyncRequestContent stream;

    PeerRequestBody(PeerExchange exchange) {
        this.exchange = exchange;
    }

    @Override
    public void write(int value) throws IOException {
        buffer.write(value);
        if (buffer.size() >= CHUNK_BYTES) {
            sendBuffer();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (buffer.size() + length > CHUNK_BYTES) {
            sendBuffer();
        }
        int sent = 0;
        for (; length - sent >= CHUNK_BYTES; sent += CHUNK_BYTES) {
            sendChunk(ByteBuffer.wrap(bytes, offset + sent, CHUNK_BYTES));
        }
        buffer.write(bytes, offset + sent, length - sent);
    }

    /** Ends the body. Closing does not, because a writer that fails must not appear to have finished. */
    void finish() throws IOException {
        if (stream == null) {
            exchange.send(new ByteBufferRequestContent((String) null, ByteBuffer.wrap(buffer.toByteArray())));
        } else {
            exchange.write(stream, ByteBuffer.wrap(buffer.toByteArray()), true);
        }
    }

    private void sendBuffer() throws IOException {
        if (buffer.size() > 0) {
            sendChunk(ByteBuffer.wrap(buffer.toByteArray()));
            buffer.reset();
        }
    }

    private void sendChunk(ByteBuffer chunk) throws IOException {
        if (stream == null) {
            stream = new AsyncRequestContent((String) null);
            exchange.send(stream);
        }
        exchange.write(stream, chunk, false);
    }
}
