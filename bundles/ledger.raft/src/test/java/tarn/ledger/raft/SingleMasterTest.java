package tarn.ledger.raft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ledger.raft.TestMasters.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One master's log on disk: compacted, damaged and unwritable. */
class SingleMasterTest {
    private final TestMasters masters;
    private final Path image;

    SingleMasterTest(@TempDir Path root) {
        masters = new TestMasters(root, 1);
        image = root.resolve("image");
    }

    @AfterEach
    void stop() throws IOException {
        masters.close();
    }

    private void churn(int batches) {
        for (int batch = 0; batch < batches; batch++) {
            masters.commit(IntStream.range(0, 200)
                    .mapToObj(i -> "bulk=" + "x".repeat(200))
                    .toArray(String[]::new));
        }
    }

    private long bytes() throws IOException {
        return masters.files(1).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    @Test
    void theLogStaysSmallOnDiskAndInMemoryAndSurvivesARestart() throws IOException {
        masters.start(1);
        masters.commit("first=1");
        churn(60);
        eventually().until(() -> bytes() < 1 << 20 && masters.changes(1).size() < 2_000);
        String mark = masters.replica(1).log().mark();
        masters.stop(1);
        masters.start(1);
        masters.leader();
        assertEquals(mark, masters.replica(1).log().mark());
        assertTrue(masters.changes(1).contains("first=1"));
    }

    @Test
    void aMasterWorksAgainWhicheverOfItsFilesIsDamaged() throws IOException {
        masters.start(1);
        masters.commit("first=1");
        churn(6);
        eventually().until(() -> masters.files(1).toString().contains(".md5"));
        masters.commit("second=1");
        masters.stop(1);
        List<Path> files = masters.files(1);
        TestMasters.copy(masters.directory(1), image);
        Random random = new Random(1);
        for (Path file : files) {
            for (String damage : List.of("cut", "flipped", "deleted")) {
                masters.wipe(1);
                TestMasters.copy(image, masters.directory(1));
                byte[] content = Files.readAllBytes(file);
                int at = random.nextInt(content.length);
                content[at] ^= 4;
                Files.write(file, damage.equals("cut") ? Arrays.copyOf(content, at) : content);
                if (damage.equals("deleted")) {
                    Files.delete(file);
                }
                masters.start(1);
                masters.commit("after=1");
                assertEquals(List.of(), masters.problems(1));
                for (String change : masters.changes(1)) {
                    assertTrue(change.matches("(first|second|after)=1|bulk=x{200}"), file + ": " + change);
                }
            }
        }
    }

    @Test
    void aMasterThatCannotWriteSaysSoAndGoesOnWhenItCan() throws IOException {
        masters.start(1);
        masters.commit("first=1");
        // Taking the directory away fails the next segment as a full disk does, and needs no special file system.
        Files.move(masters.directory(1), image);
        Files.createFile(masters.directory(1));
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> churn(4));
        eventually().until(() -> masters.problems(1).toString().contains("Cannot write the masters' log"));

        Files.delete(masters.directory(1));
        Files.move(image, masters.directory(1));
        eventually().until(writer::isDone);
        writer.join();
        masters.commit("after=1");
        assertEquals(List.of(), masters.problems(1));
        assertTrue(masters.changes(1).containsAll(List.of("first=1", "after=1")));
    }
}
