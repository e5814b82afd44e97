package tarn.columns.vector;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/** Copies selected rows of a vector into reused arrays. Each result is valid only until the next call. */
public final class VectorGatherer {
    private long[] longs = {};
    private double[] doubles = {};
    private int[] codes = {};
    private boolean[] nullFlags = {};

    public Vector take(Vector vector, int[] positions, int count) {
        boolean[] source = vector.nulls();
        boolean[] nulls = source == null ? null : gatherNulls(source, positions, count);
        if (vector instanceof Vector.Longs from) {
            return new Vector.Longs(vector.type(), gatherLongs(from.values(), positions, count), nulls);
        }
        if (vector instanceof Vector.Doubles from) {
            return new Vector.Doubles(gatherDoubles(from.values(), positions, count), nulls, from.scale());
        }
        Vector.Texts from = (Vector.Texts) vector;
        return new Vector.Texts(vector.type(), gatherCodes(from.codes(), positions, count), from.dictionary(), nulls);
    }

    private long[] gatherLongs(long[] source, int[] positions, int count) {
        longs = longs.length < count ? new long[count] : longs;
        return gather(source, positions, count, longs);
    }

    private double[] gatherDoubles(double[] source, int[] positions, int count) {
        doubles = doubles.length < count ? new double[count] : doubles;
        return gather(source, positions, count, doubles);
    }

    private int[] gatherCodes(int[] source, int[] positions, int count) {
        codes = codes.length < count ? new int[count] : codes;
        int[] target = codes;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    private boolean @Nullable [] gatherNulls(boolean[] source, int[] positions, int count) {
        nullFlags = nullFlags.length < count ? new boolean[count] : nullFlags;
        boolean[] target = nullFlags;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return VectorOps.anyTrue(target, 0, count) ? target : null;
    }

    /** Copies the values at the first {@code count} positions to the start of {@code target}, and returns it. */
    public static long[] gather(long[] source, int[] positions, int count, long[] target) {
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    /** Copies the values at the first {@code count} positions to the start of {@code target}, and returns it. */
    public static double[] gather(double[] source, int[] positions, int count, double[] target) {
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }
}
