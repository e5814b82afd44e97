package tarn.columns.vector;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/** Copies chosen rows of a vector into arrays that it reuses, so each result is good only until the next. */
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
        long[] target = longs;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    private double[] gatherDoubles(double[] source, int[] positions, int count) {
        doubles = doubles.length < count ? new double[count] : doubles;
        double[] target = doubles;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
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
}
