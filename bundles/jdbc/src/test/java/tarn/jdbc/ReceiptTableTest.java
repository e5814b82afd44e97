package tarn.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.ProgressHandler;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.kit.testing.FakeSwitchboard;

class ReceiptTableTest {
    private final SqliteDatabase database = SqliteDatabase.open(
            new Database("plant", Map.of()),
            new SqliteFileFormat("test", 1, 1, "CREATE TABLE unused (n)"),
            new FakeSwitchboard());
    private final ReceiptTable receipts = new ReceiptTable(database);

    @Test
    void pagesGoBackByBatchWithinOneMember() {
        store(1, 20);

        assertEquals(List.of(receipt(9), receipt(7)), receipts.before(1, 11, 2));
        assertEquals(List.of(), receipts.before(1, 1, 2));
    }

    @Test
    void noLookUpTakesMoreStepsAmongTenTimesTheReceipts() {
        store(1, 200);
        List<Long> few = stepsOfEach(201);
        store(202, 2_000);

        assertEquals(few, stepsOfEach(2_001));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sequence = 9",
                "member = 3",
                "batch = 7",
                "source = '1'",
                "hash = 'hash2'",
                "file_time = 0",
                "row_count = 3",
                "last_row_id = 7",
                "notes = x'01'"
            })
    void aChangedReceiptIsAnErrorAndNoAnswer(String change) {
        store(1, 3);
        database.commit(session -> session.execute("UPDATE tarn$receipt SET " + change + " WHERE batch = 3"));

        assertDamaged(() -> receipts.lastRowIds("t"));
        assertDamaged(() -> receipts.changes(0, 10));
    }

    @Test
    void aChangedIdentityIsDamage() {
        store(1, 3);
        database.commit(session -> ReceiptTable.dropTable(session, "t"));
        assertFalse(receipts.incarnation().isEmpty());

        database.commit(session -> session.execute("UPDATE tarn$identity SET dropped_sequence = 2"));

        assertDamaged(receipts::incarnation);
    }

    @Test
    void receiptsWithoutChecksumsAreReadAndGainThem() {
        store(1, 2_500);
        database.commit(session -> session.execute("DROP TABLE tarn$checksum; UPDATE tarn$receipt SET notes = x'00'"));
        List<Receipt.Change> before = receipts.changes(0, 3_000);
        assertEquals(receipt(1), before.get(0).receipt());

        int commits = 0;
        while (receipts.addChecksums(session -> {})) {
            commits++;
        }

        assertEquals(3, commits);
        assertEquals(before, receipts.changes(0, 3_000));
        database.commit(session -> session.execute("UPDATE tarn$receipt SET row_count = 2"));
        before.forEach(
                change -> assertDamaged(() -> receipts.find(change.receipt().batch())));
    }

    private static void assertDamaged(Runnable call) {
        TarnException failure = assertThrows(TarnException.class, call::run);
        assertEquals(ErrorCode.DAMAGED, failure.code());
        assertTrue(failure.getMessage().contains("'plant'"), failure.getMessage());
    }

    private List<Long> stepsOfEach(long nextId) {
        List<Runnable> calls = List.of(
                () -> receipts.find(new BatchId(1, 51)),
                () -> receipts.withHash("t", "hash51"),
                () -> receipts.after("t", 1, 51, 5),
                () -> receipts.before(1, Long.MAX_VALUE, 5),
                () -> receipts.changes(51, 5),
                receipts::lastSequence,
                () -> receipts.lastBatchId(1),
                () -> receipts.lastRowIds("t"),
                () -> store(nextId, nextId));
        return calls.stream().map(this::steps).toList();
    }

    /** A database in memory has one connection, whose every instruction can be counted. */
    private long steps(Runnable call) {
        AtomicLong steps = new AtomicLong();
        database.read(session -> {
            ProgressHandler.setHandler(session.connection(), 1, new ProgressHandler() {
                @Override
                protected int progress() {
                    steps.incrementAndGet();
                    return 0;
                }
            });
            session.clearStatementCache();
            return session;
        });
        call.run();
        return steps.get();
    }

    private void store(long first, long last) {
        database.commit(session -> ReceiptTable.store(
                session,
                LongStream.rangeClosed(first, last)
                        .mapToObj(ReceiptTableTest::receipt)
                        .toList()));
    }

    private static Receipt receipt(long id) {
        return new Receipt(new BatchId((int) (id % 2), id), "t", "0", "hash" + id, "0", id, 1, id, Map.of());
    }
}
