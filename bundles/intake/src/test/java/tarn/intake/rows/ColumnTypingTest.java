package tarn.intake.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Reply;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.node.WorkDirectory;
import tarn.intake.IntakeFixture;
import tarn.kit.testing.TestInvocations;

class ColumnTypingTest {
    private final IntakeFixture fixture;

    ColumnTypingTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1;2                                | INT          | 1;2
            1;2.5                              | FLOAT        | 1.0;2.5
            9007199254740993;-9223372036854775808 | INT       | 9007199254740993;-9223372036854775808
            1;18446744073709551616             | TEXT         | 1;18446744073709551616
            1.5;2.5;9007199254740993           | FLOAT        | 1.5;2.5;null
            1.5;9007199254740993               | INT          | null;9007199254740993
            `1`;`9007199254740993`             | TEXT         | 1;9007199254740993
            `a`;`b`;1e3                        | TEXT         | a;b;1e+3
            NaN;NaN;1                          | INT          | null;null;1
            NaN                                | FLOAT        | null
            1e-7                               | FLOAT        | 1.0E-7
            null;``;true                       | BOOL         | null;null;true
            `ERR`;1;2                          | INT          | null;1;2
            5;`n/a`                            | INT          | 5;null
            1;2;`3.5`                          | FLOAT        | 1.0;2.0;3.5
            1;2;`  3 `                         | INT          | 1;2;3
            `007`;`21.50`;3                    | NUMERIC_TEXT | 007;21.50;3
            `007`;`008`;`A12`                  | TEXT         | 007;008;A12
            `a`;`b`;`c`;1.50;true;``           | TEXT         | a;b;c;1.50;true;
            [1.10, {`a`: `b`}]                 | TEXT         | [1.10,{"a":"b"}]
            `2026-03-01`                       | TEXT         | 2026-03-01
            `NaN`;`1e999`;`0x10`               | TEXT         | NaN;1e999;0x10
            1.5;NaN;-Infinity;1e999            | FLOAT        | 1.5;null;null;null
            `2026-03-01 10:00`;`2026/03/01 11:00:00`;`soon` | TIMESTAMP | 2026-03-01T10:00:00Z;2026-03-01T11:00:00Z;null
            """)
    void aNewColumnTakesTheTypeOfMostOfItsValues(String sent, ColumnType type, String stored) {
        fixture.put("{`v`:" + sent.replace(";", "}{`v`:") + "}");
        assertEquals(type, fixture.columnType("v"));
        assertEquals(stored, column("v"));
    }

    @Test
    void decimalsOfAnyLengthAreReadAsTheNearestDouble() {
        Random random = new Random(7);
        List<String> numbers = Stream.generate(
                        () -> BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 1 + random.nextInt(19))
                                .toString())
                .limit(20_000)
                .toList();
        fixture.put("{`v`:" + String.join("}{`v`:", numbers) + "}");
        assertEquals(
                numbers.stream().map(text -> Map.of("v", Double.valueOf(text))).toList(), fixture.loader.rows("t"));
    }

    @Test
    void laterBodiesAddAndWidenColumns() {
        fixture.put("{`v`:7,`serial`:`007`,`later`:null}");
        assertTrue(fixture.loader.schema("plant", "t").find("later").isEmpty());
        fixture.put("[{`v`:`7.5`},{`serial`:`A1`,`later`:2,`v`:1}]");
        assertEquals("[{v=7, serial=007}, {v=7.5}, {v=1.0, serial=A1, later=2}]", fixture.rows("t"));
        assertEquals(
                List.of(ColumnType.FLOAT, ColumnType.TEXT),
                List.of(fixture.columnType("v"), fixture.columnType("serial")));
    }

    @Test
    void aBadRowDecidesNoType() {
        fixture.put("{`timestamp`:1772359200,`serial`:`007`}");
        assertEquals(
                1,
                fixture.put("[{`serial`:2},{`serial`:`A1`,`extra`:1,`timestamp`:`x`}]")
                        .rejected());
        assertEquals(ColumnType.NUMERIC_TEXT, fixture.columnType("serial"));
        assertEquals(2, fixture.loader.schema("plant", "t").columns().size());
    }

    @Test
    void textComesBackAsSent() {
        fixture.put("[{`s`:`O'Brien café 温度 😀\\n\\\\`},{`s`:null},{`s`:`None`}]");
        assertEquals("O'Brien café 温度 😀\n\\;null;None", column("s"));
    }

    @Test
    void textsWhoseHashesCollideStayDistinct() {
        List<String> texts = IntStream.range(0, 256)
                .mapToObj(
                        n -> Integer.toBinaryString(256 + n).replace("0", "Aa").replace("1", "BB"))
                .toList();
        fixture.put(("{`s`:`" + String.join("`}{`s`:`", texts) + "`}").repeat(2));
        assertEquals(String.join(";", texts) + ";" + String.join(";", texts), column("s"));
    }

    @Test
    void namesAreNormalisedAndObjectsFlattened() {
        fixture.put(
                IntakeFixture.requestFor(" My-Table ", false),
                IntakeFixture.bytes("{` Oil Temp `:{`Max`:1,`x`:{}},`温度`:2,`order`:3,`Row_ID`:4}"));
        assertEquals("[{oil_temp_max=1, 温度=2, order=3, source_row_id=4}]", fixture.rows("my_table"));
        assertThrows(
                TarnException.class,
                () -> fixture.put(IntakeFixture.requestFor("../t", false), IntakeFixture.bytes("{`v`:1}")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{`a-b`:1,`a/b`:2}", "{`a`:{`b`:1},`a_b`:null}", "{`a_b`:1,`a_b`:2}"})
    void keysThatShareAColumnMakeABadRow(String row) {
        assertTrue(fixture.put("{`a_b`:0}" + row).errors().get(0).contains("'a_b'"));
        assertEquals("[{a_b=0}]", fixture.rows("t"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`2026-03-01T12:00:00+02:00`", "`2026-03-01 05:00:00-0500`", "`2026-03-01 02:00`", "1772359200",
                "`1772359200000`", "1772359200000000000", "1772359200.0", "`Sun, 01 Mar 2026 10:00:00 GMT`"
            })
    void everySpellingOfAnInstantGivesTheSameTimestamp(String time) {
        fixture.put(
                new IngestRequest("plant", "t", false, "0", "0", ZoneId.of("America/Los_Angeles"), null),
                IntakeFixture.bytes("{`timestamp`:" + time + "}"));
        assertEquals("2026-03-01T10:00:00Z", column("timestamp"));
    }

    @Test
    void badRowsAreKeptWithTheirReasons() throws IOException {
        LoadResult result = fixture.put("[{`timestamp`:`garbage`,`v`:1.50},{`v`:2},7,{`timestamp`:`03/04/2026`}]");
        assertEquals(List.of(1L, 3L), List.of(result.rows(), result.rejected()));
        assertEquals("[{v=2}]", fixture.rows("t"));
        assertEquals(
                "{`timestamp`:`garbage`,`v`:1.50}\n7\n{`timestamp`:`03/04/2026`}\n",
                fixture.errorFileContents(".json"));
        assertEquals(
                result.errors(),
                fixture.errorFileContents(".reason").replace('`', '"').lines().toList());
        assertTrue(result.errors().get(2).matches("row 4: column 'timestamp'.*ambiguous.*"));
        Reply listed = TestInvocations.run(fixture.intake, "get refused rows where table = t and limit = 2");
        assertEquals(
                result.errors().get(2), ((Reply.Table) listed).rows().get(0).get(3));
        assertEquals(3, fixture.intake.samples().get(0).value());
    }

    @Test
    void aBadRowWithAVeryLongTextIsKeptExactly() throws IOException {
        String row = "{`timestamp`:`" + "😀\\n\\`é".repeat(200_000) + "`,`v`:1}";
        fixture.assertRefused(row, ErrorCode.BAD_DATA, "timestamp");
        assertEquals(row + "\n", fixture.errorFileContents(".json"));
    }

    @Test
    void streamedBadRowsShareAFile() throws IOException {
        fixture.put("{`timestamp`:1772359200}");
        for (int n = 0; n < 5; n++) {
            assertThrows(
                    TarnException.class,
                    () -> fixture.put(IntakeFixture.requestFor("t", true), IntakeFixture.bytes("{`timestamp`:`ERR`}")));
        }
        assertEquals("{`timestamp`:`ERR`}\n".repeat(5), fixture.errorFileContents(".json"));
        assertTrue(fixture.files(WorkDirectory.ERROR, ".json").size() <= 2, "one file an hour");
    }

    @Test
    void aBodyIsParsedAgainIfAColumnTypeChangedMeanwhile() {
        fixture.loader.beforeCommit = batch -> fixture.loader.addColumn("t", new Column("v", ColumnType.TEXT));
        fixture.put("{`v`:1.50}");
        assertEquals("1.50", column("v"));
    }

    private String column(String name) {
        return fixture.loader.rows("t").stream()
                .map(row -> String.valueOf(row.get(name)))
                .collect(Collectors.joining(";"));
    }
}
