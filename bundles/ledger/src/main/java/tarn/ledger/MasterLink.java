package tarn.ledger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.kit.Json;

/** Exchanges changes with whichever master answers. For one thread. */
final class MasterLink {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final Copy copy;
    private final Peers peers;
    private int preferred;

    MasterLink(Copy copy, Peers peers) {
        this.copy = copy;
        this.peers = peers;
    }

    /** Offers what is pending and takes what is new, or throws the last master's failure. */
    void exchange(List<Address> masters, String ownAddress) {
        for (int left = masters.size(); left > 0; left--) {
            try {
                Address master = masters.get(preferred % masters.size());
                if (exchangeWith(masters, master, ownAddress) && copy.pendingCount() > 0) {
                    exchangeWith(masters, master, ownAddress);
                }
                return;
            } catch (TarnException failure) {
                preferred = (preferred + 1) % masters.size();
                if (left == 1) {
                    throw failure;
                }
            }
        }
    }

    /**
     * All pages are applied at once, so that queries never see half of a log.
     *
     * @return whether the log was read anew, in which case what is pending has not been taken
     */
    private boolean exchangeWith(List<Address> masters, Address master, String ownAddress) {
        News news = ask(master, copy.offer(ownAddress));
        int from = news.position();
        List<Entry> entries = new ArrayList<>(news.entries());
        while (news.more()) {
            LogPosition read = new LogPosition(from, "", "").after(entries, markOf(news));
            news = ask(master, read.offer(ownAddress, List.of()));
            if (news.position() != read.entries()) {
                throw new TarnException(
                        ErrorCode.BUSY, "The log of the master " + master + " changed while it was read.");
            }
            entries.addAll(news.entries());
        }
        synchronized (copy) {
            return copy.masters().equals(masters) && copy.confirm(from, entries, markOf(news));
        }
    }

    private static String markOf(News news) {
        return Objects.requireNonNullElse(news.mark(), "");
    }

    private News ask(Address master, Offer offer) {
        return peers.call(
                PeerCall.of(master, LedgerSync.SYNC_PATH, Json.bytes(offer), TIMEOUT),
                (headers, body) -> Json.read(body, News.class));
    }
}
