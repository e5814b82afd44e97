package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.error.TarnException;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.store.RowSpan;
import tarn.api.store.VerificationResult;

/** Two stores with the same rows, each the other's source. */
class ColumnarRepairTest {
    private static final int ROW_ID = 1;
    private static final int VALUE = 8;
    private static final int TEMPERATURE = 9;

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @RegisterExtension
    final ColumnarStoreFixture replica = new ColumnarStoreFixture(false);

    /** With no store, there is no other copy. */
    private record OtherStoreRepairSource(@Nullable ColumnarStoreFixture other, boolean inSync)
            implements RepairSource {
        @Override
        public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
            List<String> names = columns.stream().map(Column::name).toList();
            boolean all = other != null
                    && other.store().scanReadable(other.database(), table, span.condition(), columns, block -> {
                        reader.accept(new Block(block.rows(), names, block.vectors()));
                        return true;
                    });
            return all && inSync ? Coverage.WHOLE : Coverage.PARTIAL;
        }

        /** A store that is not in sync stands for one that cannot be reached. */
        @Override
        public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
            if (other != null && inSync) {
                receipts(other, table).forEach(reader);
            }
            return other == null || inSync;
        }

        @Override
        public boolean canRefill(String dbms) {
            return false;
        }
    }

    private static List<RepairResult> repair(ColumnarStoreFixture store, RepairSource source, boolean discard) {
        store.verify();
        List<RepairResult> repairs = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            repairs.addAll(store.store().repair(store.database(), source, discard));
        }
        return repairs;
    }

    private static List<Receipt> receipts(ColumnarStoreFixture store, String table) {
        return store.store().receiptsAfter(store.database(), table, 1, 0, 100);
    }

    private List<List<String>> loadBoth() {
        SampleDatabase.load(subject);
        SampleDatabase.load(replica);
        return SampleDatabase.answers(subject);
    }

    @Test
    void damageAnywhereInAFileThatOpensIsRepaired() throws IOException, SQLException {
        List<List<String>> expected = loadBoth();
        List<Long> treePages = ColumnarDamageTest.treePages(subject);
        byte[] intact = subject.closedFile();
        int rounds = Integer.getInteger("damage.rounds", 40);
        int opened = 0;
        for (int round = 0; round < rounds; round++) {
            subject.overwrite(ColumnarDamageTest.damage(intact, treePages, new Random(7_919L * round)));
            try {
                subject.store().open(subject.database());
            } catch (TarnException failure) {
                ColumnarDamageTest.assertRefusal(failure, "round " + round);
                continue;
            }
            opened++;
            repair(subject, new OtherStoreRepairSource(replica, true), false);
            subject.restart();

            assertEquals(List.of(), subject.verify().damage(), "round " + round);
            assertTrue(expected.equals(SampleDatabase.answers(subject)), "round " + round);
            assertEquals(receipts(replica, "t"), receipts(subject, "t"), "round " + round);
        }
        assertTrue(opened > rounds / 2, "Only " + opened + " damaged files opened, so few repairs were tested.");
    }

    @Test
    void copiesDamagedInOtherColumnsOfTheSameRowsRepairEachOther() throws SQLException {
        List<List<String>> expected = loadBoth();
        subject.damagePart("t", 0, VALUE);
        replica.damagePart("t", 0, TEMPERATURE);
        replica.damagePart("t", 3, ROW_ID);
        repair(subject, new OtherStoreRepairSource(replica, true), false);
        repair(replica, new OtherStoreRepairSource(subject, true), false);
        assertEquals(expected, SampleDatabase.answers(subject));
        assertEquals(expected, SampleDatabase.answers(replica));
    }

    @Test
    void rowsThatOnlyOneCopyHoldsAreNeitherLostNorTaken() throws SQLException {
        loadBoth();
        SampleDatabase.write(subject, "t", SampleDatabase.ROWS, 7);
        SampleDatabase.write(replica, "small", 25, 9);
        List<List<String>> expected = SampleDatabase.answers(subject);
        subject.damagePart("t", 1, ROW_ID);
        subject.damagePart("small", 0, 0);
        subject.executeDirectly("DELETE FROM chunk WHERE place = (SELECT min(place) FROM chunk)");
        repair(subject, new OtherStoreRepairSource(replica, false), false);
        assertEquals(expected, SampleDatabase.answers(subject));
    }

    @Test
    void withNoOtherCopyOnlyACommandDiscardsRowsAndOnlyTheDamagedOnes() throws SQLException {
        SampleDatabase.load(subject);
        subject.damagePart("small", 1, 0);
        assertEquals(List.of(), repair(subject, new OtherStoreRepairSource(null, false), false));
        assertThrows(TarnException.class, () -> subject.scan(SampleDatabase.all("small")));
        List<RepairResult> repairs = repair(subject, new OtherStoreRepairSource(null, false), true);
        assertEquals(List.of(5L), repairs.stream().map(RepairResult::discarded).toList());
        assertEquals(
                new VerificationResult(Map.of("t", (long) SampleDatabase.ROWS, "small", 20L), List.of()),
                subject.verify());
    }

    @Test
    void aFileThatHasLostItsFirstPageKeepsAllItsRowsAndReceipts() throws IOException {
        SampleDatabase.load(subject);
        List<List<String>> expected = SampleDatabase.answers(subject);
        List<Receipt> receipts = subject.store().receiptsAfter(subject.database(), "t", 1, 0, 100);
        byte[] file = subject.closedFile();
        Arrays.fill(file, 0, 4_096, (byte) 0);
        subject.overwrite(file);
        assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        subject.store().repair(subject.database(), new OtherStoreRepairSource(null, false), false);
        assertEquals(expected, SampleDatabase.answers(subject));
        assertEquals(receipts, subject.store().receiptsAfter(subject.database(), "t", 1, 0, 100));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void lostReceiptsComeFromACopyThatIsReachedOnlyAfterARestart() throws SQLException {
        loadBoth();
        List<Receipt> expected = receipts(subject, "t");
        SampleDatabase.write(replica, "t", SampleDatabase.ROWS, 7);
        subject.executeDirectly("UPDATE tarn$receipt SET hash = 'x' WHERE last_row_id IN (2000, 6000)");
        repair(subject, new OtherStoreRepairSource(replica, false), true);
        subject.restart();
        assertEquals(
                2, receipts(subject, "t").stream().filter(Receipt::isStandIn).count());
        assertTrue(subject.store().awaitsReceipts(subject.database(), "t"));

        repair(subject, new OtherStoreRepairSource(replica, true), false);
        subject.restart();
        assertEquals(expected, receipts(subject, "t"));
        assertFalse(subject.store().awaitsReceipts(subject.database(), "t"));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void aDamagedPackCostsOnlyItsOwnReceipts() throws SQLException {
        for (int row = 0; row < 70; row++) {
            SampleDatabase.write(subject, "t", row, 1);
            SampleDatabase.write(subject, "small", row, 1);
        }
        List<Receipt> intact = subject.store().receiptsAfter(subject.database(), "small", 1, 0, 100);
        subject.store().packReceipts(subject.database(), "t", 1);
        subject.store().packReceipts(subject.database(), "small", 1);
        subject.executeDirectly("UPDATE tarn$receipt_pack SET receipts = x'00' WHERE table_name = 't'");
        String messages =
                repair(subject, new OtherStoreRepairSource(null, false), false).toString();
        assertTrue(messages.contains("No copy has 69 others"), messages);
        assertEquals(intact, subject.store().receiptsAfter(subject.database(), "small", 1, 0, 100));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void receiptsThatNoCopyHasAreCountedAndGivenUp() throws SQLException {
        SampleDatabase.write(subject, "small", 0, 20);
        subject.executeDirectly("UPDATE tarn$receipt SET hash = 'x'");
        String messages =
                repair(subject, new OtherStoreRepairSource(null, false), false).toString();
        assertTrue(messages.contains("No copy has 1 others"), messages);
        assertEquals(Map.of(1, 20L), subject.store().lastRowIds(subject.database(), "small"));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void aSwapThatACrashCutShortIsFinishedAtTheNextStart() throws IOException {
        SampleDatabase.write(subject, "small", 0, 20);
        Files.write(subject.file().resolveSibling("plant.dbms.rebuilt"), subject.closedFile());
        Files.delete(subject.file());
        assertEquals(
                20, SampleDatabase.answer(subject, SampleDatabase.all("small")).size());
    }
}
