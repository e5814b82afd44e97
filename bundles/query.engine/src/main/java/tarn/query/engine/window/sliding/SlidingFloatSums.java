package tarn.query.engine.window.sliding;

import static tarn.columns.expression.VectorArithmetic.roundingError;

/** Sums of frames at twice a double's precision. A large value leaves no trace once it is out of the frame. */
final class SlidingFloatSums extends TwoStackFrames {
    private final PartitionRings.Plane sumBits;
    private final PartitionRings.Plane errorBits;
    private long[] runningSumBits = {};
    private long[] runningErrorBits = {};

    /** Each frame's sum and its rounding error, after {@link #read}. */
    double[] sums = {};

    double[] errors = {};

    SlidingFloatSums(PartitionRings rings) {
        super(rings);
        sumBits = rings.newPlane();
        errorBits = rings.newPlane();
        skipReleasedRows();
    }

    void write(int[] slots, double[] values, int rows) {
        for (int row = 0; row < rows; row++) {
            sumBits.values()[slots[row]] = Double.doubleToRawLongBits(values[row]);
        }
    }

    void read(FrameSlots frames) {
        runningSumBits = rings.fit(runningSumBits);
        runningErrorBits = rings.fit(runningErrorBits);
        if (sums.length < frames.rows) {
            sums = new double[frames.rows];
            errors = new double[frames.rows];
        }
        slide(frames);
    }

    @Override
    void pivot(int partition, long ring, long start, long end) {
        double sum = 0;
        double error = 0;
        for (long index = end; index > start; index--) {
            int slot = PartitionRings.slot(ring, index);
            double value = Double.longBitsToDouble(sumBits.values()[slot]);
            error += roundingError(sum, value);
            sum += value;
            sumBits.values()[slot] = Double.doubleToRawLongBits(sum);
            errorBits.values()[slot] = Double.doubleToRawLongBits(error);
        }
        runningSumBits[partition] = 0;
        runningErrorBits[partition] = 0;
    }

    @Override
    void add(int partition, int slot) {
        double sum = Double.longBitsToDouble(runningSumBits[partition]);
        double value = Double.longBitsToDouble(sumBits.values()[slot]);
        double error = Double.longBitsToDouble(runningErrorBits[partition]) + roundingError(sum, value);
        runningSumBits[partition] = Double.doubleToRawLongBits(sum + value);
        runningErrorBits[partition] = Double.doubleToRawLongBits(error);
    }

    @Override
    void finish(int row, int partition, int slot) {
        double front = Double.longBitsToDouble(sumBits.values()[slot]);
        double back = Double.longBitsToDouble(runningSumBits[partition]);
        sums[row] = front + back;
        errors[row] = roundingError(front, back)
                + Double.longBitsToDouble(errorBits.values()[slot])
                + Double.longBitsToDouble(runningErrorBits[partition]);
    }
}
