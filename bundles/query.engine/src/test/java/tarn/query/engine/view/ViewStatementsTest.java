package tarn.query.engine.view;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.query.engine.view.ViewPlant.HOURLY;
import static tarn.query.engine.view.ViewPlant.expire;
import static tarn.query.engine.view.ViewPlant.load;
import static tarn.query.engine.view.ViewPlant.loadAs;
import static tarn.query.engine.view.ViewPlant.range;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.time.Timestamps;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

class ViewStatementsTest {
    private static final String CREATE = "create materialized view bad as ";

    private ViewPlant plant;
    private EngineNode query;

    @BeforeEach
    void createView(@TempDir Path home) {
        plant = new ViewPlant(home);
        query = plant.query;
        load(plant.north, "10:05,1", "11:10,4");
        load(plant.south, "10:40,2");
        plant.change("create view plain as select * from raw");
        plant.change("create materialized view hourly as " + HOURLY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select v from raw                                                             | not grouped
            select v, count(*) from raw group by v                                        | without a time bucket
            select date(timestamp), sum(v) from raw where timestamp < now() group by 1    | now()
            select date(timestamp), time_avg(v)          from raw group by 1              | held values
            select date(a.timestamp), sum(b.v) from raw a join raw b using (v) group by 1 | a join
            select date(timestamp), sum(v) from raw where v in (select v from raw) group by 1 | a subquery
            select date(timestamp), sum(v) from (select * from raw limit 5) r group by 1  | LIMIT
            select date(timestamp), sum(v) from plain group by 1                          | 'plain'
            select date(hour), sum(total) from hourly group by 1                          | 'hourly'
            select date(timestamp), percentile_disc(0.5) within group (order by v) from raw group by 1 | percentile_disc
            select date(timestamp), sum(v) from raw group by 1 with no data               | WITH NO DATA
            select date(timestamp) as d, sum(v) as d from raw group by 1                  | Two result columns
            """)
    void whatCannotBeKeptExactlyIsRefusedByName(String select, String words) {
        query.assertRefused("", CREATE + select, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            create materialized view hourly as %s                        | exists
            create materialized view raw as %s                           | is a table
            create materialized view plain as %s                         | is a view
            create or replace materialized view hourly as %s             | OR REPLACE
            create materialized view x with (fillfactor = 5) as %s       | retention
            create view hourly as %s                                     | is a materialized view
            drop view hourly                                             | DROP MATERIALIZED VIEW
            drop table hourly                                            | DROP MATERIALIZED VIEW
            drop materialized view raw                                   | no materialized view
            alter materialized view raw set (retention = '1 day')        | no materialized view
            refresh materialized view nothing                            | no materialized view
            delete from hourly                                           | 'raw'
            alter table hourly drop column total                         | cannot be altered
            alter table hourly set (retention = 'long')                  | not a retention
            alter table raw drop column v                                | hourly
            drop table raw                                               | hourly
            select * from tarn_view_0123456789abcdef                     | reserved
            """)
    void aStatementThatDoesNotFitIsRefused(String statement, String words) {
        query.assertRefused("", statement.replace("%s", HOURLY), words);
    }

    @Test
    void statementsWithNothingToDoSaySo() {
        assertTrue(plant.change("create materialized view if not exists hourly as " + HOURLY)
                .contains("exists"));
        assertTrue(plant.change("refresh materialized view hourly").contains("nothing to do"));
        assertTrue(plant.change("drop materialized view if exists nothing").contains("no materialized view"));
    }

    @Test
    void optionsThatAViewCannotHonourAreRefused() {
        loadAs(plant.north, "other", "timestamp:TIMESTAMP v:INT", "10:00,1");
        query.assertRefused("include=(other)", "select * from hourly", "include takes only tables");
        query.assertRefused("include=(hourly)", "select * from raw", "include takes only tables");
        query.assertRefused("extend=(+node_name)", "select * from hourly", "extend");
    }

    @Test
    void aViewNeedsTheRightsToItsTable() {
        Caller elsewhere = new Caller("ann", Right.WRITER, Set.of("lab"), Caller.Origin.HERE);
        assertRefused(elsewhere, "sql lab \"select * from plant.hourly\"");
        assertRefused(elsewhere, "sql lab \"drop materialized view plant.hourly\"");
        assertRefused(elsewhere, "set aggregations where dbms = plant and table = raw and value_column = v");
        assertRefused(new Caller("bob", Right.READER), "sql plant \"drop materialized view hourly\"");
        query.readOnly = true;
        query.assertRefused("", "drop materialized view hourly", "POST");
    }

    private void assertRefused(Caller caller, String line) {
        assertEquals(
                ErrorCode.FORBIDDEN,
                assertThrows(
                                TarnException.class,
                                () -> query.run(line, caller, Map.of("destination", "network"), new Cancellation()))
                        .code());
    }

    @Test
    void bucketsStayInTheZoneOfTheViewsCreation() {
        query.rows(
                "timezone=Pacific/Kiritimati",
                "create materialized view daily (day, total) as select date_trunc('day', timestamp), sum(v) from raw group by 1 with data");
        assertEquals("2026-03-01T10:00:00.000000Z,7", query.rows("select day, total from daily"));
    }

    @Test
    void retentionHidesOldBucketsUntilItIsReset() {
        load(plant.north, Timestamps.formatUtc(Timestamps.now()) + ",8");
        plant.change("alter table hourly set (retention = '1 day')");
        assertEquals("8", query.rows("select sum(total) from hourly"));
        assertTrue(query.run("get views where format = json").text().contains("\"Retention\":\"1 day\""));
        plant.change("alter materialized view hourly reset (retention)");
        assertEquals("15", query.rows("select sum(total) from hourly"));
    }

    @Test
    void conditionsOnTheBucketReachTheSites() {
        expire(plant.north, range("", "11:00"));
        String plan = query.rows("explain analyze select total from hourly where hour >= '2026-03-01 10:30'");
        assertTrue(plan.contains("Fragment,n1,1,") && plan.contains("Fragment,s1,0,"), plan);
    }

    @Test
    void noClusterGetsAViewWhileOneCannotBeReached() {
        plant.south.deliveredBytes = size -> 0;
        query.assertRefused("", "create materialized view second as " + HOURLY, "south");
        plant.south.deliveredBytes = size -> size;
        plant.change("create materialized view second as " + HOURLY);
        assertEquals("7", query.rows("select sum(total) from second"));
    }
}
