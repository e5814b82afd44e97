package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampsTest {
    private final Timestamps berlin = new Timestamps(TimeZoneNames.resolve("europe/BERLIN"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-03-01T10:00:00Z              | 2026-03-01T10:00:00.000000Z
            2026-03-01t10:00:00.5z            | 2026-03-01T10:00:00.500000Z
            2026-03-01T10:00:00,123456999Z    | 2026-03-01T10:00:00.123456Z
            2026-03-01 10:00                  | 2026-03-01T09:00:00.000000Z
            2026-03-01T10:00+02:00            | 2026-03-01T08:00:00.000000Z
            2026-03-01 10:00:00-0530          | 2026-03-01T15:30:00.000000Z
            2026-03-01 10:00:00 +02           | 2026-03-01T08:00:00.000000Z
            2026-03-01 10:00:00 UTC           | 2026-03-01T10:00:00.000000Z
            20260301T100000Z                  | 2026-03-01T10:00:00.000000Z
            2026/07/01 10:00:00               | 2026-07-01T08:00:00.000000Z
            2026/3/1 9:05                     | 2026-03-01T08:05:00.000000Z
            2026/03/01 9:05:00                | 2026-03-01T08:05:00.000000Z
            2026-03-01T10:00Z[Europe/London]  | 2026-03-01T10:00:00.000000Z
            Sun, 01 Mar 2026 10:00:00 EST     | 2026-03-01T15:00:00.000000Z
            2026-03-01                        | 2026-02-28T23:00:00.000000Z
            2026-03-01T24:00:00Z              | 2026-03-02T00:00:00.000000Z
            2016-12-31T23:59:60Z              | 2016-12-31T23:59:59.999999Z
            Sun, 01 Mar 2026 10:00:00 GMT     | 2026-03-01T10:00:00.000000Z
            1 Mar 2026 10:00:00 +0200         | 2026-03-01T08:00:00.000000Z
            2026-10-25 02:30:00               | 2026-10-25T00:30:00.000000Z
            2026-03-29 02:30:00               | 2026-03-29T01:30:00.000000Z
            1772359200                        | 2026-03-01T10:00:00.000000Z
            1772359200.1234569                | 2026-03-01T10:00:00.123456Z
            1772359200123                     | 2026-03-01T10:00:00.123000Z
            1772359200123456                  | 2026-03-01T10:00:00.123456Z
            1772359200123456999               | 2026-03-01T10:00:00.123456Z
            1.7723592E9                       | 2026-03-01T10:00:00.000000Z
            -1                                | 1969-12-31T23:59:59.000000Z
            """)
    void everySpellingIsRead(String text, String expected) {
        assertEquals(expected, Timestamps.formatUtc(berlin.parseOrEpoch(text)));
        if (text.matches("-?\\d+")) {
            assertEquals(expected, Timestamps.formatUtc(Timestamps.fromEpoch(Long.parseLong(text))));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "garbage",
                "2026-02-30",
                "2026-13-01",
                "0000-01-01",
                "2026-03-01T",
                "2026-03-01T25:00:00",
                "2026-03-01T10:00:00.",
                "2026-03-01T10:00:00+2",
                "2026-03-01 1000",
                "2026-03-01T10:00:00Zx",
                "2026-03/01",
                "2o26-03-01",
                "1772359200",
                "Mon, 01 Mar 2026 10:00:00 GMT",
                "31 Feb 2026 10:00:00 GMT"
            })
    void anythingElseIsInvalid(String text) {
        assertEquals(Timestamps.INVALID, berlin.parse(text));
    }

    @Test
    void aDateWithTheYearLastIsCalledAmbiguous() {
        assertEquals(Timestamps.INVALID, berlin.parseOrEpoch("03/04/2026"));
        assertTrue(Timestamps.whyInvalid("03/04/2026 10:00").contains("ambiguous"));
    }

    @Test
    void readingAndPrintingAgreeWithJavaTime() {
        Random random = new Random(1);
        DateTimeFormatter plain = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
        for (String name : List.of("pt", "Australia/Lord_Howe", "Pacific/Apia")) {
            ZoneId zone = TimeZoneNames.resolve(name);
            Timestamps times = new Timestamps(zone);
            for (int i = 0; i < 3_000; i++) {
                var change = zone.getRules()
                        .previousTransition(Instant.ofEpochSecond(random.nextLong(-1_000_000_000, 3_000_000_000L)));
                long micros = Timestamps.micros(change.getInstant())
                        + random.nextLong(-3 * Timestamps.HOUR, 3 * Timestamps.HOUR);
                assertEquals(plain.format(Timestamps.instant(micros).atZone(zone)), times.format(micros));
                assertEquals(micros, times.parse(Timestamps.formatUtc(micros)));
                LocalDateTime wall = LocalDateTime.ofInstant(Timestamps.instant(micros), change.getOffsetBefore());
                assertEquals(Timestamps.micros(wall.atZone(zone).toInstant()), times.parse(plain.format(wall)));
            }
        }
    }

    @Test
    void corruptedTextIsInvalidOrRoundTrips() {
        Random random = new Random(1);
        List<String> samples = List.of(
                "2026-03-01T10:00:00.123+02:00[CET]",
                "2026/3/1 9:05:00",
                "20260301T100000Z",
                "Sun, 01 Mar 2026 10:00:00 GMT");
        int valid = 0;
        for (int i = 0; i < 20_000; i++) {
            char[] text = samples.get(i % samples.size()).toCharArray();
            text[random.nextInt(text.length)] = "09 :-+.TZ[]\uFFFF".charAt(random.nextInt(12));
            long micros = berlin.parse(new String(text, 0, random.nextInt(text.length + 1)));
            if (micros != Timestamps.INVALID) {
                valid++;
                assertEquals(micros, berlin.parse(Timestamps.formatUtc(micros)));
            }
        }
        assertTrue(valid > 500 && valid < 10_000, valid + " valid");
    }
}
