package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.TableProperties;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

/** Text that holds numbers, and columns that sites typed differently. */
class TextValuesTest {
    private static final TableProperties WITH_COMPANION = TableProperties.NONE.withCompanion("v", "v_text");

    private final TwoSitePlant plant;
    private final EngineNode node;

    TextValuesTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            select s from t order by s => .5;007;7;9.5;21.5;100.0;03E2;off;unavailable
            select s from t order by s desc limit 4 => unavailable;off;03E2;100.0
            select min(s), max(s), sum(s), avg(s) * 6, range(s), count(s) from t => .5,100.0,145.5,145.5,99.5,9
            select min(s), max(s), sum(s), stddev(s) from t where s + 0 is null => 03E2,unavailable,null,null
            select round(stddev(s), 3) from t where s between 7 and 10 => 1.443
            select s from t where s > 20 order by s => 21.5;100.0
            select s from t where s > '20' order by s => 21.5;100.0;03E2;off;unavailable
            select s from t where s between '7.0' and '7' order by s => 007;7
            select s from t where s = 7 order by s => 007;7
            select s from t where s = '7' => 7
            select count(*) from t where s <> 7 => 4
            select s from t where s in (100, 300, 'off') order by s => 100.0;off
            select count(*) from t where s not in (7, 9.5, 1, 2, 3) => 3
            select count(distinct s) from t => 9
            select s * 2, -s, abs(s), round(s), s / 2 from t where s = '9.5' => 19.0,-9.5,9.5,10.0,4.75
            select s_text, count(*) from t group by s_text => null,9
            select range(c), max(c) from big where c > 1e19 => 2.0,18446744073709551615
            select c from big where c = 18446744073709551614 => 18446744073709551614
            select count(*) from big where c in (18446744073709551613, 9007199254740993) => 2
            select count(*) from big where c > 9007199254740992 => 4
            select c - 9007199254740990, c % 10 from big where c = 9007199254740993 => 3.0,3.0
            select sum(c) from big where c < 1e19 => 1.0
            select count(*) from flags where f => 2
            select count(*) from flags where f = false or f in (true, 'unknown') => 3
            """)
    void textCountsAsTheNumbersThatItSpells(String select, String expected) {
        plant.north().data.add("t", "s:TEXT", "9.5", "unavailable", "7", "100.0", "03E2");
        plant.south().data.add("t", "s:TEXT", "21.5", "off", "007", ".5");
        plant.north().data.add("big", "c:TEXT", "18446744073709551615", "18446744073709551613", "-9007199254740992");
        plant.south().data.add("big", "c:TEXT", "18446744073709551614", "9007199254740993", "N/A");
        plant.north().data.add("flags", "f:TEXT", "unknown", "true", "false", "5");

        assertEquals(expected, node.rows(select));
    }

    @Test
    void aCompanionIsFoldedInOnlyWhereTheColumnIsReadAsText() {
        String select = "select v, v_text from t order by v";
        plant.north().data.add("t", "v:FLOAT v_text:TEXT", "2.5,", ",Bad");
        plant.north().data.setProperties("t", WITH_COMPANION);
        assertEquals("null,Bad;2.5,null", node.rows(select));

        plant.south().data.add("t", "v:NUMERIC_TEXT", "10");
        assertEquals("2.5,null;10,null;Bad,null", node.rows(select));
        assertEquals("0", node.rows("select count(v_text) from t"));
        assertEquals("Bad", node.rows("select max(v) from t where v like 'b%'"));
    }

    @Test
    void eachSiteFoldsItsOwnCompanionEvenBeforeTheLedgerShowsIt() {
        plant.north().data.add("t", "v:TEXT", "off");
        plant.south().data.add("t", "v:INT v_text:TEXT", "1,sent");
        plant.network().freezeColumns();
        plant.south().data.add("t", "v_text_:TEXT", "N/A");
        plant.south().data.setProperties("t", TableProperties.NONE.withCompanion("v", "v_text_"));

        assertEquals("1,sent;N/A,null;off,null", node.rows("select v, v_text from t order by v"));
    }

    @Test
    void aCompanionThatTheLedgerDoesNotListYetIsRead() {
        plant.north().data.add("t", "v:INT", "1");
        plant.network().freezeColumns();
        plant.north().data.add("t", "v_text:TEXT", "N/A");
        plant.north().data.setProperties("t", WITH_COMPANION);

        assertEquals("N/A", node.rows("select max(v_text) from t"));
        node.assertRefused("", "select w_text from t", "no column");
    }

    @Test
    void anySplitOverSitesAndTypesGivesTheSameNumbers() {
        Random random = new Random(15);
        List<String> readings = new ArrayList<>(List.of("N/A", "nan", "03E2", "unavailable"));
        Stream.generate(() -> Double.toString(random.nextInt(-200, 2_000) / 10.0))
                .limit(30)
                .forEach(readings::add);
        plant.north().data.add("whole", "v:TEXT", readings.toArray(String[]::new));
        String select =
                "select count(*), count(v) + count(v_text), count(v + 0), sum(v), avg(v), max(v) + 0, min(v) + 0,"
                        + " sum(v > 20), sum(v not between 0 and 100), sum(v * 2 <> 43) from ";
        for (int round = 0; round < 20; round++) {
            Collections.shuffle(readings, random);
            int cut = random.nextInt(1, readings.size());
            store(plant.north(), "t" + round, readings.subList(0, cut), random.nextBoolean());
            store(plant.south(), "t" + round, readings.subList(cut, readings.size()), random.nextBoolean());

            assertEquals(node.rows(select + "whole"), node.rows(select + "t" + round), readings + " cut at " + cut);
        }
    }

    private static void store(EngineNode site, String table, List<String> readings, boolean asText) {
        if (asText) {
            site.data.add(table, "v:TEXT", readings.toArray(String[]::new));
            return;
        }
        Stream<String> rows = readings.stream().map(value -> value.contains(".") ? value + "," : "," + value);
        site.data.add(table, "v:FLOAT v_text:TEXT", rows.toArray(String[]::new));
        site.data.setProperties(table, WITH_COMPANION);
    }
}
