package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** Statements as PostgreSQL's users write them. The readings lie around the day that Berlin's clocks go forward. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresSpellingsTest {
    private static final String COLUMNS = "timestamp:TIMESTAMP dev:TEXT status:INT day:TEXT";

    private EngineNode node;

    @BeforeAll
    void load(@TempDir Path home) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        node = network.add("query", "");
        network.add("north", "north")
                .data
                .add("m", COLUMNS, "2026-03-28 10:20:00,Öl_1,5,2026-03-28", "2026-03-30 04:10:00,pump,,2026-03-01");
        network.add("south", "south").data.add("m", COLUMNS, "2026-03-29 21:50:00,pump,6,2026-03-29");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '`', textBlock = """
        select timestamp::date - date '2026-03-28' from m order by timestamp ==> 0;1;2
        select max(d) - min(d), max(d) - '2026-03-01' from (select timestamp::date as d from m) x ==> 2,29
        select d - lag(d) over (order by d) from (select distinct timestamp::date as d from m) x order by d ==> null;1;1
        select max(timestamp::date), max(date_trunc('day', timestamp)) from m ==> 2026-03-30,2026-03-30 00:00:00.000000
        select timestamp::date + 1, count(*) from m group by timestamp::date ==> 2026-03-29,1;2026-03-30,1;2026-03-31,1
        select make_date(2026, 3, 30) - 1, 'tomorrow'::date - current_date, 'on ' || date '2026-03-29' ==> 2026-03-29,1,on 2026-03-29
        select date '2026-03-29' + time '06:00', date '2026-03-29' + interval '1 day' ==> 2026-03-29 06:00:00.000000,2026-03-30 00:00:00.000000
        select date('2026-03-30') - date('2026-03-29'), min(date(timestamp)) from m ==> 82800.0,2026-03-28 00:00:00.000000
        select count(*) from m where timestamp::date = day ==> 2
        select count(*) from m where timestamp::time between '06:00' and time '14:00' ==> 2
        select 'at ' || timestamp from m where status = 5 ==> at 2026-03-28 11:20:00.000000
        select timestamp + interval '5t' from m where status = 5 ==> 2026-03-28 11:25:00.000000
        select timestamp + make_interval(hours => status), timestamp - (status || ' minutes')::interval from m where status = 5 ==> 2026-03-28 16:20:00.000000,2026-03-28 11:15:00.000000
        select n / 40, cast(n as integer) / 40 as whole from (select extract(minute from timestamp) as n from m) x order by n ==> 0.25,0;0.5,0;1.25,1
        select min(w) at time zone 'Asia/Tokyo', extract(epoch from min(w)) % 86400 / 60 from (select timestamp at time zone 'Asia/Tokyo' as w from m) x ==> 2026-03-28 11:20:00.000000,1160.0
        select (day || ' 06:00')::timestamp at time zone 'UTC' from m where status = 6 ==> 2026-03-29 08:00:00.000000
        """)
    void datesAndTimesFollowPostgresql(String select, String expected) {
        assertEquals(expected, node.rows("timezone=Europe/Berlin", select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '`', textBlock = """
        select dev, count(*) from m group by dev order by count desc ==> pump,2;Öl_1,1
        select time_bucket('1 year', timestamp)::date, count(*) from m group by time_bucket ==> 2026-01-01,3
        select x.max, status from (select max(dev), cast(status as text) from m group by status) x where status = '6' ==> pump,6
        select max from (select max(status), min(status) as max from m) x ==> 5
        select status from m where status = any (array[4, 5]) or dev <> all ('{pump, "Öl_1"}') ==> 5
        select status from m where dev ilike any (array['öL\\_%', 'x']) ==> 5
        select count(*) from m where (dev, status) is not null and row(dev, status) > row('a', 1) ==> 2
        select array_agg(status order by timestamp), array_agg(distinct dev order by dev) as devs, array_agg(dev) filter (where false) as none from m ==> [5,6,null],["pump","Öl_1"],null
        select (array_agg(dev order by timestamp))[1], array_agg(status order by status desc) filter (where status > 0) as later from m ==> Öl_1,[6,5]
        select regr_count(status, length(day)), regr_avgy(length(dev), status), regr_avgx(length(dev), status) from m ==> 2,4.0,5.5
        select status isnull as missing, dev isnull from m where status isnull ==> true,pump
        select status & 4, status | 1, status # 3, 1 << status >> 2, status & 4 = 4 from m where status & 1 = 1 ==> 4,5,6,8,true
        select /* a /* nested */ comment */ 1, /* one /* left open */ 2 ==> 1,2
        select bit_or(status), bit_and(status), bit_xor(status), bit_or(status) filter (where false) as none from m ==> 7,4,3,null
        """)
    void commonSpellingsAreRead(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @Test
    void aDateThatBeginsAtOneStillCountsFromMidnight() {
        assertEquals(
                "2018-11-04 06:00:00.000000",
                node.rows("timezone=America/Sao_Paulo", "select date '2018-11-04' + interval '6 hours'"));
    }

    @Test
    void anAsOfJoinDoesNotTakeANameForItsTime() {
        node.assertRefused("", "select count(*) from m a asof join m b using (dev)", "USING (dev, timestamp)");
    }

    @Test
    void distinctWithParenthesesNamesItsColumnAsAnyLogDoes() {
        assertEquals(
                "pump",
                node.records("", "select distinct(dev) from m")
                        .path(0)
                        .path("distinct(dev)")
                        .asText());
    }
}
