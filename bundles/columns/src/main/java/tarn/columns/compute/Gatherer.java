package tarn.columns.compute;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/** Copies chosen rows of a vector into arrays that it reuses, so each result is good only until the next. */
final class Gatherer {
    private long[] longs = {};
    private double[] doubles = {};
    private int[] codes = {};
    private boolean[] flags = {};

    Vector take(Vector vector, int[] positions, int count) {
        boolean[] source = vector.nulls();
        boolean[] nulls = source == null ? null : nulls(source, positions, count);
        if (vector instanceof Vector.Longs from) {
            return new Vector.Longs(vector.type(), longs(from.values(), positions, count), nulls);
        }
        if (vector instanceof Vector.Doubles from) {
            return new Vector.Doubles(doubles(from.values(), positions, count), nulls, from.scale());
        }
        Vector.Texts from = (Vector.Texts) vector;
        return new Vector.Texts(vector.type(), codes(from.codes(), positions, count), from.dictionary(), nulls);
    }

    private long[] longs(long[] source, int[] positions, int count) {
        longs = longs.length < count ? new long[count] : longs;
        long[] target = longs;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    private double[] doubles(double[] source, int[] positions, int count) {
        doubles = doubles.length < count ? new double[count] : doubles;
        double[] target = doubles;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    private int[] codes(int[] source, int[] positions, int count) {
        codes = codes.length < count ? new int[count] : codes;
        int[] target = codes;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return target;
    }

    private boolean @Nullable [] nulls(boolean[] source, int[] positions, int count) {
        flags = flags.length < count ? new boolean[count] : flags;
        boolean[] target = flags;
        for (int i = 0; i < count; i++) {
            target[i] = source[positions[i]];
        }
        return Vectors.anyTrue(target, 0, count) ? target : null;
    }
}
