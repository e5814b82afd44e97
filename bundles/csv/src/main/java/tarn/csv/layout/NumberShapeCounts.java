package tarn.csv.layout;

import org.jspecify.annotations.Nullable;
import tarn.csv.parse.NumberShape;

/** How the numbers of a column, or of a whole file, are spelled. */
final class NumberShapeCounts {
    private final long[] counts = new long[NumberShape.values().length];

    void add(NumberShape shape) {
        counts[shape.ordinal()]++;
    }

    void addAll(NumberShapeCounts other) {
        for (int shape = 0; shape < counts.length; shape++) {
            counts[shape] += other.counts[shape];
        }
    }

    long of(NumberShape shape) {
        return counts[shape.ordinal()];
    }

    /** The numbers that can only have a decimal point. */
    long points() {
        return of(NumberShape.POINT) + of(NumberShape.POINT_IN_GROUPS);
    }

    long commas() {
        return of(NumberShape.COMMA);
    }

    /** The mark of the fractions, if they all have the same. Without any, that which the millions leave. */
    @Nullable
    DecimalMark onlyMark() {
        boolean fractions = points() + commas() > 0;
        boolean point = (fractions ? points() : of(NumberShape.COMMAS)) > 0;
        boolean comma = (fractions ? commas() : of(NumberShape.POINTS)) > 0;
        return point == comma ? null : point ? DecimalMark.POINT : DecimalMark.COMMA;
    }

    /** Whether these are lists, versions or addresses, some of which only happen to look like numbers. */
    boolean areCodes() {
        long marked = points()
                + commas()
                + of(NumberShape.ONE_POINT)
                + of(NumberShape.ONE_COMMA)
                + of(NumberShape.POINTS)
                + of(NumberShape.COMMAS);
        return of(NumberShape.CODE) > 0 && of(NumberShape.CODE) * 2 > marked;
    }
}
