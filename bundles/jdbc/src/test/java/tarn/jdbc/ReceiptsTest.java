package tarn.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.sqlite.ProgressHandler;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.kit.testing.FakeSwitchboard;

class ReceiptsTest {
    private final DatabaseFile file = DatabaseFile.open(
            new Database("plant", Map.of()),
            new FileFormat("test", 1, 1, "CREATE TABLE unused (n)"),
            new FakeSwitchboard());
    private final Receipts receipts = new Receipts(file);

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
        file.read(session -> {
            ProgressHandler.setHandler(session.connection(), 1, new ProgressHandler() {
                @Override
                protected int progress() {
                    steps.incrementAndGet();
                    return 0;
                }
            });
            session.forgetStatements();
            return session;
        });
        call.run();
        return steps.get();
    }

    private void store(long first, long last) {
        file.commit(session -> Receipts.store(
                session,
                LongStream.rangeClosed(first, last)
                        .mapToObj(ReceiptsTest::receipt)
                        .toList()));
    }

    private static Receipt receipt(long id) {
        return new Receipt(new BatchId((int) (id % 2), id), "t", "0", "hash" + id, "0", id, 1, id, Map.of());
    }
}
