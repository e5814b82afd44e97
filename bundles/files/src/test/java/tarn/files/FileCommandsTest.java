package tarn.files;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Reply;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeVariables;
import tarn.kit.testing.TestInvocations;

class FileCommandsTest {
    @TempDir
    Path root;

    private Reply run(String line) {
        return TestInvocations.run(
                new FileCommands(new Launch(Map.of("tarn.limit.unpacked", "1000")::get), new FakeHome(root)), line);
    }

    private void assertRefused(String line, String words) {
        TarnException refusal = assertThrows(TarnException.class, () -> run(line));
        assertEquals(400, refusal.code().httpStatus());
        assertTrue(refusal.getMessage().contains(words), refusal.getMessage());
    }

    private void write(String... names) throws IOException {
        for (String name : names) {
            Files.writeString(root.resolve(name), name);
        }
    }

    private List<String> tree() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void filesAreCopiedMovedAndDeletedByNameOrWildcard() throws IOException {
        write("a.json", "b c.json", "d.txt", ".hidden.json");
        run("file copy *.json new/");
        run("file copy d.txt \"new/b c.json\"");
        run("file move d.txt new");
        run("file delete *.json");
        assertEquals(List.of(".hidden.json", "new/a.json", "new/b c.json", "new/d.txt"), tree());
        assertEquals("d.txt", Files.readString(root.resolve("new/b c.json")));
    }

    @Test
    void aFileThatUnpacksPastTheLimitWritesNothing() throws IOException {
        Files.write(root.resolve("a"), new byte[1_001]);
        run("file compress a");
        TarnException refusal = assertThrows(TarnException.class, () -> run("file decompress a.gz"));
        assertEquals(413, refusal.code().httpStatus());
        assertEquals(List.of("a", "a.gz"), tree());
    }

    @Test
    void aQuotedPathMayBeginWithADirectorysName() {
        FakeVariables variables = new FakeVariables();
        variables.set("prep_dir", "/prep");
        assertEquals("/prep/a b", FileCommands.resolvePath("\"!prep_dir/a b\"", variables));
        assertEquals("!a b", FileCommands.resolvePath("\"!a b\"", variables));
    }

    @Test
    void compressingAndDecompressingAddTheirSuffixesAndKeepTheSource() throws IOException {
        write("a", "b");
        run("file compress *");
        run("file decompress *.gz");
        run("file decompress a.gz back");
        assertEquals(List.of("a", "a.gz", "a.gz.dat", "b", "b.gz", "b.gz.dat", "back"), tree());
        assertEquals("a", Files.readString(root.resolve("back")));
    }

    @Test
    void aDamagedArchiveLeavesTheTargetAloneAndTheOthersAreStillUnpacked() throws IOException {
        write("a", "b", "target");
        run("file compress a");
        run("file compress b");
        byte[] whole = Files.readAllBytes(root.resolve("a.gz"));
        Files.write(root.resolve("a.gz"), Arrays.copyOf(whole, whole.length - 3));
        assertRefused("file decompress a.gz target", "not a whole gzip file");
        assertRefused("file decompress *.gz", "1 of 2 failed");
        assertEquals(List.of("a", "a.gz", "b", "b.gz", "b.gz.dat", "target"), tree());
        assertEquals("target", Files.readString(root.resolve("target")));
    }

    @Test
    void mistakesAreNamedAndChangeNothing() throws IOException {
        write("a", "b");
        assertRefused("file delete missing", "no file");
        assertRefused("file delete *.gz", "No file matches");
        assertRefused("file delete .", "is a directory");
        assertRefused("file copy * b", "not a directory");
        assertRefused("file copy a nowhere/a", "no directory");
        assertRefused("file compress a a", "both");
        assertRefused("file copy a", "[source] [target]");
        assertRefused("file delete */a", "last part");
        assertRefused("file get a b", "run client");
        assertEquals(List.of("a", "b"), tree());
    }

    @Test
    void filesAndDirectoriesAreTestedAndListed() throws IOException {
        write("b", "a");
        Files.createDirectory(root.resolve("sub"));
        assertEquals(new Reply.Text("True"), run("file test a"));
        assertEquals(new Reply.Text("False"), run("file test c*"));
        assertEquals(new Reply.Text("\r\n" + root + "/a\r\n" + root + "/b"), run("get files " + root));
        assertEquals(new Reply.Json(List.of(root + "/sub")), run("get directories " + root + " where format=json"));
        assertEquals(new Reply.Text("No files in missing"), run("get files missing"));
    }

    @Test
    void wildcardsAgreeWithRegularExpressions() {
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            String pattern = word(random, "ab*") + "*" + word(random, "ab*");
            String name = word(random, "ab") + word(random, "ab");
            assertEquals(
                    name.matches(pattern.replace("*", ".*")),
                    FileSelection.matches(pattern, name),
                    pattern + " " + name);
        }
    }

    private static String word(Random random, String letters) {
        return random.ints(random.nextInt(4), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
