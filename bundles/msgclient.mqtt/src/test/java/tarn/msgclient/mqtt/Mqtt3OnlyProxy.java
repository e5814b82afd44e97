package tarn.msgclient.mqtt;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy that refuses MQTT 5, as a broker that supports only 3.1.1 does. */
final class Mqtt3OnlyProxy implements AutoCloseable {
    /** A short CONNECT up to its protocol level: type, length, and the name MQTT with its length. */
    private static final int UP_TO_LEVEL = 9;

    private static final byte[] UNACCEPTABLE_VERSION = {0x20, 2, 0, 1};

    private final ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Mqtt3OnlyProxy(int brokerPort) throws IOException {
        threads.execute(() -> {
            while (!server.isClosed()) {
                try (Socket client = server.accept()) {
                    serve(client, brokerPort);
                } catch (IOException disconnected) {
                    // The client or the test has ended.
                }
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    private void serve(Socket client, int brokerPort) throws IOException {
        byte[] start = client.getInputStream().readNBytes(UP_TO_LEVEL);
        if (start.length < UP_TO_LEVEL || start[UP_TO_LEVEL - 1] == 5) {
            client.getOutputStream().write(UNACCEPTABLE_VERSION);
            client.getInputStream().transferTo(OutputStream.nullOutputStream());
            return;
        }
        try (Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
            broker.getOutputStream().write(start);
            threads.execute(() -> {
                try {
                    client.getInputStream().transferTo(broker.getOutputStream());
                    broker.shutdownOutput();
                } catch (IOException disconnected) {
                    // The other direction notices too.
                }
            });
            broker.getInputStream().transferTo(client.getOutputStream());
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }
}
