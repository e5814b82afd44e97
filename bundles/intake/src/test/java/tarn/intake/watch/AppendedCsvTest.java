package tarn.intake.watch;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.decode.RowDecoder;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.WorkDirectory;
import tarn.csv.CsvDecoder;
import tarn.intake.IntakeFixture;

class AppendedCsvTest extends WatchDirectoryCase {
    private static final String NAME = "plant.t.csv";

    AppendedCsvTest(@TempDir Path root) {
        super(root);
        fixture.switchboard.add(RowDecoder.class, new CsvDecoder());
    }

    @Test
    void theHeaderTheDecimalMarkAndTheDateOrderOutlastARestart() throws IOException {
        append("Log\ntime;v\n");
        append("13.03.2026 10:00Z;1,5\n");
        fixture.restart();
        append("01.04.2026 10:00Z;1,250\n");
        append("time;v\n02.04.2026 10:00Z;2\n");
        awaitRows("[{time=2026-03-13T10:00:00Z, v=1.5}, {time=2026-04-01T10:00:00Z, v=1.25},"
                + " {time=2026-04-02T10:00:00Z, v=2.0}]");
        assertEquals(List.of(), fixture.files(WorkDirectory.ERROR, ""));
    }

    @Test
    void aWriterMayStopAfterAnyByte() throws IOException {
        fixture.restart("watch.line.millis", "60000");
        byte[] text = IntakeFixture.bytes("n,s\r\n12,`é\nb`\r\n34,x\r\n");
        for (byte single : text) {
            append(NAME, new byte[] {single});
        }
        awaitRows("[{n=12, s=é\nb}, {n=34, s=x}]");
        assertEquals(List.of(), fixture.files(WorkDirectory.ERROR, ""));
    }

    @Test
    void aLastLineWaitsAndLoadsIfNothingFollows() throws IOException {
        fixture.restart("watch.line.millis", "60000");
        append("n,v\n1,10\n2,2");
        assertEquals("[{n=1, v=10}]", fixture.rows("t"));
        append("0\n3,3");
        fixture.restart("watch.line.millis", "10");
        awaitRows("[{n=1, v=10}, {n=2, v=20}, {n=3, v=3}]");
        append("0\n4,40\n");
        awaitRows("[{n=1, v=10}, {n=2, v=20}, {n=3, v=3}, {n=4, v=40}]");
        assertEquals("n,v\n3,30\n", Files.readString(awaitError(".csv")));
    }

    @Test
    void aLastLineMaySettleTheRowsAboveIt() throws IOException {
        fixture.restart("watch.line.millis", "10");
        append("n;v\n1;1,250\n2;0,5");
        awaitRows("[{n=1, v=1.25}, {n=2, v=0.5}]");
    }

    @Test
    void aNewFileOfTheSameNameBringsItsOwnHeader() throws IOException {
        fixture.restart("watch.line.millis", "60000");
        append("a,b\n1,2");
        append("b;a\n3;4");
        append("5;6\n");
        awaitRows("[{a=1, b=2}, {b=3, a=4}, {b=5, a=6}]");
    }

    @Test
    void aFailureAfterTheCommitRepeatsNoRow() throws IOException {
        fixture.restart("watch.line.millis", "60000");
        append("n,v\n1,1");
        fixture.loader.afterCommit = batch -> {
            throw new TarnException(ErrorCode.BUSY, "lost");
        };
        drop(NAME, "0\n2,2");
        awaitRows("[{n=1, v=10}]");
        fixture.restart();
        fixture.loader.afterCommit = batch -> {};
        append("0\n");
        awaitRows("[{n=1, v=10}, {n=2, v=20}]");
    }

    @Test
    void namesGiveTheFormatInAnyCaseAndItsOptions() throws IOException {
        append("plant.t.TSV.GZ", gzip("n\tv\n", "1\t2"));
        String utf16 = "plant.t,encoding=utf-16.csv";
        append(utf16, "\uFEFFn,v\r\n3,4".getBytes(StandardCharsets.UTF_16LE));
        append(utf16, "0\r\n".getBytes(StandardCharsets.UTF_16LE));
        append("plant.t,columns=v%2Cn.csv", IntakeFixture.bytes("6,5\n"));
        awaitRows("[{n=1, v=2}, {n=3, v=40}, {v=6, n=5}]");
    }

    @Test
    void aPieceThatFailsIsKeptWithItsHeaderAndLoadsOnceMended() throws IOException {
        append("timestamp;v\n2026-03-01 10:00Z;0,5\n");
        append("never;1,250\n");
        Path kept = awaitError(".csv");
        drop(kept.getFileName().toString(), Files.readString(kept).replace("never", "2026-03-01 11:00Z"));
        awaitRows("[{timestamp=2026-03-01T10:00:00Z, v=0.5}, {timestamp=2026-03-01T11:00:00Z, v=1.25}]");
    }

    private void append(String piece) throws IOException {
        append(NAME, IntakeFixture.bytes(piece));
    }

    /** Returns once the node has dealt with the piece. */
    private void append(String name, byte[] piece) throws IOException {
        Path file = Files.write(watched(name), piece, StandardOpenOption.CREATE_NEW);
        File taken =
                fixture.home.directory(WorkDirectory.DATA).resolve(".taken").toFile();
        await().pollInterval(2, TimeUnit.MILLISECONDS)
                .until(() -> Files.notExists(file)
                        && Stream.of(Objects.requireNonNull(taken.list()))
                                .allMatch(folder -> folder.matches(".*\\.([1-9]\\d*)\\.\\1")));
    }
}
