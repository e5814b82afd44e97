package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork;

/** Statements that go beyond one table, over rows at two sites. */
class NestedSqlTest {
    private final InMemoryQueryNetwork.EngineNode node;

    NestedSqlTest(@TempDir Path home) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        node = network.add("op1", "north");
        InMemoryQueryNetwork.EngineNode south = network.add("op2", "south");
        node.data.add("r", "timestamp:TIMESTAMP dev:TEXT v:INT", "10:00,a,10", "10:45,a,20", "12:30,a,40");
        south.data.add("r", "timestamp:TIMESTAMP dev:TEXT v:INT", "10:10,b,1", "11:20,b,3");
        node.data.add("meter", "timestamp:TIMESTAMP kwh:INT", "10:00,100", "11:10,20");
        south.data.add("meter", "timestamp:TIMESTAMP kwh:INT", "10:30,150", "11:40,50");
        south.data.add("assets", "dev:TEXT line:TEXT", "a,north", "c,south");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select line, sum(v) from r left join assets using (dev) group by line order by 2 => null,4;north,70
        select dev, count(v) from r natural full join assets group by dev => a,3;b,2;c,0
        select dev, r.dev as x from r right join assets using (dev) where v is null => c,null
        select r.dev, v from r join assets a on a.dev = r.dev order by dev, v desc limit 1 => a,40
        select plant.r.v from plant.r, assets where r.dev = assets.dev order by 1 => 10;20;40
        select v, kwh from r asof left join meter m on r.timestamp >= m.timestamp order by r.timestamp => 10,100;1,100;20,150;3,20;40,50
        select v, kwh from r asof join meter m on m.timestamp > r.timestamp and kwh > 20 order by v => 1,150;3,50;10,150;20,50
        select v, kwh from r asof left join meter m on dev = 'b' and r.timestamp >= m.timestamp order by v => 1,100;3,20;10,null;20,null;40,null
        select v, kwh from r asof join meter using (timestamp) where v = 3 => 3,20
        select a.dev, x.v from assets a left join lateral (select v from r where r.dev = a.dev order by v desc limit 1) x on true order by 1 => a,40;c,null
        select line, last(v) from assets join r using (dev) group by line => north,40
        select count(*) from r join meter m on r.timestamp = m.timestamp where period(hour, 1, now(), r.timestamp) => 1
        """)
    void joinsNameTheirColumns(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select v from r where v > (select avg(v) from r x where x.dev = r.dev) order by v => 3;40
        select dev, (select line from assets a where a.dev = r.dev), count(*) from r group by dev => a,north,3;b,null,2
        select (select line from assets a where a.dev = r.dev) as l, count(*) from r group by l => null,2;north,3
        select dev from r group by dev having sum(v) > (select min(kwh) from meter) => a
        select dev, (select count(*) from meter where kwh > max(r.v)) from r group by dev => a,3;b,4
        select sum((select count(*) from assets a where a.dev = r.dev)) from r => 3
        select v from r order by (select count(*) from meter where kwh > v * 5), v limit 2 => 40;20
        select case when v > 100 then (select kwh from meter) else v end from r where v = 1 => 1
        select coalesce(v, (select kwh from meter)) from r where v = 1 => 1
        select v from r where (select max(kwh) from meter) between v and v * 8 order by v => 20;40
        select v from r where (dev, v) in (select dev, min(v) from r group by dev) order by v => 1;10
        select v from r where v >= all (select v from r) or not exists (select * from assets a where a.dev = r.dev) order by v => 1;3;40
        select a.dev, v from assets a left join r on r.dev = a.dev and v = (select max(v) from r) order by 1 => a,40;c,null
        select a.dev, v from assets a left join r on r.dev = a.dev and v = (select min(v) from r x where x.dev = a.dev) order by 1 => a,10;c,null
        select a.dev, v from r right join assets a on exists (select 1 from r x where x.dev = a.dev and x.v = 2 * r.v) order by 1, 2 => a,10;a,20;c,null
        select count(*) from assets a full join r on r.dev = a.dev and v > (select 15) => 6
        """)
    void subqueriesWorkInEveryClause(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        with x(d, n) as (select dev, count(*) from r group by dev) select a.d, b.d as e from x a join x b on a.n > b.n => a,b
        with r as (select v + 1 as v from r), s as (select max(v) as v from r) select * from s => 41
        select dev from r except select dev from assets => b
        select null as v union all select null union all select 2 union all select 1.5 order by v => null;null;1.5;2.0
        select dev from r union select dev from assets order by upper(dev) desc limit 2 => c;b
        select * from (values (1, 'a'), (2.5, null), ((select max(v) from r), 'b')) t(x, y) order by x => 1.0,a;2.5,null;40.0,b
        select d from (select date(timestamp) as d from r) x limit 1 => 2026-03-01
        select distinct on (dev) dev, v from r order by dev, timestamp desc => a,40;b,3
        select last(v) from (select timestamp as t, v from r) x => 40
        select last(s) from (select time_bucket('1 hour', timestamp) as t, sum(v) as s from r where v < 40 group by t) x => 3
        select generate_series(1, 3) * 2 => 2;4;6
        select v, n from r, generate_series(2, v) n where dev = 'b' order by n => 3,2;3,3
        select count(*) from generate_series((select min(timestamp) from r), (select max(timestamp) from r), '1 hour') => 3
        select count(v_text) from r join assets using (dev) => 0
        """)
    void queriesNestAndCombine(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select sum(distinct v / 15) from r => 3
        select dev, count(*), sum(distinct v / 30), avg(distinct v % 2) from r group by dev => a,3,1,0.0;b,2,0,1.0
        select nullif(dev, 'b') as d, max(v), sum(distinct v) filter (where v < 30) from r group by d => null,3,4;a,40,30
        select count(*) filter (where v > 5), range(v) filter (where dev = 'a'), first(dev, timestamp) filter (where v < 5) from r => 3,30,b
        select percentile_cont(0.5) within group (order by v) filter (where dev = 'b'), string_agg(distinct dev, '+' order by dev desc), median(distinct v / 15) from r => 2.0,b+a,1.0
        select v - lag(v) over (partition by dev order by timestamp) from r order by timestamp => null;null;10;2;20
        select sum(v) over (order by timestamp range interval '40 minutes' preceding) from r order by timestamp => 10;11;21;23;40
        select dev, sum(sum(v)) over (order by dev), rank() over (order by sum(v)) from r group by dev => a,70,2;b,74,1
        select last(v) over (partition by dev), range(v) over () from r order by v limit 1 => 3,39
        """)
    void aggregatesTakeFilterDistinctAndWindows(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select time_avg(v), duration(v > 15) from r where dev = 'a' group by time_bucket('1 hour', timestamp) => 12.5,900.0;20.0,3600.0;20.0,1800.0
        select duration(v = 10), count(*), sum(distinct v) from r where dev = 'a' and timestamp >= '2026-03-01 10:30' => 900.0,2,60
        select duration(v = 20) from r where dev = 'a' and timestamp >= (select max(timestamp) - interval '1 hour' from r) => 3600.0
        select line, duration(v > 0, '10 minutes') from assets join r using (dev) group by line => north,1200.0
        select increase(kwh) from meter group by time_bucket('1 hour', timestamp) => 50;50
        select locf(avg(v)), interpolate(avg(v)) from r where dev = 'a' and timestamp between '2026-03-01 10:00' and '2026-03-01 13:00' group by time_bucket_gapfill('1 hour', timestamp) => 15.0,15.0;15.0,27.5;40.0,40.0;40.0,null
        select dev, extract(hour from time_bucket_gapfill('1 hour', timestamp, '2026-03-01 10:00', '2026-03-01 13:00')) from r group by 1, time_bucket_gapfill('1 hour', timestamp, '2026-03-01 10:00', '2026-03-01 13:00') having count(*) is null => a,11;b,12
        select max(v) from r where timestamp >= (select min(timestamp) from r) and timestamp < '2026-03-01 14:00' group by time_bucket_gapfill('1 hour', timestamp) => 20;3;40;null
        """)
    void heldValuesAndGapsUseTheBoundsInWhere(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select timestamp + v * interval '1 minute' from r where v = 20 => 2026-03-01T11:05:00.000000Z
        select interval '1 month' + timestamp - 2 * interval '30 minutes' from r where v = 10 => 2026-04-01T09:00:00.000000Z
        select min(timestamp) + (max(timestamp) - min(timestamp)) / 2 from r => 2026-03-01T11:15:00.000000Z
        select range(timestamp) > interval '2 hours', range(timestamp) > '3 hours', extract(epoch from range(timestamp)), extract(minute from range(timestamp)) from r => true,false,9000.0,30
        select t + gap from (select max(timestamp) as t, range(timestamp) as gap from r) x => 2026-03-01T15:00:00.000000Z
        select timestamp '2026-03-01 10:00' at time zone 'Europe/Berlin' is not null, interval '1 hour' / interval '40 minutes' => true,1.5
        """)
    void anIntervalMovesATimeAndIsOtherwiseItsSeconds(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select timestamp::datetime('%H') as h, count(*) from r group by h order by h => 10,3;11,1;12,1
        select timestamp::timezone(et)::datetime('%H'), count(*) from r group by 1 => 05,3;06,1;07,1
        select timestamp::datetime('%H') as h, count(*) from r group by timestamp::datetime('%H') having h > 10 => 11,1;12,1
        select v / 12.0::int as k, count(*) from r group by k => 0,3;1,1;3,1
        select distinct timestamp::datetime('%H') from r order by timestamp desc => 12;11;10
        select h from (select v::rjust(1) as h from r order by h desc limit 1) x => 0
        select distinct * from (select distinct dev::str as d from r order by d desc limit 1) x => b
        select timestamp::datetime('%H') from r group by timestamp limit 2 => 10;10
        select * from (select v / 3::float as a, v / 3.0::float(1) as b, v::rjust(3) as c, 'a.a.'::replace(. by +) as d from r where v = 10) x => 3.3333333333333335,3.3, 10,a+a.
        select cast('7' as bigint) + 1, try_cast('x' as int), cast(2.346 as numeric(5, 2)), 'pump'::varchar(2), '2026-03-01 10:00'::date => 8,null,2.35,pu,2026-03-01
        """)
    void groupsGoByWhatACastShows(String select, String expected) {
        assertEquals(expected, node.rows(select));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        extend=(@table_name) => select line, count(*) from r join assets using (dev) group by line => r,north,3
        extend=(@table_name) => select table_name, n from (select count(*) as n from r) x where table_name = 'r' => r,5
        extend=(@table_name as t) => select t, max(v) from r union all select t, max(kwh) from meter order by t => meter,150;r,40
        extend=(@table_name) => select 0 as v union select max(v) from r order by v => null,0;r,40
        extend=(@table_name) => select v from r where v = (select max(v) from r) => r,40
        include=(assets) => select count(*), (select count(*) from r), (select count(*) from meter) from r => 7,7,4
        """)
    void extendAndIncludeGoWithTheFirstTable(String options, String select, String expected) {
        assertEquals(expected, node.rows(options, select));
    }

    @Test
    void aStarOverAJoinQualifiesTheNamesThatRepeat() {
        assertEquals(
                List.of("timestamp", "r.dev", "v", "a.dev", "line"),
                headings("select * from r join assets a on a.dev = r.dev"));
        assertEquals(List.of("dev", "timestamp", "v", "line"), headings("select * from r join assets using (dev)"));
    }

    private List<String> headings(String select) {
        return List.copyOf(Json.toMap(node.records("", select).get(0)).keySet());
    }
}
