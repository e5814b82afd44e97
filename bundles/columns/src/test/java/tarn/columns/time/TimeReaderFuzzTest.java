package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.time.ZoneOffset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class TimeReaderFuzzTest {
    private static final TimeOptions UTC = TimeOptions.in(ZoneOffset.UTC);

    /** What is read without an order reads the same in the order that it shows, or in both if it shows none. */
    @ValueSource(
            strings = {
                "13.03.2026 10:00", "3/25/2026, 1:00:00 PM", "Sun Mar 01 2026 10:00:00 GMT+0100 (CET)", "1772359200.5",
                "2026-03-01 10:00:00.5 +0100 CET m=+0.1", "20260301100000", "01-Mar-2026", "Sun Mar  1 10:00:00 2026"
            })
    @FuzzTest(maxDuration = "60s")
    void noReadingDependsOnAGuess(@Nullable String input) {
        String text = Objects.requireNonNullElse(input, "");
        TimeReader unsettled = new TimeReader(UTC, DateOrder.UNKNOWN);
        long micros = read(unsettled, text);
        for (DateOrder order : new DateOrder[] {DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST}) {
            long settled = read(new TimeReader(UTC, order), text);
            if (micros != Timestamps.INVALID) {
                assertEquals(unsettled.impliedOrder().and(order) == order ? micros : Timestamps.INVALID, settled);
            }
        }
    }

    /** The input is a format, a bar and a time. */
    @ValueSource(
            strings = {
                "%d.%m.%Y %H:%M:%S,%f %z|01.03.2026 10:00:00,5 +01:00",
                "%G-W%V-%u|2026-W53-7",
                "%C%y%j|2026060",
                "%c|Sun Mar  1 10:00:00 2026",
                "%s|1772359200",
                "excel|46082.5",
                "epoch_ns|1.7e18",
                "day_first|1.2.26"
            })
    @FuzzTest(maxDuration = "60s")
    void aFormatIsRefusedOrGivesTimesThatPrintAndReadBack(@Nullable String input) {
        String[] parts = (Objects.requireNonNullElse(input, "") + "|").split("\\|", -1);
        try {
            TimeOptions options =
                    TimeOptions.of(InputOptions.JSON.with(InputOptions.TIME_FORMAT, parts[0]), UTC.zone());
            long micros = read(new TimeReader(options, DateOrder.UNKNOWN), parts[1]);
            if (micros != Timestamps.INVALID) {
                assertEquals(micros, new Timestamps(UTC.zone()).parse(Timestamps.formatUtc(micros)));
            }
        } catch (TarnException refusal) {
            assertEquals(ErrorCode.BAD_OPTION, refusal.code());
        }
    }

    /** Also checks that the characters around the text are not read. */
    private static long read(TimeReader reader, String text) {
        long amongDigits = reader.read(("1" + text + "0000").toCharArray(), 1, text.length(), true);
        long micros = reader.read(text.toCharArray(), 0, text.length(), true);
        assertEquals(micros, amongDigits);
        assertTrue(micros != Timestamps.INVALID || reader.whyInvalid().contains("time_format"));
        return micros;
    }
}
