package tarn.query.planner.analyze.typing;

/** What SQL's type of a value says beyond the type that holds it. */
public enum ValueMeaning {
    PLAIN,
    /** The seconds of a length of time or of a time of day, which may be added to a timestamp. */
    DURATION,
    /** An integer from {@code extract}. In PostgreSQL it is a decimal, so dividing it keeps the fraction. */
    TIME_FIELD,
    /** SQL's date, held as its midnight in the query's zone. */
    DATE,
    /** The result of {@code date()}. It is shown as a date, but two of them are so many seconds apart. */
    DAY_START,
    /** A time on the clock of the zone that AT TIME ZONE has moved it to. */
    WALL_TIME;

    public boolean isDate() {
        return this == DATE || this == DAY_START;
    }
}
