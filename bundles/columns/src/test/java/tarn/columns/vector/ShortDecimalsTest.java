package tarn.columns.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ShortDecimalsTest {
    @Test
    void aScaleIsReportedOnlyIfItHoldsEveryValue() {
        assertEquals(3, ShortDecimals.scaleOf(new double[] {1.5, -2, 0.125}, 3));
        assertEquals(ShortDecimals.NOT_SHORT, ShortDecimals.scaleOf(new double[] {1e14, 0.125}, 2));
        assertEquals(ShortDecimals.NOT_SHORT, ShortDecimals.scaleOf(0.1 + 0.2));
    }
}
