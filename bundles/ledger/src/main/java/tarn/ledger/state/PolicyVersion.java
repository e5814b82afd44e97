package tarn.ledger.state;

import java.util.Comparator;

/**
 * A policy's logical version. Each change gives a later version than any that its author knew, and the later of two
 * versions wins. No clock is involved.
 *
 * @param generation counts inserts and drops, and is odd while the policy exists. A drop thus wins over updates that
 *     its author never saw.
 * @param edits counts the changes within a generation
 * @param logId the masters' log that the change was made on; empty if it is unknown
 */
record PolicyVersion(long generation, long edits, String logId) {
    /** The version of a policy that has never existed. */
    static final PolicyVersion NONE = new PolicyVersion(0, 0, "");

    /** The version of a policy whose history is unknown. It loses to every confirmed change. */
    static final PolicyVersion UNCONFIRMED = new PolicyVersion(1, 0, "");

    private static final Comparator<PolicyVersion> ORDER =
            Comparator.comparingLong(PolicyVersion::generation).thenComparingLong(PolicyVersion::edits);

    static PolicyVersion parse(String text) {
        String[] parts = text.split("\\.", 3);
        return new PolicyVersion(Long.parseLong(parts[0]), Long.parseLong(parts[1]), parts[2]);
    }

    boolean exists() {
        return generation % 2 == 1;
    }

    boolean isAfter(PolicyVersion other) {
        return ORDER.compare(this, other) > 0;
    }

    /**
     * Returns the version after a change.
     *
     * @param existing whether the policy exists after it
     */
    PolicyVersion next(boolean existing, String onLog) {
        return existing == exists()
                ? new PolicyVersion(generation, edits + 1, onLog)
                : new PolicyVersion(generation + 1, 1, onLog);
    }

    PolicyVersion onLog(String otherLog) {
        return new PolicyVersion(generation, edits, otherLog);
    }

    @Override
    public String toString() {
        return generation + "." + edits + "." + logId;
    }
}
