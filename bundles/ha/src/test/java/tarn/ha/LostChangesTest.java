package tarn.ha;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.node.WorkDirectory;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.recovery.RestoreStage;
import tarn.kit.io.ChecksummedLog;
import tarn.kit.io.ContentHash;
import tarn.kit.testing.FakeHome;

/** A member loses its database, and its replica has the rows but none of the changes. */
class LostChangesTest {
    @Test
    void aFoldedJournalRepeatsTheChangesOnceTheirRowsAreBack(@TempDir Path directory) throws IOException {
        try (StoreMember replica = new StoreMember(2, directory)) {
            List<String> rows;
            Path journals;
            try (StoreMember member = new StoreMember(1, directory)) {
                member.load(0, LongStream.range(0, 1_500).toArray());
                replica.catchUpWith(member);
                for (long n = 0; n < 600; n++) {
                    long key = n;
                    member.delete(null, "k", each -> each == key);
                    if (n % 250 == 0) {
                        member.update(each -> each >= 1_450, "a", old -> old + 1);
                    }
                }
                rows = member.rows();
                journals = member.records().directory("plant").orElseThrow();
            }
            List<byte[]> entries = new ArrayList<>();
            new ChecksummedLog(journals.resolve("changes-" + ContentHash.of("t"))).read(entries::add);
            assertTrue(entries.size() < 300, entries.size() + " entries");
            Files.delete(new FakeHome(directory.resolve("member1"))
                    .directory(WorkDirectory.DATABASES)
                    .resolve("plant.dbms"));

            try (StoreMember member = new StoreMember(1, directory)) {
                CommitRecords records = member.records();
                assertTrue(records.reapplyChanges("plant", RestoreStage.AWAITING_REPLICAS));
                assertEquals(
                        List.of(603L, 1_500L),
                        records.missing("plant").stream().map(MissingRows::rows).toList());
                assertEquals(600, records.changes("plant", "t").deleted().count());

                member.catchUpWith(replica);
                records.reapplyChanges("plant", RestoreStage.AWAITING_REPLICAS);
                assertEquals(List.of(), records.missing("plant"));
                assertEquals(rows, member.rows());
                assertTrue(rows.contains("1499:3:0"));
                replica.catchUpWith(member);
                assertEquals(rows, replica.rows());
            }
        }
    }
}
