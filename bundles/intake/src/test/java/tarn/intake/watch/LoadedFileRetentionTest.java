package tarn.intake.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadedFileRetentionTest {
    @TempDir
    Path root;

    @Test
    void aFileThatHasGrownIsRetainedLongerThanNewerOnes() throws IOException {
        ClaimedFile growing = loaded("a");
        Files.writeString(growing.file(), "more", StandardOpenOption.APPEND);
        growing.openRange();
        growing.finishRange();
        ClaimedFile older = loaded("b");
        List<ClaimedFile> all = List.of(growing, older, loaded("c"));
        assertEquals(List.of(older), new LoadedFileRetention(Duration.ZERO, 2, 100).findExpired(all));
        assertEquals(List.of(), new LoadedFileRetention(Duration.ofHours(1), 0, 0).findExpired(all));
    }

    @Test
    void aFileThatLooksAYearOldIsNotExpired() throws IOException {
        ClaimedFile claim = loaded("a");
        FileTime lastYear = FileTime.from(Instant.now().minus(Duration.ofDays(365)));
        Files.setLastModifiedTime(claim.file(), lastYear);
        Files.setLastModifiedTime(Objects.requireNonNull(claim.file().getParent()), lastYear);
        assertEquals(List.of(), new LoadedFileRetention(Duration.ofHours(1), 0, 0).findExpired(List.of(claim)));
    }

    private ClaimedFile loaded(String name) throws IOException {
        ClaimedFile claim = ClaimedFile.claim(Files.writeString(root.resolve(name), "rows"), root.resolve("taken"))
                .orElseThrow();
        claim.openRange();
        claim.finishRange();
        return claim;
    }
}
