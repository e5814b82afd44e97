package tarn.query.engine.series.held;

/**
 * The columns of a span: consecutive rows of one series and bucket, summed up. All are integers, and a float is held as
 * its bits. Nodes exchange them, so a change needs a new version of the protocol.
 */
final class SpanColumns {
    /** The place of the first row in the order of readings: its time, and two columns of arrival. */
    static final int FIRST = 0;

    /** The place of the last row. */
    static final int LAST = 3;

    static final int PLACE_WIDTH = 3;

    // The rest are repeated for each signal, and count from signalStart.

    /** The time of the first reading, or {@link #NO_READING}. */
    static final int FIRST_TIME = 0;

    /** The first value. It is {@link #FAILED_POLL} only if all readings are. */
    static final int FIRST_VALUE = 1;

    static final int LAST_TIME = 2;
    static final int LAST_VALUE = 3;

    /** The microseconds for which the readings before the last one hold. */
    static final int HELD = 4;

    /** The {@linkplain HeldSignal#counter amount} up to the last reading. */
    static final int AMOUNT = 5;

    static final long NO_READING = Long.MIN_VALUE;
    static final long FAILED_POLL = Double.doubleToRawLongBits(Double.NaN);

    private static final int SIGNAL_WIDTH = 6;

    private SpanColumns() {}

    static int signalStart(int signal) {
        return LAST + PLACE_WIDTH + signal * SIGNAL_WIDTH;
    }

    static int width(int signals) {
        return signalStart(signals);
    }
}
