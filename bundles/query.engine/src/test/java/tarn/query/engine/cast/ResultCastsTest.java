package tarn.query.engine.cast;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.function.BiFunction;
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
        n::function([n] // 0) => null
        n::function([n] * 9 / 5 + 32) => 491.0
        n::function(2 ** 3 ** 2 - 2 ** -1) => 511.5
        n::function([n] ** 10) => 1.1625236701915332E24
        n::function([n] * 9223372036854775807 > 0) => true
        n::function(9007199254740993 - [n] == 9007199254740738) => true
        n::function(3 * [n] // -2 ** 2 % 7--1) => 5
        v::function([v] // 2 + [v] % 2) => -1.75
        v::function("low" if [v] < -9 else [v] if [v] < 0 else "high") => -4.75
        v::function('12' if [v] < 0 else [v]) => "12"
        v::function(max([v], 0, -1)) => 0
        v::function(min([v], None)) => null
        v::function(([v] < 0 or 3) < [v] * -2) => true
        v::function(0 or '' or [v] and 'set') => "set"
        v::function(not 1 < 2 < [v]) => true
        v::function(((1 < 2) < 2) + ([v] != None) + ([v] == 'N/A')) => 2
        v::function(round(2.5) + round(0.125, 2) + round(1250, -2)) => 1202.12
        v::function(sqrt([v])) => null
        name::function(len([name] + '!') * int('3')) => 36
        n::str::function([n] * 2) => 510
        n::function([n] + 1)::format(:x)::function('0x' + str([N])) => "0x100"
        count(*)::function([count(*)] + 1) => 2
        nothing::function(1) => null
        timestamp::timezone(et)::function([timestamp] if [timestamp] > '2026-03-01 05:00' else 0) => "2026-03-01 05:58:00.000000"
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
        n::function(n + 1) => in brackets
        n::function(1 if [n]) => cannot be read
        n::function([n] || 1) => cannot be read
        name::function([name] * 2) => not a number
        n::function([n]) + 1 => can only end an entry
        (select n::function('a' if [n] else 1) from c) => needs one type
        """)
    void aCastThatCannotBeMadeSaysWhy(String item, String word) {
        node.assertRefused("", "select " + item + " from c", word);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select v::format(:.0f) as k, count(*) from g group by k => -1,1;0,1;2,3;1500,1
        select v::float(0) as k, count(*) from g group by k => -1.0,1;0.0,1;2.0,3;1500.0,1
        select distinct v::float(%0) from g where v > 0 => 2;1,500
        select v::function(int([v]) // 2) as k, count(*) from g group by k having k > 0 order by k desc => 750,1;1,2
        select v::function(max([v], 0)) as k, count(*) from g where v < 1 group by 1 => 0,2
        select v::function('high' if [v] > 2 else 1) as k, count(*) from g group by k having k = 'high' => high,3
        select v::int as i, v::function([i] % 2) as k, count(*)::function([count(*)] + [k]) from g where v > 0 group by i, k => 1,1,2;2,0,2;1500,0,1
        select sum(k) from (select v::function(int([v]) * 2) as k from g) x => 3008
        select v::sign as k, count(*) from g where v < 9 group by k having k <> '0' => -1,1;1,3
        select distinct v::sign::str from g => -1;0;1
        """)
    void groupsAreOfWhatAnAliasShows(String sql, String rows) {
        node.data.add("g", "v:FLOAT", "-1", "0", "1.5", "2.25", "2.5", "1500");
        provide("sign", (value, argument) -> (long) Math.signum((Double) value));
        assertEquals(rows, node.rows(sql));
    }

    @Test
    void aFormulaThatRepeatsItselfTooOftenIsRefused() {
        String formula = "[n]";
        for (int i = 0; i < 40; i++) {
            formula = "max(" + formula + ", 1)";
        }
        node.assertRefused("", "select n::function(" + formula + ") from c", "too large");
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
        provide("unit", (value, argument) -> value + " " + argument);
        assertEquals("-4 kPa", node.rows("select v::int::unit('kPa') from c"));
    }

    private void provide(String name, BiFunction<Object, String, Object> cast) {
        node.switchboard.add(CastProvider.class, new CastProvider() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Object apply(Object value, String argument) {
                return cast.apply(value, argument);
            }
        });
    }
}
