package tarn.columns.compute;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Builds partial states of SUM and AVG, a row at a time. */
public final class SumStates {
    private static final int DIGITS_IN_A_LONG = 18;
    private static final BigInteger PIECE = BigInteger.TEN.pow(DIGITS_IN_A_LONG);

    private final VectorBuilder counts = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder units = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder scales = new VectorBuilder(ColumnType.INT);
    private final VectorBuilder rests = new VectorBuilder(ColumnType.FLOAT);

    public int size() {
        return counts.size();
    }

    public void add(long count, long wholeUnits, int scale, double rest) {
        counts.addLong(count);
        units.addLong(wholeUnits);
        scales.addLong(scale);
        rests.addDouble(Arithmetic.finite(rest));
    }

    /** Adds an exact amount that counts no row, in as many rows as it takes; none if it is zero. */
    public void addExact(BigDecimal amount) {
        BigInteger remaining = amount.unscaledValue();
        for (int scale = amount.scale(); remaining.signum() != 0; scale -= DIGITS_IN_A_LONG) {
            BigInteger[] split = remaining.divideAndRemainder(PIECE);
            add(0, split[1].longValue(), scale, 0);
            remaining = split[0];
        }
    }

    public List<Vector> build() {
        return List.of(counts.build(), units.build(), scales.build(), rests.build());
    }
}
