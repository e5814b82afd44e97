package tarn.store.rows.postgres;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SendWatchdogTest {
    @Test
    void sendingToAServerThatNeverReadsFails() throws IOException {
        try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket socket = new Socket(deaf.getInetAddress(), deaf.getLocalPort())) {
            SendWatchdog watchdog = new SendWatchdog(Duration.ofMillis(100), () -> close(socket));

            assertThrows(SQLException.class, () -> {
                for (int megabytes = 0; megabytes < 1_000; megabytes++) {
                    watchdog.watch(() -> sendMegabyte(socket));
                }
            });
            assertTrue(socket.isClosed());
        }
    }

    private static void sendMegabyte(Socket socket) throws SQLException {
        try {
            socket.getOutputStream().write(new byte[1 << 20]);
        } catch (IOException failure) {
            throw new SQLException(failure);
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
