package tarn.node.home;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.node.NodeBundleFixture;

class SettingsFileTest {
    @TempDir
    Path home;

    @Test
    void settingsArePrivateKeepTheirOrderAndRefuseANewerFormat() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            List.of("z", "a", "m", "z").forEach(key -> node.settings.put("kind", key, Map.of("k", key)));
        }
        Path file = home.resolve("AnyLog-Network/anylog/settings.json");
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            assertEquals(
                    List.of("z", "a", "m"),
                    List.copyOf(node.settings.all("kind").keySet()));
        }
        Files.writeString(file, "{\"version\": 2}");
        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> new NodeBundleFixture(home))
                        .code());
    }
}
