package tarn.api.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What nodes and masters say to each other, as JSON. Masters put changes in order without reading them. */
public final class LedgerSyncProtocol {
    public static final int VERSION = 1;

    /** On a master: takes an {@link SyncRequest} and answers with {@link SyncResponse}. */
    public static final String SYNC_PATH = "/ledger/sync";

    /** On every node: the log has grown. */
    public static final String CHANGED_PATH = "/ledger/changed";

    private LedgerSyncProtocol() {}

    /**
     * A change to the policies. Its random id makes offering it twice harmless.
     *
     * @param unversioned set by the masters on what a node of version 0.2 offered, which may be a stale copy
     */
    public record LogEntry(String id, String change, boolean unversioned) {
        public LogEntry(String id, String change) {
            this(id, change, false);
        }
    }

    /**
     * A node's place in the log, and its pending changes.
     *
     * @param position how many entries it has applied
     * @param lastId the id of the last of them
     * @param mark the last {@link SyncResponse#mark()}; empty if it has none, and null from a node of version 0.2
     * @param address where to tell it of changes; empty for nowhere
     */
    public record SyncRequest(
            int version,
            int position,
            String lastId,
            @Nullable String mark,
            String address,
            List<LogEntry> entries) {}

    /**
     * Entries that follow a position.
     *
     * @param position the offer's, or 0 if the node must read the log anew: it is another log, or has been compacted
     * @param mark a hash of the log up to the last of the entries; null from a master of version 0.2
     * @param more whether further entries are waiting
     */
    public record SyncResponse(
            int position, List<LogEntry> entries, @Nullable String mark, boolean more) {}
}
