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
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.RowSpan;
import tarn.api.store.Verification;

/** Two stores with the same rows, each the other's source. */
class RepairTest {
    private static final int ROW_ID = 1;
    private static final int VALUE = 8;
    private static final int TEMPERATURE = 9;

    @RegisterExtension
    final StoreUnderTest subject = new StoreUnderTest(false);

    @RegisterExtension
    final StoreUnderTest replica = new StoreUnderTest(false);

    /** With no store, there is no other copy. */
    private record Copy(@Nullable StoreUnderTest other, boolean inStep) implements RowSource {
        @Override
        public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
            List<String> names = columns.stream().map(Column::name).toList();
            boolean all = other != null
                    && other.store().scanReadable(other.database(), table, span.condition(), columns, block -> {
                        reader.accept(new Block(block.rows(), names, block.vectors()));
                        return true;
                    });
            return all && inStep ? Coverage.WHOLE : Coverage.PARTIAL;
        }

        /** A store that is not in step stands for one that cannot be reached. */
        @Override
        public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
            if (other != null && inStep) {
                receipts(other, table).forEach(reader);
            }
            return other == null || inStep;
        }

        @Override
        public boolean canRefill(String dbms) {
            return false;
        }
    }

    private static List<Repair> repair(StoreUnderTest store, RowSource source, boolean discard) {
        store.verify();
        List<Repair> repairs = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            repairs.addAll(store.store().repair(store.database(), source, discard));
        }
        return repairs;
    }

    private static List<Receipt> receipts(StoreUnderTest store, String table) {
        return store.store().receiptsAfter(store.database(), table, 1, 0, 100);
    }

    private List<List<String>> loadBoth() {
        SamplePlant.load(subject);
        SamplePlant.load(replica);
        return SamplePlant.answers(subject);
    }

    @Test
    void damageAnywhereInAFileThatOpensIsMended() throws IOException, SQLException {
        List<List<String>> expected = loadBoth();
        List<Long> treePages = DamageTest.treePages(subject);
        byte[] sound = subject.closedFile();
        for (int round = 0; round < Integer.getInteger("damage.rounds", 40); round++) {
            subject.overwrite(DamageTest.damage(sound, treePages, new Random(7_919L * round)));
            try {
                subject.store().open(subject.database());
            } catch (TarnException failure) {
                DamageTest.assertRefusal(failure, "round " + round);
                continue;
            }
            repair(subject, new Copy(replica, true), false);
            subject.replace();
            assertEquals(List.of(), subject.verify().damage(), "round " + round);
            assertTrue(expected.equals(SamplePlant.answers(subject)), "round " + round);
            assertEquals(receipts(replica, "t"), receipts(subject, "t"), "round " + round);
        }
    }

    @Test
    void copiesDamagedInOtherColumnsOfTheSameRowsMendEachOther() throws SQLException {
        List<List<String>> expected = loadBoth();
        subject.damagePart("t", 0, VALUE);
        replica.damagePart("t", 0, TEMPERATURE);
        replica.damagePart("t", 3, ROW_ID);
        repair(subject, new Copy(replica, true), false);
        repair(replica, new Copy(subject, true), false);
        assertEquals(expected, SamplePlant.answers(subject));
        assertEquals(expected, SamplePlant.answers(replica));
    }

    @Test
    void rowsThatOnlyOneCopyHoldsAreNeitherLostNorTaken() throws SQLException {
        loadBoth();
        SamplePlant.write(subject, "t", SamplePlant.ROWS, 7);
        SamplePlant.write(replica, "small", 25, 9);
        List<List<String>> expected = SamplePlant.answers(subject);
        subject.damagePart("t", 1, ROW_ID);
        subject.damagePart("small", 0, 0);
        subject.runOutside("DELETE FROM chunk WHERE place = (SELECT min(place) FROM chunk)");
        repair(subject, new Copy(replica, false), false);
        assertEquals(expected, SamplePlant.answers(subject));
    }

    @Test
    void withNoOtherCopyOnlyACommandDiscardsRowsAndOnlyTheDamagedOnes() throws SQLException {
        SamplePlant.load(subject);
        subject.damagePart("small", 1, 0);
        assertEquals(List.of(), repair(subject, new Copy(null, false), false));
        assertThrows(TarnException.class, () -> subject.scan(SamplePlant.all("small")));
        List<Repair> repairs = repair(subject, new Copy(null, false), true);
        assertEquals(List.of(5L), repairs.stream().map(Repair::discarded).toList());
        assertEquals(new Verification(Map.of("t", (long) SamplePlant.ROWS, "small", 20L), List.of()), subject.verify());
    }

    @Test
    void aFileThatHasLostItsFirstPageKeepsAllItsRowsAndReceipts() throws IOException {
        SamplePlant.load(subject);
        List<List<String>> expected = SamplePlant.answers(subject);
        List<Receipt> receipts = subject.store().receiptsAfter(subject.database(), "t", 1, 0, 100);
        byte[] file = subject.closedFile();
        Arrays.fill(file, 0, 4_096, (byte) 0);
        subject.overwrite(file);
        assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        subject.store().repair(subject.database(), new Copy(null, false), false);
        assertEquals(expected, SamplePlant.answers(subject));
        assertEquals(receipts, subject.store().receiptsAfter(subject.database(), "t", 1, 0, 100));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void lostReceiptsComeFromACopyThatIsReachedOnlyAfterARestart() throws SQLException {
        loadBoth();
        List<Receipt> expected = receipts(subject, "t");
        SamplePlant.write(replica, "t", SamplePlant.ROWS, 7);
        subject.runOutside("UPDATE tarn$receipt SET hash = 'x' WHERE last_row_id IN (2000, 6000)");
        repair(subject, new Copy(replica, false), true);
        subject.replace();
        assertEquals(
                2, receipts(subject, "t").stream().filter(Receipt::standsIn).count());
        assertTrue(subject.store().awaitsReceipts(subject.database(), "t"));

        repair(subject, new Copy(replica, true), false);
        subject.replace();
        assertEquals(expected, receipts(subject, "t"));
        assertFalse(subject.store().awaitsReceipts(subject.database(), "t"));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void receiptsThatNoCopyHasAreCountedAndGivenUp() throws SQLException {
        SamplePlant.write(subject, "small", 0, 20);
        subject.runOutside("UPDATE tarn$receipt SET hash = 'x'");
        String told = repair(subject, new Copy(null, false), false).toString();
        assertTrue(told.contains("No copy has 1 others"), told);
        assertEquals(Map.of(1, 20L), subject.store().lastRowIds(subject.database(), "small"));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void aSwapThatACrashCutShortIsFinishedAtTheNextStart() throws IOException {
        SamplePlant.write(subject, "small", 0, 20);
        Files.write(subject.file().resolveSibling("plant.dbms.rebuilt"), subject.closedFile());
        Files.delete(subject.file());
        assertEquals(20, SamplePlant.answer(subject, SamplePlant.all("small")).size());
    }
}
