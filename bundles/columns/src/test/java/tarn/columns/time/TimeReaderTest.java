package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class TimeReaderTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    private final TimeReader automatic = new TimeReader(TimeOptions.in(BERLIN), DateOrder.UNKNOWN);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            13.03.2026 10:00                            | 2026-03-13T09:00:00Z
            13. 3. 2026 10.00.30                        | 2026-03-13T09:00:30Z
            03/03/2026                                  | 2026-03-02T23:00:00Z
            3/25/2026 1:00 PM                           | 2026-03-25T12:00:00Z
            3/25/2026, 12:00:00\u202fAM                 | 2026-03-24T23:00:00Z
            25-03-2026 1 p.m.                           | 2026-03-25T12:00:00Z
            10:00:00 13.03.2026                         | 2026-03-13T09:00:00Z
            01-Mar-2026                                 | 2026-02-28T23:00:00Z
            01MAR2026:10:00:00                          | 2026-03-01T09:00:00Z
            01/Mar/2026:10:00:00 -0700                  | 2026-03-01T17:00:00Z
            1st of March 2026 at 10:00                  | 2026-03-01T09:00:00Z
            Tuesday, Sept. 1, 2026 10:00 AM EDT         | 2026-09-01T14:00:00Z
            Sun Mar  1 10:00:00 2026                    | 2026-03-01T09:00:00Z
            Sun Mar 01 10:00:00 CET 2026                | 2026-03-01T09:00:00Z
            Sun Mar 01 10:00:00 +0530 2026              | 2026-03-01T04:30:00Z
            Sun 01 Mar 2026 10:00:00 AM UTC             | 2026-03-01T10:00:00Z
            Sun Mar 01 2026 10:00:00 GMT+0800 (中国标准时间) | 2026-03-01T02:00:00Z
            2026-03-01 10:00:00.123456789 +0000 UTC     | 2026-03-01T10:00:00.123456Z
            2026-03-01 10:00:00 -0300 -03 m=+0.0000123  | 2026-03-01T13:00:00Z
            2026-03-01 10:00:00 America/New_York        | 2026-03-01T15:00:00Z
            2026-03-01 01:00 PM                         | 2026-03-01T12:00:00Z
            2026-03-01 10:00:00:250                     | 2026-03-01T09:00:00.250Z
            2026-03-01_10-00-00                         | 2026-03-01T09:00:00Z
            2026-03-01-10:00:00                         | 2026-03-01T09:00:00Z
            2026.03.01 10:00                            | 2026-03-01T09:00:00Z
            2026:03:01 10:00:00                         | 2026-03-01T09:00:00Z
            2026-Mar-01 10:00                           | 2026-03-01T09:00:00Z
            2026年3月1日 10:00                           | 2026-03-01T09:00:00Z
            20260301                                    | 2026-02-28T23:00:00Z
            202603011000                                | 2026-03-01T09:00:00Z
            20260301100000                              | 2026-03-01T09:00:00Z
            20260301100000250                           | 2026-03-01T09:00:00.250Z
            20260301100000.25                           | 2026-03-01T09:00:00.250Z
            20260301100000Z                             | 2026-03-01T10:00:00Z
            20260301_100000                             | 2026-03-01T09:00:00Z
            946684800000                                | 2000-01-01T00:00:00Z
            1801011000                                  | 2027-01-27T00:50:00Z
            1.7723592E9                                 | 2026-03-01T10:00:00Z
            1772359200123456999                         | 2026-03-01T10:00:00.123456Z
            """)
    void whatCanBeReadInOnlyOneWayIsRead(String text, String expected) {
        assertEquals(expected, read(automatic, text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "03/04/2026",
                "01.03.2026 10:00",
                "13/03/26",
                "01-Mar-26 10:00",
                "260301100000",
                "2603011000",
                "950301100000",
                "201203011000",
                "01032026100000",
                "46082.5",
                "0",
                "-1",
                "123456789",
                "9999999999999999999",
                "31.02.2026",
                "13/13/2026",
                "3/25/2026 13:00 AM",
                "2026-03-01 10.50",
                "2026-03-01-05:00",
                "Mon Mar 01 2026",
                "Mar  1 10:00:00",
                "2026-03-01 10:00:00 IST",
                "10:00:00"
            })
    void theRestIsRefusedWithAdvice(String text) {
        String advice = read(automatic, text);
        assertTrue(advice.contains("time_format"), advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            day_first            | 03/04/2026 10:00          | 2026-04-03T08:00:00Z
            month_first          | 03/04/26 10:00            | 2026-03-04T09:00:00Z
            day_first            | 13.03.26                  | 2026-03-12T23:00:00Z
            day_first            | 01-Mar-26                 | 2026-02-28T23:00:00Z
            day_first            | 1772359200                | 2026-03-01T10:00:00Z
            epoch_s              | -1.5                      | 1969-12-31T23:59:58.500Z
            unix_ms              | 260301100000              | 1978-04-01T17:51:40Z
            epoch_ns             | 1999                      | 1970-01-01T00:00:00.000001Z
            excel                | 46082.5                   | 2026-03-01T11:00:00Z
            Excel                | 46082.4166666667          | 2026-03-01T09:00:00Z
            %y%m%d%H%M%S         | 260301100000              | 2026-03-01T09:00:00Z
            %y%m%d%H%M           | 2603011000                | 2026-03-01T09:00:00Z
            %d.%m.%Y %H:%M:%S,%f | 1.3.2026 9:05:00,25       | 2026-03-01T08:05:00.250Z
            %x %r %Z             | 03/04/99 01:00:00 PM UTC  | 1999-03-04T13:00:00Z
            %c                   | Sun Mar  1 10:00:00 2026  | 2026-03-01T09:00:00Z
            %Y-%j %-H%%          | 2026-060 5%               | 2026-03-01T04:00:00Z
            %G-W%V-%u            | 2026-W01-1                | 2025-12-28T23:00:00Z
            %Y %U %w             | 2026 09 0                 | 2026-02-28T23:00:00Z
            %C%y %W %a           | 2026 08 Sun               | 2026-02-28T23:00:00Z
            /Date(%s.%f)/        | /Date(1772359200.5)/      | 2026-03-01T10:00:00.500Z
            %d/%m/%Y             | 2026-03-01T10:00:00Z      | 2026-03-01T10:00:00Z
            """)
    void aFormatSaysHowToReadTheRest(String format, String text, String expected) {
        assertEquals(expected, read(readerOf(format), text));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            day_first    | 3/25/2026
            %d/%m/%Y     | 3/25/2026
            %d/%m/%Y     | 1772359200
            %d%m%y%H%M%S | 11126100000
            %Y-%j        | 2026-366
            epoch_s      | 1772359200000
            excel        | 0.5
            excel        | 20260301
            """)
    void aTimeThatContradictsTheFormatIsRefused(String format, String text) {
        String advice = read(readerOf(format), text);
        assertTrue(advice.contains(format), advice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "dd.MM.yyyy", "%H:%M", "%Y-%m-%d %Q", "%F %I:%M", "%Y-%m-%d %H:%m", "%F %M", "%F %"})
    void aBadFormatIsRefusedAtOnce(String format) {
        assertEquals(
                ErrorCode.BAD_OPTION,
                assertThrows(TarnException.class, () -> readerOf(format)).code());
    }

    @Test
    void anAbbreviationOfSeveralZonesCountsOnlyInOneOfThem() {
        TimeOptions options = TimeOptions.of(InputOptions.JSON.with(InputOptions.TIMEZONE, "Asia/Shanghai"), BERLIN);
        assertEquals(
                "2026-03-01T02:00:00Z",
                read(new TimeReader(options, DateOrder.UNKNOWN), "Sun Mar 01 10:00:00 CST 2026"));
    }

    @Test
    void aTimeThatJavaPrintsIsReadBackOrRefusedButNeverMisread() {
        Random random = new Random(1);
        List<String> patterns = List.of(
                "dd.MM.uuuu HH:mm:ss",
                "M/d/uuuu h:mm:ss a",
                "uuuuMMddHHmmss",
                "uuMMddHHmmss",
                "ddMMuuuuHHmmss",
                "dd/MM/uu HH:mm:ss",
                "EEE MMM dd uuuu HH:mm:ss 'GMT'xx",
                "EEEE, d MMMM uuuu HH:mm:ss zzz");
        int readBack = 0;
        for (int i = 0; i < 4_000; i++) {
            ZonedDateTime time = Instant.ofEpochSecond(random.nextLong(700_000_000, 3_000_000_000L))
                    .atZone(BERLIN)
                    .withEarlierOffsetAtOverlap();
            String text = DateTimeFormatter.ofPattern(patterns.get(i % patterns.size()), Locale.US)
                    .format(time);
            String result = read(automatic, text);
            if (!result.contains("time_format")) {
                assertEquals(time.toInstant().toString(), result, text);
                readBack++;
            }
        }
        assertTrue(readBack > 2_000, readBack + " were read");
    }

    private static TimeReader readerOf(String format) {
        return new TimeReader(
                TimeOptions.of(InputOptions.JSON.with(InputOptions.TIME_FORMAT, format), BERLIN), DateOrder.UNKNOWN);
    }

    /** The instant, or the reason why there is none. */
    private static String read(TimeReader reader, String text) {
        long micros = reader.read(text.toCharArray(), 0, text.length(), true);
        return micros == Timestamps.INVALID
                ? reader.whyInvalid()
                : Timestamps.instant(micros).toString();
    }
}
