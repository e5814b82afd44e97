package tarn.ledger.raft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;

/** What nodes are told, wherever they are in the log. */
class EntryLogTest {
    private static final Offer START = new Offer(1, 0, "", "", "", List.of());

    private final EntryLog log = new EntryLog();

    private void add(int from, int to) {
        IntStream.range(from, to).forEach(i -> log.add(new Entry("e" + i, "key=" + i), false));
    }

    private static Offer after(News news) {
        return new Offer(1, news.position() + news.entries().size(), "", news.mark(), "", List.of());
    }

    @Test
    void compactionLetsNodesThatKeepUpGoOnAndSendsOthersTheWholeState() {
        add(0, 10);
        Offer behind = after(log.newsFor(START));
        add(10, 1_000);
        Offer current = after(log.newsFor(START));
        add(1_000, 1_001);
        log.compact(TestMasters.LAST_OF_EACH_KEY);

        Offer lastVersion = new Offer(1, 1_000, "e999", null, "", List.of());
        for (Offer offer : List.of(current, lastVersion)) {
            assertEquals(
                    new News(1_000, List.of(new Entry("e1000", "key=1000")), log.mark(), false), log.newsFor(offer));
        }
        News whole = log.newsFor(behind);
        assertEquals(0, whole.position());
        assertEquals(
                IntStream.rangeClosed(488, 1_000).mapToObj(i -> "key=" + i).toList(),
                whole.entries().stream().map(Entry::change).toList());
    }

    @Test
    void aForkIsNoticedAlthoughItEndsWithTheSameEntry() {
        EntryLog fork = new EntryLog();
        fork.add(new Entry("other", "key=0"), false);
        fork.add(new Entry("e1", "key=1"), false);
        add(0, 2);
        assertTrue(log.continues(after(log.newsFor(START))));
        assertFalse(log.continues(after(fork.newsFor(START))));
    }

    @Test
    void messagesOfTheFirstVersionAreReadAndNeverRepeat() {
        add(0, 1_000);
        LogFormat.Batch batch = LogFormat.batch(ByteString.copyFromUtf8("""
                {"version":1,"position":0,"lastId":"","address":"","entries":[{"id":"e0","change":"key=0"}]}"""));
        assertEquals(List.of(new Entry("e0", "key=0")), batch.entries());
        assertFalse(log.add(batch.entries().get(0), batch.firstVersion()));
    }
}
