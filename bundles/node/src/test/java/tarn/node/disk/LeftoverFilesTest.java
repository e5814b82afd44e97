package tarn.node.disk;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;

class LeftoverFilesTest {
    @Test
    void onlyTheNodesOwnTemporaryFilesGo(@TempDir Path directory) throws IOException {
        Home home = new FakeHome(directory);
        Path temporary = home.directory(WorkDirectory.TEMPORARY);
        List<Path> files = List.of(
                Files.createTempFile(temporary, "result", ".tmp"),
                Files.createTempFile(home.directory(WorkDirectory.KEYS), ".", ".part"),
                Files.createFile(temporary.resolve("result1.tmp")),
                Files.createFile(temporary.resolve("export.part")));
        LeftoverFiles.delete(home);
        assertEquals(files.subList(2, 4), files.stream().filter(Files::exists).toList());
    }
}
