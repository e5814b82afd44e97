package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.TarnException;
import tarn.api.query.Interval;

class IntervalParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 hour 30 minutes | 0 | 5400
            1.5 Hours | 0 | 5400
            1h30m | 0 | 5400
            01:30:00 | 0 | 5400
            -1:30 | 0 | -5400
            1 02:00:00.5 | 0 | 93600.5
            -2 days +1 hr | 0 | -169200
            @ 1 day, 5 mins ago | 0 | -86700
            100 ms | 0 | 0.1
            90 | 0 | 90
            1.5 years | 18 | 0
            1.5 mon | 1 | 1296000
            1-2 | 14 | 0
            PT5M | 0 | 300
            P1Y2M1WT1.5S | 14 | 604801.5
            """)
    void readsWhatPostgresReads(String text, long months, double seconds) {
        Interval expected = new Interval(months, Math.round(seconds * 1e6));
        assertEquals(expected, IntervalParser.parse(text));
        assertEquals(expected, IntervalParser.parse(expected.toString()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '' | not a length
            hour | not a length
            1 2 | not a length
            1,5 hours | not a length
            3 fortnights | not a length
            1:75 | not a length
            P | not a length
            P1DT | not a length
            P1H | not a length
            1M | minutes or months
            99999999999999999999 days | 10,000 years
            """)
    void saysWhyTextIsNoInterval(String text, String reason) {
        String message = assertThrows(TarnException.class, () -> IntervalParser.parse(text))
                .getMessage();
        assertTrue(message.contains(reason), message);
    }
}
