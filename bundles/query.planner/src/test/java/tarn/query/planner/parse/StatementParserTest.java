package tarn.query.planner.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlan.ColumnCast;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.query.planner.FakePlanningContext;

class StatementParserTest {
    private final FakePlanningContext context = new FakePlanningContext();

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        select n from m join m2 on 1 = 1 => JOIN is not supported
        select n from m, m2 => join
        select n from m union select n from m => UNION
        select n from m where n in (select n from m) => subquery
        select n from (select n from m) => subquery
        select sum(n) over () from m => OVER
        select n from m; drop table m => second statement
        delete from m => 'delete'
        select n from m limit -1 => LIMIT
        select n from m limit 1 where n = 1 => cannot be read
        select n from m where n = 1 where n = 2 => cannot be read
        select n from m where n::int > 1 => whole result column
        select n from m where dev = 'a => not closed
        select 1 => no table
        select n from m where n > => ends too early
        select 2 + not n * 2 from m => parentheses
        select n from m where n between 0 and 2 <> 1 => parentheses
        select cast(n as int) from m => CAST is not supported
        select n from m /* open => not closed
        select n::format(:x from m => not closed
        select n from m where n is 1 => IS must be followed
        select n from m limit 1, 2 offset 3 => given twice
        select 1e999 from m => too large
        select n from m group n => lacks BY
        """)
    void aSyntaxErrorNamesItsCause(String sql, String phrase) {
        context.assertRefused(sql, ErrorCode.SQL_NOT_PARSED, phrase);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        n = 1 or n = 2 and dev = 'a' => n = 1 or (n = 2 and dev = 'a')
        not n = 1 and n = 2 => (not (n = 1)) and n = 2
        n + 2 * n > 1 => (n + (2 * n)) > 1
        n - 2 - n > 1 => ((n - 2) - n) > 1
        n between 1 and 2 => n >= 1 and n <= 2
        n not in (1, 2) => not (n in (1, 2))
        N == 1 /* why */ -- done => n = 1
        m."n" != 1 => n <> 1
        """)
    void aConditionMeansTheSameAsItsExplicitForm(String written, String explicit) {
        assertEquals(context.filter(explicit), context.filter(written));
    }

    @Test
    void statementsThatShareASkeletonKeepTheirOwnOperands() {
        assertNotEquals(context.filter("n + 1 > 2"), context.filter("n + 2 > 1"));
    }

    @Test
    void aColumnIsNamedByItsExpressionAndKeepsItsCastsInOrder() {
        List<ResultColumn> columns = context.plan("SELECT MIN( value )::int::format(:*^(9)), Max(n) AS Top FROM M")
                .columns();
        assertEquals(
                List.of("min(value)", "top"),
                columns.stream().map(ResultColumn::name).toList());
        assertEquals(
                List.of(new ColumnCast("int", ""), new ColumnCast("format", ":*^(9)")),
                columns.get(0).casts());
    }

    @Test
    void aVariableIsANumberOnlyIfItPrintsBackUnchanged() {
        context.variables.putAll(Map.of("count", "7", "code", "007"));
        assertEquals(
                List.of(ColumnType.INT, ColumnType.TEXT),
                context.plan("select !count as a, !code as b from m").columns().stream()
                        .map(QueryPlan.ResultColumn::type)
                        .toList());
    }

    @Test
    void statementsPastTheSizeLimitsAreRefusedQuickly() {
        assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
            assertTooLarge("select " + "(".repeat(65) + "n" + ")".repeat(65) + " from m", "nested");
            assertTooLarge("select " + "(".repeat(30_000), "nested");
            assertTooLarge("select n from m where " + "not ".repeat(10_000) + "n", "nested");
            assertTooLarge("select " + "n+".repeat(20_000) + "n from m", "operators");
            assertTooLarge("select " + "nullif(".repeat(60) + "n" + ",1)".repeat(60) + " from m", "too large");
        });
    }

    private void assertTooLarge(String sql, String phrase) {
        context.assertRefused(sql, ErrorCode.SQL_NOT_PARSED, phrase);
    }
}
