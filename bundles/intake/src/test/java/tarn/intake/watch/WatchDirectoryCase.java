package tarn.intake.watch;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import tarn.api.node.WorkDirectory;
import tarn.intake.IntakeFixture;

/** An intake whose watch directory a test writes to, with ` for ". */
abstract class WatchDirectoryCase {
    final IntakeFixture fixture;

    WatchDirectoryCase(Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    Path watched(String name) {
        return fixture.home.directory(WorkDirectory.WATCH).resolve(name);
    }

    Path drop(String name, String text) throws IOException {
        return Files.write(
                watched(name), IntakeFixture.bytes(text), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    void awaitRows(String rows) {
        await().atMost(30, TimeUnit.SECONDS)
                .pollInterval(10, TimeUnit.MILLISECONDS)
                .untilAsserted(() -> assertEquals(rows, fixture.rows("t"), fixture.errorLog::toString));
    }

    Path awaitError(String ending) {
        await().atMost(30, TimeUnit.SECONDS)
                .pollInterval(10, TimeUnit.MILLISECONDS)
                .until(() -> !fixture.files(WorkDirectory.ERROR, ending).isEmpty());
        return fixture.files(WorkDirectory.ERROR, ending).get(0);
    }

    static byte[] gzip(String... members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String member : members) {
            try (OutputStream out = new GZIPOutputStream(bytes)) {
                out.write(IntakeFixture.bytes(member));
            }
        }
        return bytes.toByteArray();
    }
}
