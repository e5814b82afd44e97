package tarn.query.functions.aggregate;

/**
 * The count, means and co-moments of pairs of numbers. It keeps running means, since sums of squares lose the spread of
 * large, close values.
 */
record Moments(double count, double meanY, double meanX, double squaresY, double squaresX, double products) {
    static final int WIDTH = 6;

    static Moments at(double[] state, int offset) {
        return new Moments(
                state[offset],
                state[offset + 1],
                state[offset + 2],
                state[offset + 3],
                state[offset + 4],
                state[offset + 5]);
    }

    /** Adds these to the moments that lie in an array. */
    void addTo(double[] state, int offset) {
        state[offset + 3] += squaresY;
        state[offset + 4] += squaresX;
        state[offset + 5] += products;
        addPoints(count, meanY, meanX, state, offset);
    }

    /** Adds a number of equal pairs to the moments that lie in an array. */
    static void addPoints(double count, double y, double x, double[] state, int offset) {
        double share = count / (state[offset] + count);
        double weight = state[offset] * share;
        double distanceY = y - state[offset + 1];
        double distanceX = x - state[offset + 2];
        state[offset] += count;
        state[offset + 1] += distanceY * share;
        state[offset + 2] += distanceX * share;
        state[offset + 3] += weight * distanceY * distanceY;
        state[offset + 4] += weight * distanceX * distanceX;
        state[offset + 5] += weight * distanceY * distanceX;
    }

    /** NaN if x never changes. */
    double slope() {
        return squaresX == 0 ? Double.NaN : products / squaresX;
    }
}
