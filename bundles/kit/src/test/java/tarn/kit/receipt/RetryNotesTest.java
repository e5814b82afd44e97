package tarn.kit.receipt;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;

class RetryNotesTest {
    private static final long A_YEAR_LATER = TimeUnit.DAYS.toMicros(365);

    @Test
    void onlyTheSameBatchOfTheSameSpoolOrTheSameKeyIsARetry() {
        Receipt earlier = receipt(new RetryIdentity("aa", "p", 7, 5));
        assertTrue(RetryNotes.isRetry(request(new RetryIdentity("", "p", 7, 7)), earlier));
        assertTrue(RetryNotes.isRetry(request(new RetryIdentity("aa", "", 0, 0)), earlier));
        assertFalse(RetryNotes.isRetry(request(new RetryIdentity("bb", "p", 8, 7)), earlier));
        assertFalse(RetryNotes.isRetry(request(new RetryIdentity("", "q", 7, 7)), earlier));
        assertFalse(RetryNotes.isRetry(request(RetryIdentity.NONE), receipt(RetryIdentity.NONE)));
    }

    @Test
    void aPublishersReceiptStaysUntilThatPublisherHasMovedOn() {
        Receipt earlier = receipt(new RetryIdentity("", "p", 7, 5));
        Map<String, Long> oldestWaiting = new HashMap<>();
        RetryNotes.advance(oldestWaiting, receipt(new RetryIdentity("", "p", 9, 7)));
        RetryNotes.advance(oldestWaiting, receipt(new RetryIdentity("", "q", 20, 20)));
        assertTrue(RetryNotes.mayBeRetried(earlier, oldestWaiting, A_YEAR_LATER));
        RetryNotes.advance(oldestWaiting, receipt(new RetryIdentity("", "p", 10, 8)));
        assertFalse(RetryNotes.mayBeRetried(earlier, oldestWaiting, A_YEAR_LATER));
    }

    @Test
    void aKeyIsKnownForAWeek() {
        Receipt keyed = receipt(new RetryIdentity("aa", "", 0, 0));
        assertTrue(RetryNotes.mayBeRetried(keyed, Map.of(), TimeUnit.DAYS.toMicros(6)));
        assertFalse(RetryNotes.mayBeRetried(keyed, Map.of(), TimeUnit.DAYS.toMicros(8)));
        assertFalse(RetryNotes.mayBeRetried(receipt(RetryIdentity.NONE), Map.of(), 0));
    }

    private static IngestRequest request(RetryIdentity retry) {
        return new IngestRequest("plant", "t", false, "0", "0", ZoneId.of("UTC"), null).withRetry(retry);
    }

    private static Receipt receipt(RetryIdentity retry) {
        Map<String, String> notes = new HashMap<>();
        RetryNotes.add(notes, retry, "");
        return new Receipt(new BatchId(1, 1), "t", "0", "hash", "0", 0, 1, 1, notes);
    }
}
