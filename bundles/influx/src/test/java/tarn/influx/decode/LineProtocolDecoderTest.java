package tarn.influx.decode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.influx.decode.RecordingSink.BAD;
import static tarn.influx.decode.RecordingSink.decode;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class LineProtocolDecoderTest {
    private static final String GOOD = "m v=1 1000\n";
    private static final String GOOD_ROW = "m|timestamp@1|v:DECIMAL:1";

    @Test
    void aFieldHasTheTypeOfItsSpellingAndATagIsAlwaysText() {
        assertEquals(
                List.of("m|timestamp@now|id:TEXT:007|a:DECIMAL:1|b:DECIMAL:-1.5e+78|c:INTEGER:-3"
                        + "|d:INTEGER:18446744073709551615|e:BOOL:true|f:BOOL:false|g:TEXT:2|h:TEXT:|i:DECIMAL:nan"),
                decode("m,id=007 a=1,b=-1.5e+78,c=-3i,d=18446744073709551615u,e=T,f=False,g=\"2\",h=\"\",i=nan").rows);
    }

    @Test
    void escapesAreReadAsTheClientsWriteThem() {
        assertEquals(
                List.of("my m,=|timestamp@now|a b=:TEXT:x,y \"z\"|unc:TEXT:\\\\host\\,d|k,:TEXT:\"q\" \\ \\n, =🚀"),
                decode("my\\ m\\,=,a\\ b\\==x\\,y\\ \"z\",unc=\\\\host\\\\,d k\\,=\"\\\"q\\\" \\\\ \\n, =🚀\"").rows);
    }

    @Test
    void commentsBlankLinesAndCarriageReturnsAreSkippedButNotInsideAString() {
        RecordingSink sink = decode("# a=\"\r\n\r\n \tm s=\"a\r\n# b\nm v=2\n\"  1000 \r\nm v=t\r\n");
        assertEquals(List.of("m|timestamp@1|s:TEXT:a\r\n# b\nm v=2\n", "m|timestamp@now|v:BOOL:true"), sink.rows);
        assertEquals(List.of(3L, 7L), sink.lines);
    }

    @Test
    void keysThatWouldShareAColumnAreKeptApart() {
        assertEquals(
                List.of(
                        "m|timestamp@now|Host:TEXT:a|host_field:INTEGER:1|source_timestamp:INTEGER:2|time:INTEGER:3",
                        "m|timestamp@now|host:INTEGER:4",
                        "km_h|timestamp@now|value:DECIMAL:5"),
                decode("m,Host=a host=1i,Timestamp=2i,time=3i\nm host=4i\nkm/h value=5").rows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            m                         | no fields
            ,t=a v=1                  | measurement
            m,t v=1                   | 't' is not a tag
            m,t= v=1                  | tag 't' has no value
            m,t=a=b v=1               | has = in its value
            m,t=north hall v=1        | 'hall' is not a field
            m v=                      | field 'v' has no value
            m v=1,                    | is not a field
            m v=on                    | double quotes
            m v=1.5i                  | '1.5i'
            m v=-1u                   | '-1u'
            m v=1e                    | '1e'
            m v="cut off              | Close it
            m v="a"b"                 | Close it
            m v=1 w=2                 | 'w=2' is not a timestamp
            m v=1 1.5                 | not a timestamp
            m v=1 9223372036854775808 | 64 bits
            m v=1 1 m v=2 2           | line of its own
            """)
    void aBrokenLineIsNamedAndSparesTheOthers(String line, String reason) {
        RecordingSink sink = decode(GOOD + line + "\n" + GOOD + "m s=\"x\"");
        assertEquals(List.of(GOOD_ROW, BAD, GOOD_ROW, "m|timestamp@now|s:TEXT:x"), sink.rows);
        assertEquals(line + "\n", sink.sources.get(1));
        assertTrue(sink.reasons.get(0).contains(reason), sink.reasons.get(0));
    }

    @Test
    void theTextOfAStringInABrokenLineIsNotTakenForPoints() {
        assertEquals(List.of(BAD, GOOD_ROW), decode("m,t= s=\"a\nother v=1\n\"\n" + GOOD).rows);
    }

    @Test
    void aQuoteThatIsNeverClosedCostsOneLineOfABodyLargerThanMemory() {
        int count = RecordingSink.MAX_ROW_LENGTH / 100;
        RecordingSink sink = decode("m s=\"open\n" + ("m,t=" + "x".repeat(100) + " v=1\n").repeat(count));
        assertEquals(1, sink.reasons.size());
        assertEquals(count + 1, sink.rows.size());
    }

    @ParameterizedTest
    @CsvSource({
        "n, 1772359200000001999, 1772359200000001",
        "ns, -1, -1",
        "u, 1772359200000001, 1772359200000001",
        "millisecond, 1772359200001, 1772359200001000",
        "s, 1772359200, 1772359200000000",
        "m, 29539320, 1772359200000000",
        "h, 492322, 1772359200000000",
        "auto, 4999999999, 4999999999000000",
        "auto, 5000000000, 5000000000000",
        "auto, -1772359200000000, -1772359200000000",
        "auto, 1772359200000000000, 1772359200000000",
        "unstated, 1772359200000000000, 1772359200000000",
        "unstated, 2000, 2",
        "ns, 1772359200, 1772359"
    })
    void timestampsBecomeMicroseconds(String precision, long sent, long micros) {
        assertEquals(
                List.of("m|timestamp@" + micros + "|v:DECIMAL:1"),
                decode("m v=1 " + sent, 100, Map.of("precision", precision)).rows);
    }

    @ParameterizedTest
    @CsvSource({"s, 1772359200000, 2262", "unstated, 1772359200, precision=s", "unstated, 1772359200000, precision=ms"})
    void aTimestampInAnotherPrecisionIsABadLine(String precision, long sent, String advice) {
        RecordingSink sink = decode("m v=1 " + sent, 100, Map.of("precision", precision));
        assertTrue(sink.reasons.get(0).contains(advice), sink.reasons.get(0));
    }

    @Test
    void aLineWithMoreKeysThanATableMayHaveIsBad() {
        assertEquals(
                List.of(BAD, GOOD_ROW), decode("m " + "v=1,".repeat(RecordingSink.MAX_COLUMNS) + "v=1\n" + GOOD).rows);
    }

    @Test
    void badOptionsAndALineBeyondMemoryRefuseTheBody() {
        assertEquals(ErrorCode.BAD_OPTION, refusal("", Map.of("precision", "d")));
        assertEquals(ErrorCode.BAD_OPTION, refusal("", Map.of("accept_partial", "no")));
        String endless = GOOD + "x".repeat(RecordingSink.MAX_ROW_LENGTH + 9);
        assertEquals(
                "too long: 2",
                assertThrows(IllegalStateException.class, () -> decode(endless)).getMessage());
    }

    @Test
    void moreNamesThanAreCachedStillReachTheirOwnTables() {
        int count = 30_000;
        String body = IntStream.range(0, count)
                .mapToObj(i -> "m" + i % 20_000 + " k" + i + "=1\n")
                .collect(Collectors.joining());
        assertEquals(
                IntStream.range(0, count)
                        .mapToObj(i -> "m" + i % 20_000 + "|timestamp@now|k" + i + ":DECIMAL:1")
                        .toList(),
                decode(body).rows);
    }

    private static ErrorCode refusal(String body, Map<String, String> options) {
        return assertThrows(TarnException.class, () -> decode(body, body.length(), options))
                .code();
    }
}
