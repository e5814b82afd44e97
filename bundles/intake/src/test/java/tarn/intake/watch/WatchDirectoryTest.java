package tarn.intake.watch;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.RowMapping;
import tarn.api.node.WorkDirectory;
import tarn.intake.IntakeFixture;
import tarn.kit.io.ContentHash;

class WatchDirectoryTest extends WatchDirectoryCase {
    WatchDirectoryTest(@TempDir Path root) {
        super(root);
    }

    @Test
    void shortLongAndCompressedNamesLoadAndOtherFilesStay() throws IOException {
        Path note = drop("plant.t.txt", "{`v`:0}");
        drop("plant.t.json", "[{`v`:1}]");
        awaitRows("[{v=1}]");
        Files.write(watched("plant.t.pump.abc.0.165.311239.260726140705.json.gz"), gzip("{`v`:2}\n", "{`v`:3}"));
        awaitRows("[{v=1}, {v=2}, {v=3}]");
        assertEquals("pump", fixture.loader.batches.get(1).request().source());
        assertEquals(List.of(note), fixture.files(WorkDirectory.WATCH, ""));
    }

    @Test
    void aNameMayGiveAMappingPolicy() throws IOException {
        fixture.policies.put("p", new RowMapping("p", "", "", "", "[r]", List.of(), List.of("*")));
        drop("plant.t.0.0.p.json", "{`r`:[{`v`:1}]}");
        awaitRows("[{v=1}]");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFileThatIsOpenForWritingIsNotClaimed() throws IOException {
        Path slow = watched("plant.t.json");
        try (OutputStream writer = Files.newOutputStream(slow)) {
            writer.write(IntakeFixture.bytes("{`v`:1}\n"));
            awaitNextPoll();
            assertTrue(Files.exists(slow));
            writer.write(IntakeFixture.bytes("{`v`:2}\n"));
        }
        awaitRows("[{v=1}, {v=2}]");
        assertEquals(
                1,
                fixture.loader.batches.stream()
                        .filter(batch -> batch.request().table().equals("t"))
                        .count());
    }

    @Test
    void bytesThatAnUndetectedWriterAddsLaterAreLoaded() throws IOException {
        Path hidden = fixture.home.directory(WorkDirectory.PREP).resolve("same-file");
        Files.write(hidden, IntakeFixture.bytes("{`v`:1}\n"));
        Files.createLink(watched("plant.t.json"), hidden);
        awaitRows("[{v=1}]");
        Files.write(hidden, IntakeFixture.bytes("{`v`:1}\n{`v`"), StandardOpenOption.APPEND);
        awaitError(".err_cut.json");
        fixture.restart();
        Files.write(hidden, IntakeFixture.bytes(":3}\n"), StandardOpenOption.APPEND);
        awaitRows("[{v=1}, {v=1}, {v=3}]");
    }

    @Test
    void aWriterThatReopensItsFileMayStopAnywhere() throws IOException {
        for (String piece : List.of("[{`v`:1},{`v`:2,`ok`:tr", "ue},{`v`:3", "4}")) {
            drop("plant.t.json", piece);
            await().pollInterval(10, TimeUnit.MILLISECONDS)
                    .until(() -> fixture.errorFileContents(".err_cut.json").endsWith(piece));
        }
        drop("plant.t.json", "]");
        awaitRows("[{v=1}, {v=2, ok=true}, {v=34}]");
        await().until(() -> fixture.files(WorkDirectory.ERROR, "").isEmpty());
    }

    @Test
    void aBrokenFileIsSavedWholeAndLoadsOnceCorrected() throws IOException {
        drop("plant.t.json", "[{`v`:1},\n{`v`:oops},\n{`v`:3}]\n");
        Path failed = awaitError(".json");
        assertTrue(fixture.errorFileContents(".reason").contains("line 2"));
        assertEquals("[]", fixture.rows("t"));
        Files.writeString(failed, Files.readString(failed).replace("oops", "2"));
        Files.move(failed, watched(failed.getFileName().toString()));
        awaitRows("[{v=1}, {v=2}, {v=3}]");
    }

    @Test
    void aBrokenOrCutLineOfJsonLinesHoldsUpNoOtherRow() throws IOException {
        drop("plant.t.json", "{`v`:1}\n{`v`:oops}\n{`v`:2}\n{`v`");
        awaitError(".err_cut.json");
        assertEquals("[{v=1}, {v=2}]", fixture.rows("t"));
        drop("plant.t.json", ":3}\n}{\n{`v`:4}\n");
        awaitRows("[{v=1}, {v=2}, {v=3}, {v=4}]");
        await().until(() -> fixture.files(WorkDirectory.ERROR, ".err_cut.json").isEmpty());
        assertTrue(fixture.errorFileContents(".json").contains("oops"));
    }

    @Test
    void aFileThatAnEarlierReleaseHadTakenLoadsFromWhereItStopped() throws IOException {
        Path folder = fixture.home.directory(WorkDirectory.DATA).resolve(".taken/1.64bf1c2a3e000-1a2b3c4d.8.16");
        fixture.loader.running = false;
        fixture.restart();
        Files.write(Files.createDirectories(folder).resolve("plant.t.json"), IntakeFixture.bytes("{`v`:1}\n{`v`:2}\n"));
        fixture.loader.running = true;
        awaitRows("[{v=2}]");
    }

    @ParameterizedTest
    @CsvSource({"readings.json, name", "plant.t.json.gz, gzip", "plant.t.sql, CREATE TABLE"})
    void anUnusableFileSaysWhy(String name, String word) throws IOException {
        drop(name, "{`v`:1};");
        awaitError(".reason");
        assertTrue(fixture.errorFileContents(".reason").contains(word), fixture.errorFileContents(".reason"));
    }

    @Test
    void aFileThatStaysEmptyIsReported() throws IOException {
        drop("plant.t.json", "");
        awaitError(".json");
        assertTrue(fixture.errorFileContents(".reason").contains("no rows"));
    }

    @Test
    void filesWaitForTheOperatorAndForAFailureToPass() throws IOException {
        fixture.loader.running = false;
        fixture.restart();
        Path file = drop("plant.t.json", "{`v`:1}");
        drop("plant.gone.json", "{`v`:1}");
        Files.delete(watched("plant.gone.json"));
        fixture.loader.beforeCommit = batch -> {
            throw new TarnException(ErrorCode.DISK_FULL, "The disk is full.");
        };
        // Each poll asks once whether the operator runs. Two polls would be enough to claim the file.
        int checks = fixture.loader.runningChecks.get();
        await().until(() -> fixture.loader.runningChecks.get() > checks + 10);
        assertTrue(Files.exists(file));
        fixture.loader.running = true;
        await().until(() -> fixture.errorLog.toString().contains("disk is full"));
        fixture.loader.beforeCommit = batch -> {};
        awaitRows("[{v=1}]");
        assertEquals(List.of(), fixture.files(WorkDirectory.ERROR, ""));
    }

    @Test
    void aStopBetweenLoadAndRemovalRepeatsNoRowEvenWithoutTimes() throws IOException {
        fixture.loader.afterCommit = batch -> {
            throw new TarnException(ErrorCode.BUSY, "lost");
        };
        drop("plant.t.json", "{`v`:1}");
        awaitRows("[{v=1}]");
        fixture.restart("watch.linger.seconds", "0");
        fixture.loader.afterCommit = batch -> {};
        Path taken = fixture.home.directory(WorkDirectory.DATA).resolve(".taken");
        await().until(() -> Objects.requireNonNull(taken.toFile().list()).length == 0);
        drop("plant.t.json", "{`v`:1}");
        awaitRows("[{v=1}, {v=1}]");
    }

    @Test
    void aDroppedBlobIsFiledByHash() throws IOException {
        Files.writeString(fixture.home.directory(WorkDirectory.BLOB_WATCH).resolve("gate.jpg"), "picture");
        Path filed = fixture.home.directory(WorkDirectory.BLOBS).resolve(ContentHash.of("picture") + ".jpg");
        await().until(() -> Files.exists(filed));
        assertEquals(List.of(), fixture.files(WorkDirectory.BLOB_WATCH, ""));
    }

    /** Returns once a file dropped after all the others has been loaded. */
    private void awaitNextPoll() throws IOException {
        drop("plant.later.json", "{`v`:1}");
        await().until(() -> !fixture.loader.rows("later").isEmpty());
    }
}
