package tarn.api.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON messages between nodes and masters. Masters put changes in order without reading them. */
public final class LedgerSyncProtocol {
    public static final int VERSION = 1;

    /** On a master: takes an {@link SyncRequest} and answers with {@link SyncResponse}. */
    public static final String SYNC_PATH = "/ledger/sync";

    /** On every node: a master calls it when the log has grown. */
    public static final String CHANGED_PATH = "/ledger/changed";

    private LedgerSyncProtocol() {}

    /**
     * A change to the policies. Its random id makes it safe to send twice.
     *
     * @param unversioned set by the masters on an entry from a node of version 0.2, which may be stale
     */
    public record LogEntry(String id, String change, boolean unversioned) {
        public LogEntry(String id, String change) {
            this(id, change, false);
        }
    }

    /**
     * A node's position in the log, and its pending changes.
     *
     * @param position how many entries it has applied
     * @param lastId the id of the last of them
     * @param mark the last {@link SyncResponse#mark()}; empty if it has none, and null from a node of version 0.2
     * @param address where to notify it of changes; empty for no notifications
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
     * @param position the request's, or 0 if the node must reread the log because it was replaced or compacted
     * @param mark a hash of the log up to the last of the entries; null from a master of version 0.2
     * @param more whether further entries are waiting
     */
    public record SyncResponse(
            int position, List<LogEntry> entries, @Nullable String mark, boolean more) {}
}
