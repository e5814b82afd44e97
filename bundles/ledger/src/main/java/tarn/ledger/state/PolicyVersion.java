package tarn.ledger.state;

import java.util.Comparator;

/**
 * How far a policy's history has come. Each change gives a later version than any that its author knew, so of two copies
 * the later one wins. No clock is involved.
 *
 * @param generation counts inserts and drops: odd while the policy exists. So a drop outranks updates that it never saw.
 * @param edits counts the changes within a life
 * @param logId the masters' log that the change was made on; empty if it is not known
 */
record PolicyVersion(long generation, long edits, String logId) {
    /** Of a policy that was never heard of. */
    static final PolicyVersion NONE = new PolicyVersion(0, 0, "");

    /** Of a policy whose history is unknown, which gives way to every confirmed change. */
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

    /** The version after a change that leaves the policy in existence, or not. */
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
