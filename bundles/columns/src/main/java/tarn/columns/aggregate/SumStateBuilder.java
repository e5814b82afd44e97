package tarn.columns.aggregate;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.expression.VectorArithmetic;
import tarn.columns.vector.VectorBuilder;

/** Builds partial states of SUM and AVG, a row at a time. */
final class SumStateBuilder {
    private static final int DIGITS_IN_A_LONG = 18;
    private static final BigInteger PIECE_DIVISOR = BigInteger.TEN.pow(DIGITS_IN_A_LONG);

    private final VectorBuilder counts = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder units = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder scales = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder floatSums = new VectorBuilder(ColumnType.FLOAT);

    int size() {
        return counts.size();
    }

    void add(long count, long exactUnits, int scale, double floatSum) {
        counts.addLong(count);
        units.addLong(exactUnits);
        scales.addLong(scale);
        floatSums.addDouble(VectorArithmetic.requireFinite(floatSum));
    }

    /** Adds an exact amount with a count of zero, split over as many rows as it needs. Zero adds no row. */
    void addExact(BigDecimal amount) {
        BigInteger remaining = amount.unscaledValue();
        for (int scale = amount.scale(); remaining.signum() != 0; scale -= DIGITS_IN_A_LONG) {
            BigInteger[] split = remaining.divideAndRemainder(PIECE_DIVISOR);
            add(0, split[1].longValue(), scale, 0);
            remaining = split[0];
        }
    }

    List<Vector> build() {
        return List.of(counts.build(), units.build(), scales.build(), floatSums.build());
    }
}
