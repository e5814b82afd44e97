package tarn.operator.prune;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tarn.kit.testing.FakeSwitchboard.absent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.io.DiskUsage;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;
import tarn.operator.archive.ArchiveIndex;
import tarn.operator.archive.BatchArchiver;
import tarn.operator.batch.BatchIdAllocator;

class ArchivePrunerTest {
    @Test
    void theOldestFilesGiveWayAndAUsersFilesStay(@TempDir Path home) throws IOException {
        ArchiveIndex index = new ArchiveIndex(absent(CommitRecords.class), new FakeHome(home));
        FakeSettings settings = new FakeSettings();
        DatabaseCatalog databases = absent(DatabaseCatalog.class);
        NetworkTopology topology = absent(NetworkTopology.class);
        ArchivePruner pruner = new ArchivePruner(
                new BatchArchiver(
                        databases, index, topology, settings, absent(ErrorLog.class), new BatchIdAllocator(settings)),
                databases,
                new ArchiveExpiry(new FakeSwitchboard(), databases, index, topology));
        List<Path> files = new ArrayList<>();
        for (String name : List.of(
                "25/12/31/plant.z.0.0.0.5.1.251231230000.json.gz",
                "26/01/01/plant.z.0.0.0.5.2.260101010000.json.gz",
                "26/01/01/plant.a.0.0.0.5.3.260101020000.json.gz",
                "26/01/01/notes.txt")) {
            Path file = index.root().resolve(name);
            Files.createDirectories(file.getParent());
            files.add(Files.writeString(file, "x"));
        }
        long each = DiskUsage.of(files.get(0));
        assertEquals(4 * each, pruner.usedBytes());

        assertEquals(2 * each, pruner.reclaim(each + 1));
        assertEquals(files.subList(2, 4), files.stream().filter(Files::exists).toList());
        assertFalse(Files.exists(index.root().resolve("25")));
        assertEquals(2 * each, pruner.usedBytes());

        assertEquals(each, pruner.reclaim(Long.MAX_VALUE));
        assertEquals(files.subList(3, 4), files.stream().filter(Files::exists).toList());
        assertEquals(0, pruner.reclaim(1));
    }
}
