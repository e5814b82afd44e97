package tarn.operator.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.decode.InputOptions;
import tarn.api.load.RowIntake;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DiskUsage;
import tarn.kit.testing.FakeHome;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;
import tarn.operator.archive.ArchivedBatch.ParseSettings;
import tarn.operator.batch.BatchReceipts;

class SharedFilesTest {
    private static final long START = 1_772_359_200_000_000L;
    private static final long MINUTE = 60_000_000;
    private static final ParseSettings SETTINGS = new ParseSettings(
            new Schema(List.of(
                    new Column("timestamp", ColumnType.TIMESTAMP),
                    new Column("device", ColumnType.TEXT),
                    new Column("flow", ColumnType.FLOAT))),
            ZoneOffset.UTC,
            "0",
            InputOptions.JSON,
            false);

    private final Random random = new Random(1);
    private final List<Receipt> sent = new ArrayList<>();
    private final List<String> bodies = new ArrayList<>();
    private Path root = Path.of("");

    @BeforeEach
    void setUp(@TempDir Path directory) {
        root = directory;
    }

    @Test
    void aRequestAMinuteCostsUnderFortyBytesAndIsReadableAtOnce() throws IOException {
        for (int minute = 0; minute < 1_440; minute++) {
            send(MINUTE, 1);
            if (minute % 97 == 0) {
                assertEquals(bodies, archivedLines());
            }
        }
        assertEquals(
                List.of("plant.t.0." + sent.get(0).hash() + ".0.5.1.260301100100.json.gz"),
                files(index().root()).stream()
                        .map(file -> String.valueOf(file.getFileName()))
                        .toList());
        assertEquals(sent, archivedReceipts());
        long bytes = files(root).stream().mapToLong(DiskUsage::of).sum();
        assertTrue(bytes < 40 * 1_440, bytes + " bytes");
    }

    @Test
    void aFileEndsWhenItIsFullOrSpansThirtyDays() throws IOException {
        send(1_000, SharedFile.MAX_BATCHES + 10);
        assertEquals(2, files(index().root()).size());
        send(Timestamps.DAY, 35);
        assertEquals(3, files(index().root()).size());
        assertEquals(bodies, archivedLines());
        assertEquals(sent, archivedReceipts());
        assertEquals(List.of(), new SharedBatchLookup(index(), "plant").missingAmong(sent));
    }

    @Test
    void anAppendThatWasCutAnywhereIsUndoneAndLeftToTheSweep() throws IOException {
        send(MINUTE, 3);
        Path file = files(index().root()).get(0);
        Path log = index().openLogs("plant").get(0);
        byte[] fileBefore = Files.readAllBytes(file);
        byte[] logBefore = Files.readAllBytes(log);
        send(MINUTE, 1);
        byte[] fileAfter = Files.readAllBytes(file);
        byte[] logAfter = Files.readAllBytes(log);

        for (int length = fileBefore.length; length < fileAfter.length; length += 7) {
            for (byte[] logLeft : List.of(logBefore, logAfter, Arrays.copyOf(logAfter, logAfter.length - 9))) {
                Files.write(file, Arrays.copyOf(fileAfter, length));
                Files.write(log, logLeft);
                sharedFiles().mend("plant");
                int kept = archivedLines().size();
                assertTrue(kept >= 3);
                assertEquals(bodies.subList(0, kept), archivedLines());
                assertEquals(sent.subList(kept, 4), new SharedBatchLookup(index(), "plant").missingAmong(sent));
            }
        }
    }

    @Test
    void aFileThatWasMovedAwayIsNotContinuedAndCountsAgainOnceItIsBack() throws IOException {
        send(MINUTE, 2);
        Path file = files(index().root()).get(0);
        Path away = Files.move(file, root.resolve("away"));
        send(MINUTE, 1);
        assertEquals(bodies.subList(2, 3), archivedLines());
        Files.move(away, file);
        assertEquals(sent, archivedReceipts());
    }

    /** Archives one-row requests in one flush, as a node that has just started does. */
    private void send(long gapMicros, int count) {
        SharedFiles files = sharedFiles();
        for (int i = 0; i < count; i++) {
            int id = sent.size() + 1;
            long micros = (id == 1 ? START : sent.get(id - 2).fileTimeMicros()) + gapMicros + random.nextInt(50_000);
            String body = "{\"timestamp\":\"%s\",\"device\":\"pump%d\",\"flow\":%s}"
                    .formatted(
                            Timestamps.instant(micros / 1_000 * 1_000),
                            random.nextInt(8),
                            random.nextInt(10_000) / 100.0);
            Receipt receipt = new Receipt(
                    new BatchId(5, id),
                    "t",
                    "0",
                    ContentHash.of(body),
                    "0",
                    micros,
                    1,
                    id,
                    Map.of(BatchReceipts.ARCHIVE_NOTE, "json.gz", Receipt.ONCE, ""));
            files.add(
                    ArchiveFileName.ofReceived("plant", receipt, "0").orElseThrow(),
                    body.getBytes(UTF_8),
                    List.of(new ArchivePiece(0, body.length(), id - 1, 1, micros, SETTINGS)));
            sent.add(receipt);
            bodies.add(body);
        }
        files.flush();
    }

    private SharedFiles sharedFiles() {
        return new SharedFiles(index(), (dbms, receipt) -> {}, (dbms, receipt) -> {});
    }

    private ArchiveIndex index() {
        return new ArchiveIndex(
                answering(CommitRecords.class, Optional.of(root.resolve("commits"))), new FakeHome(root));
    }

    private List<Receipt> archivedReceipts() throws IOException {
        List<Receipt> receipts = new ArrayList<>();
        try (ArchiveReader reader = new ArchiveReader("plant", index(), answering(RowIntake.class, List.of()))) {
            reader.forEachReceipt("t", (receipt, hasFile) -> receipts.add(receipt));
        }
        receipts.sort(Comparator.comparingLong(Receipt::lastRowId));
        return receipts;
    }

    private List<String> archivedLines() throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files(index().root())) {
            try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
                new String(in.readAllBytes(), UTF_8).lines().forEach(lines::add);
            }
        }
        return lines;
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile)
                    .sorted(Comparator.comparing(
                            file -> ArchiveFileName.microsOf(file.toString()).orElse(0L)))
                    .toList();
        }
    }

    private static <T> T answering(Class<T> service, Object answer) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(), new Class<?>[] {service}, (proxy, method, arguments) -> answer));
    }
}
