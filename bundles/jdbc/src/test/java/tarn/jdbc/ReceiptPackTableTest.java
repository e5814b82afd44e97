package tarn.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.kit.io.ContentHash;
import tarn.kit.testing.FakeSwitchboard;

class ReceiptPackTableTest {
    private static final SqliteFileFormat FORMAT = new SqliteFileFormat("test", 1, 2, "CREATE TABLE unused (n)");

    private SqliteDatabase database = open(Map.of());
    private ReceiptTable receipts = new ReceiptTable(database);

    @Test
    void aOneRowRequestCostsLessThan35BytesAndGivesThemBack() {
        long empty = usedBytes();
        storeAndPack(1, 20_000);
        long each = (usedBytes() - empty) / 20_000;
        assertTrue(each < 35, each + " bytes");

        receipts.removeUnchanged(receipts.after("t", 1, 0, 19_900));
        receipts.verify(new Cancellation());
        assertTrue(usedBytes() - empty < 20_000, usedBytes() - empty + " bytes");
        assertEquals(
                List.of(receipt(19_950)), receipts.withHash("t", receipt(19_950).hash()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE tarn$receipt_pack SET row_count = 7",
                "UPDATE tarn$receipt_pack SET receipts = CAST(receipts || x'00' AS BLOB)",
                "UPDATE tarn$receipt_hash SET entries = CAST(entries || x'00' AS BLOB)",
                "DELETE FROM tarn$receipt_pack"
            })
    void aChangedPackOrIndexIsAnErrorAndNoAnswer(String change) {
        storeAndPack(1, 300);
        database.commit(session -> session.execute(change));
        assertDamaged(() -> receipts.withHash("t", receipt(5).hash()));
        assertDamaged(() -> receipts.verify(new Cancellation()));
    }

    @Test
    void aLostLeafOfTheIndexIsFoundByACheck() {
        storeAndPack(1, 300);
        database.commit(session -> session.execute("DELETE FROM tarn$receipt_hash WHERE first_key > 0"));
        assertDamaged(() -> receipts.verify(new Cancellation()));
    }

    @Test
    void totalsDecodeOnlyThePacksThatTheirRangeCuts() {
        storeAndPack(1, 1_000);
        database.commit(session -> session.execute("UPDATE tarn$receipt_pack SET receipts = x'00' WHERE id > 1"));
        assertEquals(
                Optional.of(new Receipt.Totals(
                        990,
                        990,
                        11,
                        1_000,
                        receipt(11).fileTimeMicros(),
                        receipt(1_000).fileTimeMicros())),
                receipts.totals("t", 1, 10, 0, Long.MAX_VALUE));
    }

    @Test
    void aFileWithoutPacksIsReadAndGainsThemWhenItIsOpened(@TempDir Path directory) {
        Map<String, String> file = Map.of("file", directory.resolve("plant.db").toString());
        database = open(file);
        database.commit(session -> {
            session.execute("DROP TABLE tarn$receipt_pack; DROP TABLE tarn$receipt_hash; PRAGMA user_version = 1");
        });
        receipts = new ReceiptTable(database);
        storeAndPack(1, 100);
        assertEquals(List.of(receipt(5)), receipts.withHash("t", receipt(5).hash()));
        database.close();

        database = open(file);
        receipts = new ReceiptTable(database);
        storeAndPack(101, 200);
        assertEquals(List.of(receipt(5)), receipts.withHash("t", receipt(5).hash()));
        assertEquals(1, receipts.unpackedChanges(0, 10).size());
        assertEquals(2L, database.<Long>read(session -> session.queryLong("PRAGMA user_version")));
        database.close();
    }

    private static SqliteDatabase open(Map<String, String> options) {
        return SqliteDatabase.open(new Database("plant", options), FORMAT, new FakeSwitchboard());
    }

    private static void assertDamaged(Runnable call) {
        assertEquals(
                ErrorCode.DAMAGED, assertThrows(TarnException.class, call::run).code());
    }

    private long usedBytes() {
        return database.read(session -> session.queryLong("PRAGMA page_size")
                * (session.queryLong("PRAGMA page_count") - session.queryLong("PRAGMA freelist_count")));
    }

    private void storeAndPack(long first, long last) {
        database.commit(session -> ReceiptTable.store(
                session,
                LongStream.rangeClosed(first, last)
                        .mapToObj(ReceiptPackTableTest::receipt)
                        .toList()));
        boolean more = true;
        while (more) {
            more = receipts.pack("t", 1);
        }
    }

    /** A request about once a second. */
    private static Receipt receipt(long id) {
        long micros = 1_800_000_000_000_000L + id * 1_000_000 + new Random(id).nextInt(50_000);
        Map<String, String> notes = Map.of(Receipt.ONCE, "", "archive", "json.gz");
        return new Receipt(new BatchId(1, id), "t", "0", ContentHash.of("body " + id), "0", micros, 1, id, notes);
    }
}
