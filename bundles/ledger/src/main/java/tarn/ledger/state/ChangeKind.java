package tarn.ledger.state;

/** What a {@link PolicyChange} does. The names are stored in the masters' log, and sent between nodes. */
public enum ChangeKind {
    INSERT,
    UPDATE,
    /** Needs only the policy's id. */
    DROP,
    /** Inserts a table policy, or adds its columns to the table's. */
    GROW,
    /** Inserts a node's policy, or sets these fields of it, and drops the policy of a node that it replaces. */
    JOIN,
    /** Takes a table off a cluster, and drops the table's policy with its last cluster. */
    WITHDRAW
}
