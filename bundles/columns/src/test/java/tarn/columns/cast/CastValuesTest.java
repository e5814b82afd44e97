package tarn.columns.cast;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CastValuesTest {
    @Test
    void floatsAreRoundedAsTheirExactValuesAre() {
        Random random = new Random(7);
        for (int i = 0; i < 20_000; i++) {
            int digits = random.nextInt(12);
            double nearTie = ((random.nextLong() >> random.nextInt(64)) + 0.5) / Math.pow(10, digits);
            for (double value : new double[] {nearTie, random.nextGaussian() * Math.pow(10, random.nextInt(18) - 6)}) {
                double exact = new BigDecimal(value)
                        .setScale(digits, RoundingMode.HALF_EVEN)
                        .doubleValue();
                assertEquals(exact, CastValues.round(value, digits));
            }
        }
    }
}
