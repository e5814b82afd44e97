package tarn.query.engine.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class CsvResultPrinterTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    CsvResultPrinterTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    private String csv(String select) {
        return node.run("sql plant format=csv and timezone=utc " + select).text();
    }

    @Test
    void numbersStayNumbersAndNullIsEmpty() {
        assertEquals(
                "timestamp,dev,value,up,whole\n2026-03-01T10:59:00.000000Z,a,-4.75,false,-4\n2026-03-01T11:00:00.000000Z,,,,\n",
                csv(
                        "select timestamp, dev, value, value > 0 as up, value::int as whole from m where timestamp >= '2026-03-01 10:59' order by 1"));
    }

    @Test
    void textIsQuotedAndNeverAFormula() {
        assertEquals(
                "'-n,a,b,c,d,e,f,g\n-255,'=1+1,' @x,-5,\"a,\"\"b\"\"\",\"\",\"x;=y\",'+a\n",
                csv(
                        "select -n, '=1+1' as a, ' @x' as b, '-5' as c, 'a,\"b\"' as d, '' as e, 'x;=y' as f, '+a'::str as g from m where n = 255"));
    }

    @Test
    void noRowIsLostAndNoneIsAdded() {
        assertEquals("n\n", csv("select n from m where n < 0"));
        assertEquals("n\n\"\"\n", csv("select n from m where n is null"));
        assertEquals(
                50_001,
                csv("select i, 'x' as t from generate_series(1, 50000) g(i)")
                        .lines()
                        .distinct()
                        .count());
    }

    @Test
    void statisticsAreRefusedRatherThanLeftOut() {
        assertEquals(
                ErrorCode.BAD_OPTION,
                assertThrows(TarnException.class, () -> csv("and stat=true select n from m"))
                        .code());
    }
}
