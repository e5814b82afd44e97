package tarn.columns.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

class VectorConversionsTest {
    @ParameterizedTest
    @CsvSource({
        "007, INT, 7",
        "-4.75, INT, -4",
        "9223372036854775807, INT, 9223372036854775807",
        "1e+19, INT,",
        "21.50, FLOAT, 21.5",
        "1d, FLOAT,",
        "NaN, FLOAT,",
        "1e+999, FLOAT,",
        "03E2, FLOAT,",
        "TRUE, BOOL, true",
        "x, NUMERIC_TEXT, x",
        "1970-01-01T00:00:01Z, TIMESTAMP, 1000000"
    })
    void textConvertsToItsValueOrToNull(String text, ColumnType type, @Nullable String expected) {
        Vector converted = VectorOps.convert(VectorOps.constant(ColumnType.TEXT, text, 1), 1, type);

        assertEquals(expected, Objects.toString(converted.get(0), null));
    }
}
