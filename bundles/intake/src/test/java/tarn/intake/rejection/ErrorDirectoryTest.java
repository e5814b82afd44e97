package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.decode.InputOptions;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSwitchboard;

class ErrorDirectoryTest {
    @Test
    void smallRequestsShareAFileNamedForTheFirstAndAResendAddsNothing(@TempDir Path root) throws IOException {
        ErrorDirectory errors = directory(root, limit(root, Map.of()));
        Path file = errors.addSharedRows(name("aa"), "v\n", text("1\n"), text("one\n"));
        errors.addSharedRows(name("bb"), "v\n", text("2\n"), text("two\n"));
        assertEquals(file, errors.addSharedRows(name("aa"), "v\n", text("1\n"), text("one\n")));
        Path otherHeader = errors.addSharedRows(name("cc"), "w\n", text("3\n"), text("three\n"));

        assertTrue(
                String.valueOf(file.getFileName()).matches("plant\\.t\\.0\\.aa\\.0\\.err_67\\.\\d+\\.csv"),
                file.toString());
        assertEquals("v\n1\n2\n", Files.readString(file));
        assertEquals("one\ntwo\n", Files.readString(ErrorDirectory.reasonFileOf(file)));
        assertEquals("w\n3\n", Files.readString(otherHeader));

        Files.move(file, root.resolve("mended"));
        Path next = errors.addSharedRows(name("dd"), "v\n", text("4\n"), text("four\n"));
        assertEquals("v\n4\n", Files.readString(next));
    }

    @Test
    void theOldestFilesGoWithTheirReasonsAndAUsersOwnStay(@TempDir Path root) throws IOException {
        ErrorFileLimit limit = limit(root, Map.of("tarn.error.files", "10", "tarn.error.bytes", "1000000"));
        ErrorDirectory errors = directory(root, limit);
        Path own = Files.writeString(
                new FakeHome(root).directory(WorkDirectory.ERROR).resolve("notes.txt"), "mine");
        List<Path> files = new ArrayList<>();
        for (int n = 0; n < 11; n++) {
            files.add(errors.addRows(name("h" + n), "", text("row\n"), text("why\n")));
            Files.setLastModifiedTime(files.get(n), FileTime.fromMillis(1_000L * (n + 1)));
        }
        assertEquals(files.subList(2, 11), existing(files));
        assertFalse(Files.exists(ErrorDirectory.reasonFileOf(files.get(0))));
        assertEquals(9 * 8_192, limit.usedBytes());

        assertEquals(2 * 8_192, limit.reclaim(10_000));
        assertEquals(files.subList(4, 11), existing(files));

        files.add(errors.addRows(name("large"), "", text("x".repeat(1_100_000)), text("why\n")));
        assertEquals(files.subList(11, 12), existing(files));
        assertTrue(Files.exists(own));
    }

    private static List<Path> existing(List<Path> files) {
        return files.stream().filter(Files::exists).toList();
    }

    private static ErrorFileLimit limit(Path root, Map<String, String> properties) {
        return new ErrorFileLimit(new Launch(properties::get), new FakeHome(root));
    }

    private static ErrorDirectory directory(Path root, ErrorFileLimit limit) {
        return new ErrorDirectory(new FakeHome(root), new RejectionLog(new FakeSwitchboard()), limit);
    }

    private static ErrorFileName name(String hash) {
        return new ErrorFileName("plant", "t", "0", hash, "0", new InputOptions("csv", Map.of()), "csv");
    }

    private static InputStream text(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
