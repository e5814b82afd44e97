package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionHelp;
import tarn.api.function.SqlFunction;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.functions.BuiltInFunctions;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ScalarFunctionsTest {
    private static final String UTC = "timezone=utc";

    private EngineNode node;

    @BeforeAll
    void load(@TempDir Path home) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        node = network.add("query", "");
        network.add("north", "north")
                .data
                .add(
                        "m",
                        "timestamp:TIMESTAMP state:TEXT v:FLOAT zone:TEXT",
                        "2026-03-08 01:30:00,7,2.5,Asia/Tokyo",
                        "2026-03-08 02:30:00,off,-4,",
                        "2026-03-08 03:30:00,7,,utc",
                        "2026-03-08 04:30:00,,3.5,utc",
                        "2026-03-08 05:30:00,2,9,utc");
    }

    static Stream<FunctionHelp> examples() {
        return new BuiltInFunctions()
                .functions().stream()
                        .map(SqlFunction::help)
                        .filter(help -> !help.result().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("examples")
    void theHelpsExamplesAreTrue(FunctionHelp help) {
        assertEquals(help.result(), valueOf(help.example()).asText());
    }

    static List<String> cases() throws IOException {
        List<String> lines = new ArrayList<>();
        for (String file : List.of("postgresql.txt", "own-rules.txt")) {
            lines.addAll(Files.readAllLines(Path.of("src/test/resources/functions", file)));
        }
        return lines.stream().filter(line -> !line.startsWith("#")).toList();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void anExpressionHasItsListedValue(String line) {
        String expression = line.substring(0, line.lastIndexOf(" => "));
        String expected = line.substring(expression.length() + " => ".length());
        if (expected.startsWith("!")) {
            String message =
                    assertThrows(TarnException.class, () -> valueOf(expression)).getMessage();
            assertTrue(message.contains(expected.substring(1)), message);
            return;
        }
        JsonNode value = valueOf(expression);
        if (value.isNumber()) {
            assertEquals(Double.parseDouble(expected), value.asDouble(), 2 * Math.ulp(value.asDouble()), line);
        } else {
            assertEquals(expected, value.isTextual() ? "'" + value.asText() + "'" : value.asText(), line);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            sqrt(v + 0.5 * sign(v)) > 1.9 => false;null;null;true;true
            cast(v as integer) => 2;-4;null;4;9
            try_cast(state as integer) => 7;null;7;null;2
            lpad(state, 2, '0') => 07;of;07;null;02
            concat(state, '/', zone) => 7/Asia/Tokyo;off/;7/utc;/utc;2/utc
            repeat(state, cast(v as integer) / 4) => ;;null;null;22
            greatest(v, state) => 7.0;-4.0;7.0;3.5;9.0
            state <> 'off' and cast(state as integer) > 3 => true;false;true;null;false
            extract(hour from timestamp at time zone zone) => 10;null;3;4;5
            """)
    void eachRowHasItsOwnValue(String expression, String values) {
        assertEquals(values, node.rows("select " + expression + " as x from m order by timestamp"));
    }

    @Test
    void aCastFailsOnlyOnARowThatReachesIt() {
        assertEquals("2", node.rows("select count(*) from m where state <> 'off' and cast(state as integer) > 3"));
        assertEquals("1", node.rows("select count(*) from m where v > 0 and cast(state as integer) > 3"));
        node.assertRefused(UTC, "select count(*) from m where cast(state as integer) > 3", "'off'");
    }

    /** New York's clocks skip from 02:00 to 03:00 on that day. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            cast(timestamp as text) => 2026-03-07 20:30:00.000000
            concat(timestamp) => 2026-03-07 20:30:00.000000
            date_trunc('day', timestamp) => 2026-03-07 00:00:00.000000
            timestamp + interval '1 month' => 2026-04-07 20:30:00.000000
            to_char(timestamp, 'HH24:MI TZ') => 20:30 EST
            timestamp at time zone 'Asia/Tokyo' => 2026-03-08 10:30:00.000000
            extract(hour from timestamp at time zone 'Europe/Berlin') => 2
            strftime(timestamp at time zone 'Europe/Berlin', '%H:%M') => 02:30
            """)
    void timesAreReadOnTheQuerysClock(String expression, String value) {
        assertEquals(
                value, node.rows("timezone=et", "select " + expression + " as x from m order by timestamp limit 1"));
    }

    private JsonNode valueOf(String expression) {
        return node.records(UTC, "select " + expression + " as x").path(0).path("x");
    }
}
