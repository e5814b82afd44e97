package tarn.bench.engine;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * One kept-alive HTTP connection to a loopback port. The JDK's clients spend more on a request than the servers do, and
 * share their cores, which would hide the differences that are being measured.
 */
public final class LoopbackHttpConnection implements Closeable {
    private static final int BUFFER = 64 << 10;

    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;
    private final byte[] buffer = new byte[BUFFER];

    public LoopbackHttpConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream(), BUFFER);
        out = new BufferedOutputStream(socket.getOutputStream(), BUFFER);
    }

    /** A request, ready to send. */
    @SuppressWarnings("ArrayRecordComponent") // Gigabytes of bodies are not worth copying to make a record immutable.
    public record Request(byte[] head, byte[] body) {
        public static Request of(String methodAndPath, byte[] body, String... headers) {
            String head = methodAndPath + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: " + body.length + "\r\n"
                    + Arrays.stream(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n";
            return new Request(head.getBytes(StandardCharsets.UTF_8), body);
        }
    }

    /** Sends a request on a connection of its own, and returns the reply. */
    public static String sendOnNewConnection(int port, Request request) throws IOException {
        try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(port)) {
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            loopbackHttpConnection.send(request, reply);
            return reply.toString(StandardCharsets.UTF_8);
        }
    }

    /** Sends a request and reads the whole reply, without keeping it. */
    public void send(Request request) throws IOException {
        send(request, OutputStream.nullOutputStream());
    }

    private void send(Request request, OutputStream reply) throws IOException {
        out.write(request.head());
        out.write(request.body());
        out.flush();
        String status = line();
        long length = 0;
        boolean chunked = false;
        for (String header = line(); !header.isEmpty(); header = line()) {
            String lower = header.toLowerCase(Locale.ROOT);
            chunked |= lower.startsWith("transfer-encoding:");
            length = lower.startsWith("content-length:")
                    ? Long.parseLong(lower.substring(15).strip())
                    : length;
        }
        boolean ok = status.startsWith("HTTP/1.1 2");
        ByteArrayOutputStream error = new ByteArrayOutputStream(0);
        do {
            length = chunked ? Long.parseLong(line().strip(), 16) : length;
            copy(length, ok ? reply : error);
        } while (chunked && line().isEmpty() && length > 0);
        if (!ok) {
            throw new IOException(status + ": " + error.toString(StandardCharsets.UTF_8));
        }
    }

    private void copy(long bytes, OutputStream to) throws IOException {
        for (long left = bytes; left > 0; ) {
            int read = in.read(buffer, 0, (int) Math.min(left, BUFFER));
            if (read < 0) {
                throw new EOFException("The reply was cut short");
            }
            to.write(buffer, 0, read);
            left -= read;
        }
    }

    private String line() throws IOException {
        int length = 0;
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The server closed the connection");
            }
            buffer[length++] = (byte) next;
        }
        return new String(buffer, 0, length - 1, StandardCharsets.ISO_8859_1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
