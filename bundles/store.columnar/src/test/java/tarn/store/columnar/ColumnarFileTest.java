package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.store.Database;
import tarn.columns.testing.NaiveModel;
import tarn.jdbc.SqliteDatabase.CommitDurability;

class ColumnarFileTest {
    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Test
    void aNewerFormatIsRefusedByName() throws SQLException {
        subject.write("t", SampleReadings.block(0, 1));
        subject.restart();
        subject.executeDirectly("PRAGMA user_version = 5");
        TarnException refused =
                assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        assertEquals(ErrorCode.NEWER_FORMAT, refused.code());
        assertTrue(refused.getMessage().contains("'plant' is in version 5"));
    }

    @Test
    void aFileOfOrdinaryTablesIsRefusedAndLeftAlone() throws SQLException, IOException {
        subject.executeDirectly("CREATE TABLE readings (value)");
        long size = Files.size(subject.file());
        TarnException refused =
                assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        assertTrue(refused.getMessage().contains("another program"));
        assertEquals(size, subject.diskBytes());
    }

    @Test
    void aFileThatIsNoDatabaseIsRefused() throws IOException {
        Files.writeString(subject.file(), "timestamp,value\n".repeat(100));
        TarnException refused =
                assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        assertEquals(ErrorCode.DAMAGED, refused.code());
    }

    @Test
    void aFullDiskLosesNothingAndWritesResumeOnceThereIsRoom() {
        subject.write("t", SampleReadings.block(0, 100));
        limitPages(40);
        TarnException full =
                assertThrows(TarnException.class, () -> subject.write("t", SampleReadings.block(100, 50_000)));
        assertEquals(ErrorCode.DISK_FULL, full.code());
        assertEquals(100L, count(subject.database()));
        limitPages(1_000_000);
        subject.write("t", SampleReadings.block(100, 50_000));
        subject.restart();
        assertEquals(50_100L, count(subject.database()));
    }

    @Test
    void aLockHeldByAnotherProgramIsBusyAndReadsGoOn() throws SQLException {
        subject.write("t", SampleReadings.block(0, 1));
        try (Connection other = subject.connect();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            TarnException busy =
                    assertThrows(TarnException.class, () -> subject.write("t", SampleReadings.block(1, 1)));
            assertEquals(ErrorCode.BUSY, busy.code());
            assertEquals(1L, count(subject.database()));
        }
        subject.write("t", SampleReadings.block(1, 1));
        assertEquals(2L, count(subject.database()));
    }

    @Test
    void aLargeWriteLetsOthersInAndShowsNothingUntilItCommits() {
        Path copy = subject.file().resolveSibling("copy.dbms");
        Rows large = reader -> {
            for (int from = 0; from < 300_000; from += 50_000) {
                reader.accept(SampleReadings.block(from, 50_000));
            }
            CompletableFuture.runAsync(() -> subject.write("t", SampleReadings.block(0, 1)))
                    .join();
            assertEquals(1L, count(subject.database()));
            assertTrue(subject.store().backup(subject.database(), copy));
        };
        subject.write("t", SampleReadings.block(0, 1).schema(), large);
        assertEquals(300_001L, count(subject.database()));

        // The copy is what a crash at that moment would have left.
        assertTrue(copy.toFile().length() > 2_000_000);
        Database crashed = new Database("copy", Map.of("file", copy.toString()));
        assertEquals(1L, count(crashed));
        subject.compact(crashed);
        assertTrue(copy.toFile().length() < 100_000);
    }

    private long count(Database database) {
        Fragment.Group count = new Fragment.Group(List.of(), List.of(SampleReadings.COUNT));
        List<Block> partials = new ArrayList<>();
        subject.store().scan(database, new Fragment("t", null, count), new Cancellation(), partials::add);
        return ((Vector.Longs)
                        NaiveModel.merged(count, partials).get(0).vectors().get(0))
                .values()[0];
    }

    /** SQLite fails at this limit exactly as it does on a full disk. */
    private void limitPages(int pages) {
        subject.store()
                .openDatabase(subject.database())
                .file()
                .commit(CommitDurability.SYNCED, session -> session.execute("PRAGMA max_page_count = " + pages));
    }
}
