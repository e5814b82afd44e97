package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.data.TableProperties;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

/** The order that {@code first} and {@code last} go by, across sites. */
class FirstLastQueryTest {
    private static final String SELECT = "select first(v), last(v) from t";
    private static final String ARRIVAL = "insert_timestamp:TIMESTAMP row_id:INT ";

    private final TwoSitePlant plant;
    private final EngineNode node;

    FirstLastQueryTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    private static void add(EngineNode site, String timeColumn, String columns, String... rows) {
        site.data.add("t", ARRIVAL + columns, rows);
        site.data.setProperties("t", TableProperties.NONE.withTimeColumn(timeColumn));
    }

    @Test
    void equalTimesGoByArrival() {
        add(plant.north(), "ts", "ts:TIMESTAMP v:INT", "12:00,7,10:00,5", "12:00,8,10:00,1", "12:00,9,11:00,9");
        add(plant.south(), "ts", "ts:TIMESTAMP v:INT", "12:01,1,11:00,8", "12:01,2,11:00,3", "12:02,3,10:30,4");

        assertEquals("5,3", node.rows(SELECT));
    }

    @Test
    void withoutATimeColumnRowsGoByArrival() {
        add(plant.north(), "insert_timestamp", "v:INT", "12:00,1,5", "12:00,2,9", "12:00,3,1", "12:00,4,3");

        assertEquals("5,3", node.rows(SELECT));
    }

    @Test
    void sitesThatDisagreeOnTheTimeColumnAreNamed() {
        add(plant.north(), "ts", "ts:TIMESTAMP v:INT", "12:00,1,10:00,5");
        assertEquals("5,5", node.rows(SELECT));
        add(plant.south(), "insert_timestamp", "v:INT", "12:00,1,6");

        node.assertRefused(
                "", SELECT, "'ts' for plant.t at op1 of north", "'insert_timestamp' for plant.t at op2 of south");
        assertEquals("11", node.rows("select sum(v) from t"));
    }

    @Test
    void aDisagreementIsNamedEvenIfItMakesTheColumnText() {
        add(plant.north(), "ts", "ts:TIMESTAMP v:INT", "12:00,1,10:00,5");
        add(plant.south(), "insert_timestamp", "ts:INT v:INT", "12:00,1,77,6");

        node.assertRefused("", SELECT, "north", "south");
    }

    @Test
    void anOldTableWithoutATimestampFollowsTheOtherSites() {
        plant.north().data.add("t", ARRIVAL + "v:INT", "12:05,1,6");
        plant.south().data.add("t", ARRIVAL + "timestamp:TIMESTAMP v:INT", "12:00,1,10:00,5");

        assertEquals("5,5", node.rows(SELECT));
    }
}
