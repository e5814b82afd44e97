package tarn.api.store;

/**
 * A stretch of one member's rows of one table. Each member numbers the rows that it takes in, and every replica stores
 * them in that order, so one number says how much of them a node holds.
 *
 * @param write the rows, less any that were dropped, and the receipts whose {@code lastRowId} lies in the stretch
 * @param after the {@code row_id} that the stretch follows
 * @param upTo its last {@code row_id}; equal to {@code after} if it only names a place
 */
public record Segment(int member, long after, long upTo, Write write) {
    public String table() {
        return write.table();
    }

    public boolean isEmpty() {
        return upTo == after;
    }
}
