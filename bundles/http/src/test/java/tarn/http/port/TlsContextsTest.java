package tarn.http.port;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class TlsContextsTest {
    @Test
    void aKeyFileOfAnotherKindOrANewerFormatIsRefusedByName(@TempDir Path root) throws IOException {
        Path file = Files.writeString(root.resolve("key"), "Tarn network key, format 2\n");
        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> TlsContexts.loadNetworkKey(file))
                        .code());
        Files.writeString(file, "hello");
        assertTrue(assertThrows(TarnException.class, () -> TlsContexts.loadNetworkKey(file))
                .getMessage()
                .contains("tarn network-key"));
    }
}
