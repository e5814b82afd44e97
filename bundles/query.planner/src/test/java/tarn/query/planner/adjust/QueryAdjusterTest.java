package tarn.query.planner.adjust;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.TarnException;
import tarn.api.sql.QueryAdjustments;
import tarn.query.planner.parse.SqlParser;
import tarn.query.planner.syntax.StatementSyntax;

class QueryAdjusterTest {
    private final SqlParser parser = new SqlParser(UnaryOperator.identity(), 64);
    private final QueryAdjustments range =
            new QueryAdjustments("m", List.of("t > 5"), "increments(minute, 1, t)", OptionalLong.empty());

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '~', textBlock = """
        select n from m where a or b ==> select n from m m where (a or b) and t > 5
        select n from other ==> select n from m other where t > 5
        select n from d join m r on k ==> select n from d join m r on k where r.t > 5
        select n from m a join m b on k ==> select n from m a join m b on k where a.t > 5 and b.t > 5
        select n from d left join m on k ==> select n from d left join (select * from m m where t > 5) m on k
        with w as (select n from m) select n from w ==> with w as (select n from m m where t > 5) select n from w
        with m as (select n from m) select n from m ==> with m as (select n from m m where t > 5) select n from m
        select n from d where n in (select n from m) ==> select n from d where n in (select n from m m where t > 5)
        select n from m union select n from d ==> select n from m m where t > 5 union select n from d
        select increments() as b from m, d ==> select increments(minute, 1, m.t) as b from m m, d where m.t > 5
        """)
    void theConditionsHoldAtEveryMentionOfTheMainTable(String written, String meant) {
        assertEquals(
                parser.parse(meant.replaceAll("\\b(from|join) m (?=[a-z]\\b|other)", "$1 plant.m ")), adjust(written));
    }

    @Test
    void theFirstTableIsFoundThroughWith() {
        StatementSyntax query =
                parser.parse("with a as (select 1 from x), b as (select 1 from other.y) select 1 from b, a");
        assertEquals(Optional.of("other.y"), QueryAdjuster.firstTable(query));
    }

    @Test
    void onlyAQueryIsAdjusted() {
        assertTrue(assertThrows(TarnException.class, () -> adjust("drop view m"))
                .getMessage()
                .contains("Only a query"));
    }

    private StatementSyntax adjust(String sql) {
        return QueryAdjuster.adjust(parser.parse(sql), range, "plant", parser);
    }
}
