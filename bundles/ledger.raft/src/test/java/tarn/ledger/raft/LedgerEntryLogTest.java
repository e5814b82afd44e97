package tarn.ledger.raft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.LedgerSyncProtocol.SyncResponse;

/** What nodes are told, wherever they are in the log. */
class LedgerEntryLogTest {
    private static final SyncRequest START = new SyncRequest(1, 0, "", "", "", List.of());

    private final LedgerEntryLog log = new LedgerEntryLog();

    private void add(int from, int to) {
        IntStream.range(from, to).forEach(i -> log.add(new LogEntry("e" + i, "key=" + i), false));
    }

    private static SyncRequest after(SyncResponse syncResponse) {
        return new SyncRequest(
                1, syncResponse.position() + syncResponse.entries().size(), "", syncResponse.mark(), "", List.of());
    }

    @Test
    void afterCompactionCurrentNodesContinueAndOthersGetTheWholeState() {
        add(0, 10);
        SyncRequest behind = after(log.readPage(START));
        add(10, 1_000);
        SyncRequest current = after(log.readPage(START));
        add(1_000, 1_001);
        log.compact(TestMasters.LAST_OF_EACH_KEY);

        SyncRequest lastVersion = new SyncRequest(1, 1_000, "e999", null, "", List.of());
        for (SyncRequest syncRequest : List.of(current, lastVersion)) {
            assertEquals(
                    new SyncResponse(1_000, List.of(new LogEntry("e1000", "key=1000")), log.mark(), false),
                    log.readPage(syncRequest));
        }
        SyncResponse whole = log.readPage(behind);
        assertEquals(0, whole.position());
        assertEquals(
                IntStream.rangeClosed(488, 1_000).mapToObj(i -> "key=" + i).toList(),
                whole.entries().stream().map(LogEntry::change).toList());
    }

    @Test
    void aForkIsNoticedAlthoughItEndsWithTheSameEntry() {
        LedgerEntryLog fork = new LedgerEntryLog();
        fork.add(new LogEntry("other", "key=0"), false);
        fork.add(new LogEntry("e1", "key=1"), false);
        add(0, 2);
        assertTrue(log.continues(after(log.readPage(START))));
        assertFalse(log.continues(after(fork.readPage(START))));
    }

    @Test
    void messagesOfTheFirstVersionAreReadAndNeverRepeat() {
        add(0, 1_000);
        RaftLogFormat.EntryBatch batch = RaftLogFormat.decodeMessage(ByteString.copyFromUtf8("""
                {"version":1,"position":0,"lastId":"","address":"","entries":[{"id":"e0","change":"key=0"}]}"""));
        assertEquals(List.of(new LogEntry("e0", "key=0")), batch.entries());
        assertFalse(log.add(batch.entries().get(0), batch.firstVersion()));
    }
}
