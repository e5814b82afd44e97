package tarn.ledger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSyncProtocol;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.LedgerSyncProtocol.SyncResponse;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.kit.json.Json;
import tarn.ledger.state.LedgerPosition;
import tarn.ledger.state.LocalLedger;

/** Exchanges changes with whichever master answers. Not thread-safe. */
final class MasterClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final LocalLedger ledger;
    private final PeerClient peerClient;
    private int preferredMaster;

    MasterClient(LocalLedger ledger, PeerClient peerClient) {
        this.ledger = ledger;
        this.peerClient = peerClient;
    }

    /** Sends the pending changes and applies the new entries. If every master fails, it throws the last failure. */
    void exchange(List<Address> masters, String ownAddress) {
        for (int mastersLeft = masters.size(); mastersLeft > 0; mastersLeft--) {
            try {
                Address master = masters.get(preferredMaster % masters.size());
                if (exchangeWith(masters, master, ownAddress) && ledger.pendingCount() > 0) {
                    exchangeWith(masters, master, ownAddress);
                }
                return;
            } catch (TarnException failure) {
                preferredMaster = (preferredMaster + 1) % masters.size();
                if (mastersLeft == 1) {
                    throw failure;
                }
            }
        }
    }

    /**
     * Applies all pages at once, so that queries never see half of a log.
     *
     * @return whether the log was read from its beginning, in which case the master has not taken the pending changes
     */
    private boolean exchangeWith(List<Address> masters, Address master, String ownAddress) {
        SyncResponse reply = send(master, ledger.nextSyncRequest(ownAddress));
        int from = reply.position();
        List<LogEntry> entries = new ArrayList<>(reply.entries());
        while (reply.more()) {
            LedgerPosition read = new LedgerPosition(from, "", "").after(entries, markOf(reply));
            reply = send(master, read.toSyncRequest(ownAddress, List.of()));
            if (reply.position() != read.entries()) {
                throw new TarnException(
                        ErrorCode.BUSY, "The log of the master " + master + " changed while it was read.");
            }
            entries.addAll(reply.entries());
        }
        synchronized (ledger) {
            return ledger.masters().equals(masters) && ledger.applyConfirmed(from, entries, markOf(reply));
        }
    }

    private static String markOf(SyncResponse reply) {
        return Objects.requireNonNullElse(reply.mark(), "");
    }

    private SyncResponse send(Address master, SyncRequest request) {
        return peerClient.call(
                PeerCall.of(master, LedgerSyncProtocol.SYNC_PATH, Json.toBytes(request), TIMEOUT),
                (headers, body) -> Json.read(body, SyncResponse.class));
    }
}
