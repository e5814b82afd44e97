package tarn.query.planner.analyze;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.query.planner.FakePlanningContext;

class SingleTableAnalysisTest {
    private static final Expr TIME = new Expr.Ref("timestamp", ColumnType.TIMESTAMP);
    private static final Expr DEV = new Expr.Ref("dev", ColumnType.TEXT);
    private static final Expr N = new Expr.Ref("n", ColumnType.INT);

    private final FakePlanningContext context = new FakePlanningContext();

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select n from m order by timestmap => 'timestamp'
        select cuont(*) from m => 'count'
        select dev, count(*) from m => GROUP BY
        select n from m where count(*) > 1 => WHERE
        select max(min(n)) from m => another aggregate
        select n from m having n > 1 => HAVING
        select n, n from m => alias
        select n from m order by 3 => 1 to 1
        select sum(timestamp) from m => needs a number
        select n from m where n = 'abc' => needs a number
        select n from m where timestamp > '03/04/2026' => ambiguous
        select n from m where timestamp > now() - 3 => needs a unit
        select increments(minute, 0, timestamp), count(*) from m => 1 or more
        select increments(fortnight, 1, timestamp), count(*) from m => not a unit
        select increments(minute, 1, n), count(*) from m => needs a timestamp
        select distinct dev from m order by n => DISTINCT
        select n from m where timestamp like '2026-03-01 10%' => timezone=utc
        select n from m where dev > now() => text on one side
        select x.n from m => not the queried table
        select round(value, 1, 2) from m => at most 2
        select * as a from m => no alias
        select period(day, 1, now(), timestamp) from m => belongs in WHERE
        select increments(day, 1, timestamp) as a, increments(hour, 1, timestamp) as b from m => one increments()
        """)
    void aStatementThatDoesNotFitTheTableNamesTheCause(String sql, String phrase) {
        context.zone = ZoneId.of("Europe/Berlin");
        context.assertRefused(sql, ErrorCode.SQL_FAILURE, phrase);
    }

    @Test
    void theStoresSortAndLimitAndTheLimitIncludesTheOffset() {
        QueryPlan plan = context.plan("select dev from m order by n desc limit 10 offset 5");
        assertEquals(
                new Fragment.Select(List.of(DEV, N), List.of(new Sort(1, true, false)), 15),
                FakePlanningContext.firstFragment(plan.root()).shape());
        assertEquals(
                List.of("dev"), plan.columns().stream().map(ResultColumn::name).toList());
    }

    @Test
    void theStoresComputeEachAggregateOnceAndHavingFollowsTheMerge() {
        QueryPlan plan = context.plan("select dev, max(n), range(n) from m group by dev having max(n) > 1 limit 1");
        List<Aggregate> aggregates =
                List.of(new Aggregate(Aggregate.Kind.MAX, N, null), new Aggregate(Aggregate.Kind.MIN, N, null));
        assertEquals(
                new Fragment("m", null, new Fragment.Group(List.of(DEV), aggregates)),
                FakePlanningContext.firstFragment(plan.root()));
    }

    @Test
    void theStoresRemoveDuplicatesForDistinct() {
        assertEquals(
                new Fragment.Group(List.of(DEV), List.of()),
                FakePlanningContext.firstFragment(
                                context.plan("select distinct dev from m").root())
                        .shape());
    }

    @Test
    void aConstantMovesToTheRightOfAComparison() {
        assertEquals(Expr.test(Op.LESS, N, new Expr.Literal(ColumnType.INT, 3L)), context.filter("3 > n"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        now() - 90 minutes => 2026-03-31T10:30:00Z
        now() -2t => 2026-03-31T11:58:00Z
        now() - 1m => 2026-02-28T13:00:00Z
        now() + interval '1' day => 2026-04-01T12:00:00Z
        date('now', '-2 days') => 2026-03-28T23:00:00Z
        timestamp('now', 'start of year') => 2025-12-31T23:00:00Z
        '2026-07-01 12:00' => 2026-07-01T10:00:00Z
        """)
    void aTimeBecomesAConstantInTheQuerysZone(String time, String instant) {
        context.zone = ZoneId.of("Europe/Berlin");
        Expr constant = new Expr.Literal(ColumnType.TIMESTAMP, FakePlanningContext.micros(instant));
        assertEquals(Expr.test(Op.GREATER, TIME, constant), context.filter("timestamp > " + time));
    }

    @Test
    void aPeriodEndsAtTheLatestRowThatItsProbeFinds() {
        context.probeResult = OptionalLong.of(FakePlanningContext.micros("2026-03-01T10:00:00Z"));
        assertEquals(
                context.filter("timestamp > '2026-03-01 08:00' and timestamp <= '2026-03-01 10:00' and dev = 'a'"),
                context.filter("period(hour, 2, now(), timestamp, and dev = 'a')"));
        Fragment.Select latest = new Fragment.Select(List.of(TIME), List.of(new Sort(0, true, false)), 1);
        assertEquals(
                List.of(new Fragment("m", context.filter("timestamp <= now() and dev = 'a'"), latest)), context.probes);
    }

    @Test
    void incrementsTakesItsWidthFromTheBoundsInWhereWithoutAProbe() {
        QueryPlan plan =
                context.plan("select increments(timestamp, 12), count(*) from m where timestamp >= now() - 1 day");
        assertEquals(
                List.of(new Expr.Bucket(TIME, ChronoUnit.HOURS, 2, context.zone)),
                ((Fragment.Group) FakePlanningContext.firstFragment(plan.root()).shape()).keys());
        assertEquals(List.of(), context.probes);
    }
}
