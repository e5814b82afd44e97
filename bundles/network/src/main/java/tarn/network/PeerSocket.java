package tarn.network;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;

/**
 * One connection to a peer, used by one call at a time. Its reads and writes block without limit; the {@link PeerWatchdog}
 * ends those that stay silent by breaking the connection.
 */
final class PeerSocket {
    /** The JDK copies each read and write through a direct buffer of its size, which the thread then keeps. */
    static final int PIECE_BYTES = 64 << 10;

    private static final int BUFFER_BYTES = 8 << 10;

    private final Address peer;
    private final String proof;
    private final SocketChannel channel;
    private final AtomicInteger silentTicks = new AtomicInteger();
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private InputStream in = InputStream.nullInputStream();
    private OutputStream out = OutputStream.nullOutputStream();
    private volatile boolean blocked;
    private volatile long idleSince;

    PeerSocket(Address peer, String proof) throws IOException {
        this.peer = peer;
        this.proof = proof;
        this.channel = SocketChannel.open();
    }

    void connect(InetSocketAddress address, @Nullable SSLContext tls) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        blocking(() -> channel.connect(address) ? 1 : 0);
        Socket socket = channel.socket();
        if (tls != null) {
            SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, peer.host(), peer.port(), true);
            blocking(() -> {
                secure.startHandshake();
                return 0;
            });
            socket = secure;
        }
        in = new BufferedInputStream(watched(socket.getInputStream()), BUFFER_BYTES);
        out = new BufferedOutputStream(watched(socket.getOutputStream()), BUFFER_BYTES);
    }

    Address peer() {
        return peer;
    }

    String proof() {
        return proof;
    }

    InputStream in() {
        return in;
    }

    OutputStream out() {
        return out;
    }

    /** Counts one tick of the watchdog, and returns for how many in a row the peer has kept the caller waiting. */
    int tick() {
        return blocked ? silentTicks.incrementAndGet() : 0;
    }

    void heard() {
        silentTicks.set(0);
    }

    void rest() {
        idleSince = System.nanoTime();
    }

    boolean idleFor(Duration time) {
        return System.nanoTime() - idleSince > time.toNanos();
    }

    /** Whether the peer has neither closed nor written to a connection at rest. Does not wait. */
    boolean quiet() {
        try {
            channel.configureBlocking(false);
            int read = channel.read(ByteBuffer.allocate(1));
            channel.configureBlocking(true);
            return read == 0;
        } catch (IOException reset) {
            return false;
        }
    }

    /** The first thing that went wrong with the connection itself. */
    @Nullable
    IOException failure() {
        return failure.get();
    }

    /** Breaks the connection, from any thread, and returns the first reason given. */
    IOException fail(IOException reason) {
        failure.compareAndSet(null, reason);
        close();
        return Objects.requireNonNull(failure.get());
    }

    void close() {
        try {
            channel.close();
        } catch (IOException ignored) {
            // The descriptor is released all the same.
        }
    }

    private interface Operation {
        int run() throws IOException;
    }

    private int blocking(Operation operation) throws IOException {
        blocked = true;
        try {
            return operation.run();
        } catch (IOException broken) {
            throw fail(broken);
        } finally {
            blocked = false;
            heard();
        }
    }

    private InputStream watched(InputStream raw) {
        return new FilterInputStream(raw) {
            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return blocking(() -> raw.read(target, offset, Math.min(length, PIECE_BYTES)));
            }

            /** Saves the buffer a system call after each read. */
            @Override
            public int available() {
                return 0;
            }
        };
    }

    private OutputStream watched(OutputStream raw) {
        return new FilterOutputStream(raw) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; sent += PIECE_BYTES) {
                    int from = sent;
                    blocking(() -> {
                        raw.write(bytes, offset + from, Math.min(PIECE_BYTES, length - from));
                        return 0;
                    });
                }
            }
        };
    }
}
