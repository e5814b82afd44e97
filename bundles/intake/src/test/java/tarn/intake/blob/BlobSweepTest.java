package tarn.intake.blob;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Cancellation;
import tarn.api.node.WorkDirectory;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.testing.FakeHome;

/** The cases in which a blob stays although no row is seen to name it. */
class BlobSweepTest {
    private static final String NAME = "5d41402abc4b2a76b9719d911017c592.png";
    private static final Instant LATER = Instant.MAX;

    private final Map<String, Object> answers = new HashMap<>(Map.of(
            "connected", List.of(new Database("plant", Map.of())),
            "tables", Set.of(),
            "damage", List.of(),
            "missing", List.of(),
            "directory", Optional.of(Path.of("plant.columns"))));
    private BlobMarkers markers;
    private Path blob;

    @BeforeEach
    void storeBlob(@TempDir Path root) throws IOException {
        markers = new BlobMarkers(new FakeHome(root));
        markers.mark("plant", NAME);
        blob = Files.writeString(markers.home().directory(WorkDirectory.BLOBS).resolve(NAME), "hello");
    }

    @Test
    void itsRowMayBeAboutToCommit() throws IOException {
        assertTrue(survivesSweep(Instant.EPOCH));
        assertFalse(survivesSweep(LATER));
    }

    @Test
    void itAlsoCameFromTheWatchDirectoryOrAnEarlierRelease() throws IOException {
        markers.keep(NAME);
        markers.mark("plant", NAME);
        assertTrue(survivesSweep(LATER));
    }

    @Test
    void aDisconnectedDatabaseHasItToo() throws IOException {
        markers.mark("lab", NAME);
        assertTrue(survivesSweep(LATER));
        answers.put("connected", List.of(new Database("lab", Map.of())));
        assertFalse(survivesSweep(LATER));
    }

    @Test
    void itsDatabaseHasLostRows() throws IOException {
        answers.put("missing", List.of(new MissingRows("t", 1, 0, 1, 1, 1)));
        assertTrue(survivesSweep(LATER));
    }

    @Test
    void itsDatabaseIsNowOnAnotherStore() throws IOException {
        assertTrue(survivesSweep(Instant.EPOCH));
        answers.put("directory", Optional.of(Path.of("plant.rows")));
        assertTrue(survivesSweep(LATER));
    }

    private boolean survivesSweep(Instant before) throws IOException {
        new BlobSweep(markers, answering(DatabaseCatalog.class), answering(CommitRecords.class))
                .run(before, 1, new Cancellation());
        return Files.exists(blob);
    }

    private <T> T answering(Class<T> service) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> answers.get(method.getName())));
    }
}
