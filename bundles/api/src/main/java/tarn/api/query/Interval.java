package tarn.api.query;

/** A length of time. Months follow the calendar; a day is 24 hours. */
public record Interval(long months, long micros) {
    public static final Interval ZERO = new Interval(0, 0);

    /** The form in which it is passed to a function. */
    @Override
    public String toString() {
        return months + " months " + micros + " microseconds";
    }
}
