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

class LingerTest {
    @TempDir
    Path root;

    @Test
    void aFileWithAnUnseenWriterOutlastsNewerOnes() throws IOException {
        Claim growing = loaded("a");
        Files.writeString(growing.file(), "more", StandardOpenOption.APPEND);
        growing.open();
        growing.finishRange();
        Claim older = loaded("b");
        List<Claim> all = List.of(growing, older, loaded("c"));
        assertEquals(List.of(older), new Linger(Duration.ZERO, 2, 100).expired(all));
        assertEquals(List.of(), new Linger(Duration.ofHours(1), 0, 0).expired(all));
    }

    @Test
    void aFileThatLooksAYearOldIsNotExpired() throws IOException {
        Claim claim = loaded("a");
        FileTime lastYear = FileTime.from(Instant.now().minus(Duration.ofDays(365)));
        Files.setLastModifiedTime(claim.file(), lastYear);
        Files.setLastModifiedTime(Objects.requireNonNull(claim.file().getParent()), lastYear);
        assertEquals(List.of(), new Linger(Duration.ofHours(1), 0, 0).expired(List.of(claim)));
    }

    private Claim loaded(String name) throws IOException {
        Claim claim = Claim.take(Files.writeString(root.resolve(name), "rows"), root.resolve("taken"))
                .orElseThrow();
        claim.open();
        claim.finishRange();
        return claim;
    }
}
