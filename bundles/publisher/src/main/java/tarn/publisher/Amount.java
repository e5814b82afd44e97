package tarn.publisher;

/** So many batches, and what they hold. */
record Amount(long batches, long rows, long bytes) {
    static final Amount NONE = new Amount(0, 0, 0);

    Amount plus(Amount other) {
        return new Amount(batches + other.batches, rows + other.rows, bytes + other.bytes);
    }

    Amount negated() {
        return new Amount(-batches, -rows, -bytes);
    }
}
