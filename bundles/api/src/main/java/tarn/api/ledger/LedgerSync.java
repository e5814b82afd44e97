package tarn.api.ledger;

import java.util.List;

/** What nodes and masters say to each other, as JSON. Masters put changes in order without reading them. */
public final class LedgerSync {
    public static final int VERSION = 1;

    /** On a master: takes an {@link Offer} and answers with {@link News}. */
    public static final String SYNC_PATH = "/ledger/sync";

    /** On every node: the log has grown. */
    public static final String CHANGED_PATH = "/ledger/changed";

    private LedgerSync() {}

    /** A change to the policies. Its random id makes offering it twice harmless. */
    public record Entry(String id, String change) {}

    /**
     * A node's place in the log, and its pending changes.
     *
     * @param position how many entries it has applied
     * @param lastId the id of the last of them, by which a master knows whether they came from its log
     * @param address where to tell it of changes; empty for nowhere
     */
    public record Offer(int version, int position, String lastId, String address, List<Entry> entries) {}

    /**
     * Entries that follow a position.
     *
     * @param position the offer's, or 0 if the node has been following some other log
     * @param more whether further entries are waiting
     */
    public record News(int position, List<Entry> entries, boolean more) {}
}
