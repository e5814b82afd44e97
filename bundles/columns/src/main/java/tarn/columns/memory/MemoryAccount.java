package tarn.columns.memory;

/** What one query, or one fragment of a peer's query, has of the budget. {@link MemoryArbiter} guards its fields. */
final class MemoryAccount {
    enum AccountKind {
        /** Waits its turn, and then has a guaranteed share. */
        QUERY,
        /**
         * Does not queue, since the queries ahead of it may be waiting for the node that sent it. It waits only while
         * the memory is really in use.
         */
        FRAGMENT,
        /** Work outside a query, such as a rollup. It never waits. */
        BACKGROUND
    }

    final AccountKind kind;
    long bytes;

    /** What it gets without waiting. It is 0 before admission, and for a query that only borrows idle memory. */
    long guaranteedBytes;

    boolean ended;

    /** Its threads that wait for admission. */
    int queuedThreads;

    /** Its threads that wait, after admission, for more than its share. */
    int waitingThreads;

    volatile boolean answering;

    MemoryAccount(AccountKind kind) {
        this.kind = kind;
    }

    long committedBytes() {
        return Math.max(bytes, guaranteedBytes);
    }
}
