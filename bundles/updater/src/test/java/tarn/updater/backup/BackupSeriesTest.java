package tarn.updater.backup;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupSeriesTest {
    @TempDir
    private Path directory;

    private Path backUp(BackupSeries series, String time, long keep) throws IOException {
        Path partial = series.begin(Instant.parse(time));
        Files.writeString(Files.createDirectories(partial).resolve("rows"), time);
        return series.complete(partial, keep);
    }

    @Test
    void keepsTheLastFewWhateverTheClockSaysAndTouchesNothingElse() throws IOException {
        BackupSeries north = new BackupSeries(directory, "north/1", 57);
        Files.createDirectory(directory.resolve("photos"));
        backUp(new BackupSeries(directory, "north/1", 58), "2026-01-01T00:00:00Z", 1);
        Files.createFile(backUp(north, "2026-01-01T00:00:00Z", 2).resolve("tarn.lock"));
        backUp(north, "2099-01-01T00:00:00Z", 2);
        backUp(north, "2026-01-03T00:00:00Z", 2);
        Files.createDirectories(north.begin(Instant.EPOCH).resolve(".incomplete"));
        backUp(north, "1970-01-01T00:00:00Z", 2);

        try (Stream<Path> entries = Files.list(directory)) {
            assertEquals(
                    List.of(
                            "north_1-57.000001.20260101T000000Z",
                            "north_1-57.000003.20260103T000000Z",
                            "north_1-57.000005.19700101T000000Z",
                            "north_1-58.000001.20260101T000000Z",
                            "photos"),
                    entries.map(entry -> entry.getFileName().toString())
                            .sorted()
                            .toList());
        }
    }
}
