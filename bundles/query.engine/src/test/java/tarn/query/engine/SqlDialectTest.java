package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class SqlDialectTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    SqlDialectTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select dev, count(*) as c from m group by dev order by c desc limit 1 => a,4
        select increments(minute, 30, timestamp), count(*) from m limit 1 => 6
        select dev, n from m order by dev desc, n desc limit 4 => c,255;c,2;b,1234567;b,2
        select count(distinct(dev)), count(*) from m => 3,10
        select count(*) from m group by dev => 2;4;2;2
        select dev, count(*) from m group by 1 => null,2;a,4;b,2;c,2
        select dev from m group by dev having count(*) > 2 => a
        select n from m order by timestamp limit 2 offset 2 => 2;3
        select n from m order by timestamp limit 2, 1 => 2
        select n from m order by timestamp offset 8 => 5;null
        select n from m limit 0 => ~~
        select dev from m group by dev order by sum(n) desc limit 2 => b;c
        select dev, n from m where n > 4 order by 2 => a,5;null,10;c,255;b,1234567
        select n from m order by n nulls last limit 1 => 1
        select range(timestamp), range(n), min(n) from m => 3600.0,1234566,1
        select dev, count(distinct n) from m where dev is not null group by dev => a,3;b,2;c,2
        select avg(n) as n from m group by dev having n < 5 => 2.5
        select distinct dev from m order by dev desc => c;b;a;null
        select distinct count(*) from m group by dev => 2;4
        select count(*), min(value) from m where n > 1e9 => 0,null
        select first(n), last(n), round(stddev(n), 4) from m where dev = 'a' => 1,5,1.9149
        select count(*) from m where dev <> 'a' and not n in (2, 3) => 2
        select count(*) from m where n not between 2 and 10 or dev like 'C%' and n = 2 => 5
        select count(*) from m where dev not like 'a' and 3 > n => 2
        select count(*) from m where (n > 2) is not true => 5
        select count(*) from m where n = '2' => 2
            select count(*) from m where dev like '!a' escape '!' or n = 2 => 6
        select 1 + n * 2, -n / 2, n % 2, abs(value), upper(dev) || lower('X'), n > 1 from m where n = 5 => 11,-2,1,4.75,Ax,true
        select coalesce(dev, 'none'), case when n > 5 then 'hi' else 'lo' end, case n when 10 then 1.5 end from m where n = 10 => none,hi,1.5
        select sum(case when n > 2 and n < 11 then 1 else 0 end), nullif(max(dev), 'c') from m => 3,null
        select t.n from plant.m as t /* why */ where t.n == 255; -- done => 255
        select count(*) from m where timestamp >= '2026-03-01 10:30' => 4
        select count(*) from m where timestamp = '2026-03-01T12:00:00.000000+02:00' => 1
        select count(*) from m where timestamp = 1772359200 => 1
        select count(*) from m where timestamp > '2026-03-01 12:00' - 1 hour -2t => 2
        select count(*) from m where timestamp < '2026-02-01 10:01' + 1m => 1
        select count(*) from m where timestamp + interval '1 hour' > '2026-03-01 11:58' => 2
        select count(*) from m where timestamp < now() + 100 years and timestamp > now() -100y => 10
        select count(*) from m where timestamp >= date('2026-03-20', 'start of month') => 10
        select count(*) from m where timestamp >= timestamp('2026-03-01 11:59', '-1 hour') => 2
        select date() = date('now'), date('now', '-3 days') < current_date, now() = current_timestamp from m limit 1 => true,true,true
        select date(timestamp), count(*) from m group by 1 => 2026-03-01,10
        select n from m where period(minute, 2, now(), timestamp) => 5;null
        select n from m where period(minute, 1, '2026-03-01 10:45', timestamp) order by n => 10;255
        select n from m where period(minute, 30, now(), timestamp, and dev = 'c') => 2;255
        select n from m where period(minute, 30, now(), timestamp, dev = 'c') and n > 2 => 255
        select n from m where period(minute, 30, now(), timestamp) and dev = 'c' => ~~
        select n from m where period(day, 1, '2020-01-01', timestamp) => ~~
        select increments(minutes, 30, timestamp), count(*) from m where period(minute, 31, now(), timestamp) => 1;3;1
        select increments(minute, 90, timestamp) as b, count(*) from m => 2026-03-01T09:00:00.000000Z,6;2026-03-01T10:30:00.000000Z,4
        select increments(hour, 1, timestamp), dev, count(*) from m where n < 3 group by dev => a,2;b,1;c,1
        select increments(minute, 30, timestamp), count(*) from m order by timestamp desc => 1;3;6
        select increments(timestamp, 8), count(*) from m where timestamp between '2026-03-01 09:00' and '2026-03-01 13:00' => 6;3;1
        select increments(timestamp, 2), count(*) from m => 6;3;1
        """)
    void answersAsOneDatabaseWould(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select n from mm => 'm'
        select n::flaot(2) from m => 'float'
        select n from m join m2 on 1 = 1 => plant.m2
        select n from m order by timestmap => 'timestamp'
        """)
    void whatCannotBeAnsweredIsRefusedByName(String select, String word) {
        assertEquals(400, node.assertRefused("", select, word).code().httpStatus());
    }

    @Test
    void jsonKeysAreTheExpressionsInLowerCaseWithoutPadding() {
        JsonNode row = node.records(
                        "",
                        "SELECT MIN( value )::int, COUNT( * ), count(DISTINCT(dev)), COUNT(distinct  dev), Max(n) AS Top FROM M")
                .get(0);
        assertEquals(
                List.of("min(value)", "count(*)", "count(distinct(dev))", "count(distinct dev)", "top"),
                List.copyOf(Json.toMap(row).keySet()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "order",
                "select",
                "from",
                "group",
                "limit",
                "end",
                "not",
                "case",
                "distinct",
                "desc",
                "output",
                "interval",
                "join",
                "température",
                "温度",
                "तापमान",
                "1st",
                "3d"
            })
    void keywordsAndAnyScriptWorkAsNames(String name) {
        plant.north().data.add(name, name + ":INT", "1", "2", "2");
        assertEquals(
                "2,2",
                node.rows(
                        "select @, count(@) from @ where @ > 1 group by @ order by @ desc limit 1".replace("@", name)));
        plant.north().data.add("t", name + ":INT", "1", "2", "2");
        assertEquals("1;2;2", node.rows("select @ from t".replace("@", name)));
        assertEquals("1", node.rows("select @ from t where @ is not null and @ not in (2)".replace("@", name)));
        assertEquals("2;1", node.rows("select distinct @ from t order by 1 desc".replace("@", name)));
    }

    @Test
    void quotedNumbersComeBackAsSentAndCountAsNumbers() {
        plant.north().data.add("q", "s:NUMERIC_TEXT", "007", "21.50", "100");
        assertEquals("007;21.50;100", node.rows("select s from q order by s"));
        assertEquals("128.5,100.0", node.rows("select sum(s), max(s) from q"));
        assertEquals("007;100", node.rows("select s from q where s > 50 or s = '007'"));
    }

    @Test
    void aColumnOfDatesComparesWithDateFunctions() {
        plant.north().data.add("t", "day:TEXT", "2026-02-28", "2026-03-01");
        assertEquals(
                "2026-03-01", node.rows("timezone=pt", "select day from t where day >= date('2026-03-04', '-3 days')"));
    }

    @Test
    void periodCountsWeeksAndLeavesOutItsLowerBound() {
        plant.north()
                .data
                .add(
                        "daily",
                        "timestamp:TIMESTAMP",
                        IntStream.rangeClosed(1, 28)
                                .mapToObj("2026-03-%02d 10:00"::formatted)
                                .toArray(String[]::new));
        assertEquals(
                "14", node.rows("timezone=pt", "select count(*) from daily where period(week, 2, now(), timestamp)"));
        assertEquals("5", node.rows("select count(*) from daily where period(day, 5, now(), timestamp)"));
    }

    @Test
    void timesCompareAsInstantsWhateverTheirSpelling() {
        plant.north().data.add("t", "timestamp:TIMESTAMP", "12:00:00.5", "12:00:00");
        assertEquals("2026-03-01T12:00:00.500000Z", node.rows("select max(timestamp) from t"));
        assertEquals("1", node.rows("select count(*) from t where timestamp > '2026-03-01T12:00:00.000000Z'"));
        assertEquals("1", node.rows("timezone=pt", "select count(*) from t where timestamp = '2026-03-01T04:00:00'"));
    }

    @Test
    void bucketsAreEvenAndDaysBeginAtLocalMidnight() {
        plant.north().data.add("t", "timestamp:TIMESTAMP", "2026-03-08 08:00", "2026-03-09 06:59", "2026-03-09 07:00");
        assertEquals(
                "2026-03-08 00:00:00.000000,2;2026-03-09 00:00:00.000000,1",
                node.rows("timezone=pt", "select increments(days, 1, timestamp) as day, count(*) from t"));
        assertEquals("2026-01-01T00:00:00.000000Z", node.rows("select increments(month, 3, timestamp) as q from t"));
        assertEquals("03-02;03-09", node.rows("select increments(weeks, 1, timestamp)::datetime(%m-%d) as w from t"));
    }

    @Test
    void aVariableIsAValueAndNeverSql() {
        node.variables.set("who", "a' or 1 = 1 --");
        node.variables.set("db_password", "hunter2");
        assertEquals("0", node.rows("select count(*) from m where dev = !who"));
        assertEquals(
                ErrorCode.FORBIDDEN,
                assertThrows(TarnException.class, () -> node.rows("select !db_password from m limit 1"))
                        .code());
    }

    @Test
    void deepAndLongStatementsWithinTheLimitsAreAnswered() {
        assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
            assertEquals(
                    "5",
                    node.rows("select " + "abs((".repeat(30) + "n" + "))".repeat(30) + " as x from m where n = 5"));
            assertEquals(
                    "1",
                    node.rows("select " + "case when n = 5 then ".repeat(60) + "1" + " end".repeat(60)
                            + " as x from m where n = 5"));
            assertEquals("1", node.rows("select count(*) from m where " + "n = 7 or ".repeat(3_000) + "n = 5"));
        });
    }
}
