package tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.kit.json.Json;

/** A bare HTTP client, which sends exactly what it is given and reads nothing until asked. */
final class RawHttpClient implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    record RawResponse(int status, Map<String, String> headers, String text) {
        JsonNode ok() {
            assertEquals(200, status, text);
            return Json.tree("The reply", text);
        }

        RawResponse refused(int expected, String words) {
            assertEquals(expected, status, text);
            assertTrue(Json.tree("The reply", text).path("err_text").asText().contains(words), text);
            return this;
        }
    }

    RawHttpClient(int port) throws IOException {
        this(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    RawHttpClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(30_000);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** Adds Host and Content-Length unless the headers give them. */
    RawHttpClient send(String request, byte[] body, String... headers) throws IOException {
        String given = Arrays.stream(headers).map(header -> header + "\r\n").collect(Collectors.joining());
        String host = given.contains("Host:") ? "" : "Host: 127.0.0.1:" + socket.getPort() + "\r\n";
        boolean framed = given.contains("Transfer-Encoding:") || given.contains("Content-Length:");
        String length = framed || body.length == 0 ? "" : "Content-Length: " + body.length + "\r\n";
        return write((request + " HTTP/1.1\r\n" + host + given + length + "\r\n").getBytes(UTF_8))
                .write(body);
    }

    RawHttpClient write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    RawResponse read() throws IOException {
        int status = Integer.parseInt(line().substring(9, 12));
        Map<String, String> headers = new HashMap<>();
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] parts = line.split(": ", 2);
            headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1]);
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (headers.containsKey("transfer-encoding")) {
            int size;
            do {
                size = Integer.parseInt(line(), 16);
                body.writeBytes(in.readNBytes(size));
                line();
            } while (size > 0);
        } else {
            body.writeBytes(in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0"))));
        }
        return new RawResponse(status, headers, body.toString(UTF_8));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The connection ended early");
            }
            line.write(next);
        }
        return line.toString(UTF_8).strip();
    }
}
