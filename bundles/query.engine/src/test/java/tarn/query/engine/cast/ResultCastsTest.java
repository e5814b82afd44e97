package tarn.query.engine.cast;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.query.CastProvider;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

class ResultCastsTest {
    private final EngineNode node;

    ResultCastsTest(@TempDir Path home) {
        node = new InMemoryQueryNetwork(home).add("site", "site");
        node.data.add(
                "c",
                "timestamp:TIMESTAMP speed:FLOAT n:INT v:FLOAT name:TEXT nothing:FLOAT",
                "10:58,1234567.891,255,-4.75, Pump Pump ,");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        speed::float(2) => 1234567.89
        speed::float(0) => 1234568.0
        n::float => 255.0
        speed::float(%2) => "1,234,567.89"
        v::int => -4
        n::str => "255"
        speed::ljust(4) => "1234"
        speed::rjust(4) => ".891"
        n::ljust(5) => "255  "
        n::rjust('5') => "  255"
        name::lstrip => "Pump Pump "
        name::rstrip::lstrip => "Pump Pump"
        speed::float(2)::format(:,) => "1,234,567.89"
        speed::int::format(':,') => "1,234,567"
        n::format(:x) => "ff"
        n::format(:o) => "377"
        n::format(:b) => "11111111"
        n::format(:#06X) => "0X00FF"
        v::format(:e) => "-4.750000e+00"
        v::format(:.3f) => "-4.750"
        v::format(:08.3f) => "-004.750"
        v::format(:*^9.0%) => "**-475%**"
        speed::format(:g) => "1.23457e+06"
        n::format(:g) => "255"
        speed::format(:.3) => "1.23e+06"
        v::format(:010,.1f) => "-000,004.8"
        v::format(:#.0f) => "-5."
        0.5::format(:.0) => "0.5"
        1e21::format(:,) => "1e+21"
        timestamp::datetime('%k|%l|%r|%C|%g') => " 2| 2|02:58:00 AM|20|26"
        timestamp::timezone(EST) => "2026-03-01 05:58:00.000000"
        name::replace(Pump by Fan) => " Fan Pump "
        name::replace('p P' by '') => " Pumump "
        name::replace(ump by x) => " Px Pump "
        timestamp::ljust(19) => "2026-03-01 02:58:00"
        timestamp::datetime('%d-%b-%Y %H:%M') => "01-Mar-2026 02:58"
        timestamp::datetime(%A %-d %B %y, %I%p %j %z %f) => "Sunday 1 March 26, 02AM 060 -0800 000000"
        timestamp::timezone(et) => "2026-03-01 05:58:00.000000"
        timestamp::timezone(utc) => "2026-03-01T10:58:00.000000Z"
        timestamp::timezone('Asia/Tokyo')::datetime(%H) => "19"
        timestamp::timediff('2026-03-02 04:00:00.5') => "25:02:00.50000"
        timestamp::timediff('2026-03-01T10:00:00Z') => "-00:58:00.00000"
        n::function([n] * 2 + 1) as twice => 511
        n::function('[n] / 2') => 127.5
        n::function(-2 ** 2 + 7 // 2 + -7 % 3) => 1
        n::function('hi' if 5 < [n] <= 255 and not False else 'lo') => "hi"
        v::int::function(max(abs([v]), round(2.567, 1))) => 4
        n::function([n] / 0) => null
        nothing::float(2)::format(:,) => null
        max(speed)::float(1)::str => "1234567.9"
        """)
    void castsRunLeftToRight(String item, String json) {
        assertEquals(
                json,
                node.records("timezone=pt", "select " + item + " from c")
                        .get(0)
                        .elements()
                        .next()
                        .toString());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        name::float(2) => not a number
        n::float(x) => digits
        n::ljust(99999999) => width
        n::int(3) => no argument
        v::format(:x) => whole number
        n::format(:q) => format code
        timestamp::datetime(%Q) => date code
        timestamp::timezone(Mars/Base) => Mars/Base
        name::replace(a) => old by new
        n::function([speed] + 1) => not a column of the result
        n::function(__import__('os')) => no function
        n::function(1 +) => cannot be read
        """)
    void aCastThatCannotBeMadeSaysWhy(String item, String word) {
        node.assertRefused("", "select " + item + " from c", word);
    }

    @Test
    void oneColumnTakesSeveralCastsUnderAliases() {
        assertEquals("255,ff,511", node.rows("select n, n::format(:x) as hex, speed::function([n] * 2 + 1) from c"));
    }

    @Test
    void timediffFromNowIsTheAgeOfAWholeSecond() {
        assertEquals("01:00:00.00000", node.rows("select (now() - 1 hour)::timediff(now()) from c"));
    }

    @Test
    void aBundleCanAddACast() {
        node.switchboard.add(CastProvider.class, new CastProvider() {
            @Override
            public String name() {
                return "unit";
            }

            @Override
            public Object apply(Object value, String argument) {
                return value + " " + argument;
            }
        });
        assertEquals("-4 kPa", node.rows("select v::int::unit('kPa') from c"));
    }
}
