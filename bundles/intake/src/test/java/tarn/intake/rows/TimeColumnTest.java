package tarn.intake.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.LoadResult;
import tarn.intake.IntakeFixture;

class TimeColumnTest {
    private final IntakeFixture fixture;

    TimeColumnTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`time`:1772359200,`timestamp`:1772359200}     | timestamp        | true
            {`timestamp`:null,`v`:1}                       | timestamp        | false
            {`Time`:`2026-03-01T10:00:00`}                 | time             | true
            {`time`:12.5,`ts`:`1772359200000`}             | ts               | true
            {`time`:`03/04/2026 10:00`,`ts`:1772359200}    | ts               | true
            {`datetime`:20260301100000}                    | datetime         | true
            {`time`:`10:00:00`,`date`:`2026-03-01`}        | date             | false
            {`date`:`2026-03-01`}{`date`:`2026-03-02`}     | date             | true
            {`time`:46082.5,`date`:`today`}                | insert_timestamp | false
            {`time`:261301100000,`date`:12345}             | insert_timestamp | false
            {`boot`:`2026-03-01T10:00:00Z`}                | insert_timestamp | false
            """)
    void aNewTableChoosesItsTimeColumnWhichDecidesWhatIsAResend(String body, String chosen, boolean resend) {
        fixture.put(body);
        assertEquals(Optional.of(chosen), recordedTimeColumn());
        assertEquals(resend, fixture.put(body).duplicate());
    }

    @Test
    void onlyTheTimeColumnMakesABadRow() {
        LoadResult result = fixture.put("{`ts`:1772359200,`v`:1}{`ts`:`soon`,`v`:2}{`ts`:``,`v`:3}");
        assertEquals(1, result.rejected());
        fixture.put("{`timestamp`:`soon`,`v`:4}");
        assertEquals("[{ts=2026-03-01T10:00:00Z, v=1}, {v=3}, {timestamp_text=soon, v=4}]", fixture.rows("t"));
        assertEquals(Optional.of("ts"), recordedTimeColumn());
    }

    @Test
    void aTableOfAnEarlierReleaseKeepsItsRule() {
        fixture.loader.addColumn("t", new Column("v", ColumnType.INT));
        fixture.put("{`ts`:1772359200}");
        assertEquals(ColumnType.INT, fixture.columnType("ts"));
        assertEquals(Optional.empty(), recordedTimeColumn());
        fixture.assertRefused("{`timestamp`:`soon`}", ErrorCode.BAD_DATA, "timestamp");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`time`:`03/04/2026`}{`time`:`13/04/2026`}                  | 2026-04-03T00:00:00Z
            {`time`:`03/04/2026`}{`time`:`04/13/2026`}                  | 2026-03-04T00:00:00Z
            {`time`:`03/04/2026`}{`time`:`05/04/2026`,`end`:`13/04/2026 10:00`} | 2026-04-03T00:00:00Z
            """)
    void oneDateSettlesTheOrderForItsBodyAndForNoOther(String body, String first) {
        assertEquals(0, fixture.put(body).rejected());
        assertEquals(first, fixture.loader.rows("t").get(0).get("time"));
        assertEquals(0, fixture.put(body + " ").rejected());
        fixture.assertRefused("{`time`:`03/04/2026`}", ErrorCode.BAD_DATA, "time_format");
    }

    @Test
    void datesOfBothOrdersSettleNothing() {
        LoadResult result = fixture.put("{`time`:`13/04/2026`}{`time`:`03/04/2026`}{`time`:`04/14/2026`}");
        assertEquals("[{time=2026-04-13T00:00:00Z}, {time=2026-04-14T00:00:00Z}]", fixture.rows("t"));
        assertTrue(result.errors().get(0).contains("ambiguous"), result.errors().toString());
    }

    @Test
    void ambiguousDatesMakeNoTableWithoutATime() {
        fixture.assertRefused("{`time`:`03/04/2026 10:00`,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.assertRefused("{`date`:`13/04/26`,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.assertRefused("{`Time`:`260301100000`,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.assertRefused("{`ts`:260301100000,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.assertRefused("{`Date`:46082,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.assertRefused("{`datetime`:46082.5,`v`:1}", ErrorCode.BAD_DATA, "time_format");
        fixture.put("{`due`:`03/04/2026 10:00`}");
        assertEquals(ColumnType.TEXT, fixture.columnType("due"));
    }

    @Test
    void theSenderCanGiveTheFormatAndTheZone() {
        assertTrue(assertThrows(TarnException.class, () -> put("%d.%m.%Y", "{`time`:46082.5}"))
                .getMessage()
                .contains("%d.%m.%Y"));
        put("excel", "{`time`:46082.5,`v`:46082.5}");
        put("%d.%m.%y %H", "{`time`:`01.03.26 12`,`end`:`02.03.26 12`}");
        assertEquals(
                "[{time=2026-03-01T10:00:00Z, v=46082.5}, {time=2026-03-01T10:00:00Z, end=2026-03-02T10:00:00Z}]",
                fixture.rows("t"));
        assertEquals(
                ErrorCode.BAD_OPTION,
                assertThrows(TarnException.class, () -> put("dd.MM", "{`v`:1}")).code());
    }

    private void put(String format, String body) {
        InputOptions options =
                new InputOptions("json", Map.of(InputOptions.TIME_FORMAT, format, InputOptions.TIMEZONE, "+02:00"));
        fixture.put(IntakeFixture.requestFor("t", false).withInput(options), IntakeFixture.bytes(body));
    }

    private Optional<String> recordedTimeColumn() {
        return fixture.loader.schema("plant", "t").properties().timeColumn();
    }
}
