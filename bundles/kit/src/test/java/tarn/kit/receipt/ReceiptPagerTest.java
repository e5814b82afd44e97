package tarn.kit.receipt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;

class ReceiptPagerTest {
    private static final long RECEIPTS = ReceiptPager.FIRST_PAGE_SIZE + ReceiptPager.PAGE_SIZE + 5;

    private final Cancellation cancellation = new Cancellation();
    private int pagesRead;

    private static Receipt receipt(long id) {
        return new Receipt(new BatchId(1, id), "t", "0", "0", "0", 0, 1, id, Map.of());
    }

    private List<Receipt.Change> changes(long afterSequence, int limit) {
        pagesRead++;
        return LongStream.rangeClosed(afterSequence + 1, RECEIPTS)
                .limit(limit)
                .mapToObj(id -> new Receipt.Change(id, receipt(id)))
                .toList();
    }

    private List<Receipt> before(long batchId, int limit) {
        pagesRead++;
        return LongStream.iterate(Math.min(batchId - 1, RECEIPTS), id -> id > 0, id -> id - 1)
                .limit(limit)
                .mapToObj(ReceiptPagerTest::receipt)
                .toList();
    }

    @Test
    void eachChangeComesOnceInOrderAndAShortPageIsTheLast() {
        assertEquals(
                LongStream.rangeClosed(1, RECEIPTS).boxed().toList(),
                ReceiptPager.inCommitOrder(this::changes, cancellation)
                        .map(Receipt.Change::sequence)
                        .toList());
        assertEquals(3, pagesRead);
    }

    @Test
    void eachReceiptComesOnceFromTheNewest() {
        assertEquals(
                LongStream.range(0, RECEIPTS)
                        .mapToObj(older -> receipt(RECEIPTS - older))
                        .toList(),
                ReceiptPager.newestFirst(this::before, cancellation).toList());
    }

    @Test
    void noPageIsReadPastTheLastReceiptThatIsWanted() {
        Stream<Receipt> newest = ReceiptPager.newestFirst(this::before, cancellation);
        assertEquals(List.of(receipt(RECEIPTS)), newest.limit(1).toList());
        assertEquals(1, pagesRead);
    }

    @Test
    void aWalkThatIsLedBackToAnEarlierKeyEnds() {
        ReceiptPager.inCommitOrder((sequence, limit) -> changes(0, limit), cancellation)
                .limit(10 * RECEIPTS)
                .forEach(change -> {});
        assertEquals(3, pagesRead);
    }

    @Test
    void cancellingStopsTheWalkBeforeTheNextPage() {
        Stream<Receipt> newest = ReceiptPager.newestFirst(this::before, cancellation);
        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "Cancelled."));
        assertThrows(TarnException.class, newest::toList);
        assertEquals(1, pagesRead);
    }
}
