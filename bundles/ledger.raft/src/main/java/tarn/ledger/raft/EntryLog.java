package tarn.ledger.raft;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.kit.Json;

/** The Raft state machine: the committed entries in order, each once. Ratis replays it from its log at start. */
final class EntryLog extends BaseStateMachine {
    private static final int PAGE = 2_000;

    private final List<Entry> entries = new ArrayList<>();
    private final Set<String> ids = new HashSet<>();
    private final Runnable onGrowth;

    EntryLog(Runnable onGrowth) {
        this.onGrowth = onGrowth;
    }

    /** The form in which entries are stored, which carries the protocol's version. */
    static Message message(List<Entry> offered) {
        return Message.valueOf(ByteString.copyFrom(Json.bytes(new Offer(LedgerSync.VERSION, 0, "", "", offered))));
    }

    static Offer read(InputStream json) throws IOException {
        Offer offer = Json.read(json, Offer.class);
        if (offer.version() > LedgerSync.VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Ledger entries of version " + offer.version() + " are newer than this master, which reads up to "
                            + LedgerSync.VERSION + ". Update the masters first.");
        }
        return offer;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        try {
            add(read(transaction.getStateMachineLogEntry().getLogData().newInput())
                    .entries());
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        updateLastAppliedTermIndex(
                transaction.getLogEntry().getTerm(), transaction.getLogEntry().getIndex());
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    synchronized void add(List<Entry> committed) {
        for (Entry entry : committed) {
            if (ids.add(entry.id())) {
                entries.add(entry);
                onGrowth.run();
            }
        }
    }

    /** Whether what a node has applied is the beginning of this log. */
    synchronized boolean continues(Offer offer) {
        int position = offer.position();
        return position == 0
                || (position > 0
                        && position <= entries.size()
                        && entries.get(position - 1).id().equals(offer.lastId()));
    }

    synchronized News newsFor(Offer offer) {
        int from = continues(offer) ? offer.position() : 0;
        int to = Math.min(entries.size(), from + PAGE);
        return new News(from, List.copyOf(entries.subList(from, to)), to < entries.size());
    }
}
