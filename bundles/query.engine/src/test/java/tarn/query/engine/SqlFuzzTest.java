package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

/**
 * Any input is either refused as the caller's mistake, or answered in a way that each target checks. The build runs the
 * {@link SqlFuzzSeeds}; with JAZZER_FUZZ=1, Jazzer searches for new inputs.
 */
class SqlFuzzTest {
    private static final String COLUMNS = TwoSitePlant.COLUMNS + " ok:BOOL q:NUMERIC_TEXT";
    private static final List<String> CAST_COLUMNS = List.of("n", "value", "dev", "timestamp", "ok");

    /** Sums taken in another order may differ in the digits past these. */
    private static final MathContext COMPARED_DIGITS = new MathContext(9);

    private static @Nullable FuzzNodes nodes;

    /**
     * The nodes under test. Each has a table {@code m}.
     *
     * @param extremes holds extreme values, and a last row of nulls
     * @param oneSite holds all the ordinary rows in one block
     * @param threeSites queries a network in which the same rows are spread over three sites
     */
    private record FuzzNodes(EngineNode extremes, EngineNode oneSite, EngineNode threeSites) {}

    @BeforeAll
    static void load(@TempDir Path home) {
        EngineNode extremes = new InMemoryQueryNetwork(home).add("site", "site");
        extremes.data.add(
                "m", COLUMNS, "10:00,a,1.5,1,true,007", "10:03, b é,-2e300,-9223372036854775808,false,1.50", ",,,,,");

        String[] rows = {
            "10:00,a,1.5,1,true,007",
            "10:20,b,2.5,2,false,1.50",
            "10:40,a,-4.75,7,true,",
            "11:00,,0,0,,7",
            "11:20,A,,-3,false,100",
            "11:40,b,2.5,,true,-2",
            "2026-02-27 23:59,7,40,1,false,007",
            "2025-12-31 08:00,a,0.125,255,true,0.5",
            "09:00,,,,,"
        };
        EngineNode oneSite = new InMemoryQueryNetwork(home).add("site", "site");
        oneSite.data.add("m", COLUMNS, rows);
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        List<EngineNode> sites =
                Stream.of("a", "b", "c").map(name -> network.add(name, name)).toList();
        for (int row = 0; row < rows.length; row++) {
            sites.get(row % sites.size()).data.add("m", COLUMNS, rows[row]);
        }
        nodes = new FuzzNodes(extremes, oneSite, network.add("query", ""));
    }

    /** A command has the same outcome when it is repeated from the caches, and its statistics count its rows. */
    @MethodSource("tarn.query.engine.SqlFuzzSeeds#commandLines")
    @FuzzTest(maxDuration = "60s")
    void commandLines(@Nullable String arguments) {
        Optional<String> reply = run(nodes().extremes(), "sql " + arguments);
        assertEquals(
                reply.isPresent(), run(nodes().extremes(), "sql " + arguments).isPresent(), arguments);
        reply.filter(text -> text.startsWith("{\"Query\""))
                .map(SqlFuzzTest::parse)
                .ifPresent(json -> {
                    assertTrue(json.path("Query").isArray(), arguments);
                    if (json.has("Statistics")) {
                        assertEquals(
                                json.path("Query").size(),
                                json.at("/Statistics/0/Count").asInt(-1),
                                arguments);
                    }
                });
    }

    /**
     * Three sites give the same answer as one site that holds all their rows. Each character of the input picks a word,
     * which gets the fuzzer past the parser far more often than raw text does.
     */
    @MethodSource("tarn.query.engine.SqlFuzzSeeds#encodedStatements")
    @FuzzTest(maxDuration = "60s")
    void statements(@Nullable String encoded) {
        String select = SqlFuzzSeeds.decode(String.valueOf(encoded));
        select(nodes().extremes(), select);
        Optional<JsonNode> expected = select(nodes().oneSite(), select);
        Optional<JsonNode> actual = select(nodes().threeSites(), select);

        // A limit picks among tied rows by their order, and can end a scan before the row that would fail.
        boolean limited = select.contains("limit") || select.contains("offset");
        boolean readsClock = select.contains("now()") || select.contains("( )") || select.contains("::timediff");
        // Whether a sum overflows, or loses its small terms, depends on the order of addition.
        boolean huge = select.contains("9223372036854775807") || select.contains("1e308");
        if (!limited && !huge) {
            assertEquals(expected.isPresent(), actual.isPresent(), select);
        }
        if (expected.isPresent() && actual.isPresent() && !huge) {
            assertEquals(expected.get().size(), actual.get().size(), select);
            if (!limited && !readsClock) {
                assertEquals(sortedRows(expected.get()), sortedRows(actual.get()), select);
            }
        }
    }

    /** A cast leaves the other columns and the number of rows unchanged, and a cast of null is null. */
    @MethodSource("tarn.query.engine.SqlFuzzSeeds#castChains")
    @FuzzTest(maxDuration = "60s")
    void casts(@Nullable String chain) {
        JsonNode uncast = select(nodes().extremes(), "select n, value, dev, timestamp from m")
                .orElseThrow();
        // With a comment, the input can replace the rest of the statement.
        boolean replacesStatement = String.valueOf(chain).contains("--");
        for (String column : CAST_COLUMNS) {
            Optional<JsonNode> answer = cast(column, chain);
            if (answer.isEmpty() || replacesStatement) {
                continue;
            }
            JsonNode rows = answer.get();
            assertEquals(uncast.size(), rows.size(), chain);
            for (int row = 0; row < rows.size(); row++) {
                assertEquals(values(uncast.get(row)), values(rows.get(row)).subList(0, 4), chain);
            }
            assertTrue(values(rows.get(rows.size() - 1)).get(4).isNull(), chain);
        }
    }

    /** The targets accept a refusal, so seeds that were all refused would check nothing. */
    @Test
    void everySeedIsAnswered() {
        for (String arguments : SqlFuzzSeeds.COMMAND_LINES) {
            assertTrue(run(nodes().extremes(), "sql " + arguments).isPresent(), arguments);
        }
        for (String select : SqlFuzzSeeds.STATEMENTS) {
            assertEquals(select, SqlFuzzSeeds.decode(SqlFuzzSeeds.encode(select)));
            assertTrue(
                    select(nodes().threeSites(), select)
                            .filter(rows -> !rows.isEmpty())
                            .isPresent(),
                    select);
        }
        for (String chain : SqlFuzzSeeds.CAST_CHAINS) {
            assertTrue(
                    CAST_COLUMNS.stream().anyMatch(column -> cast(column, chain).isPresent()), chain);
        }
    }

    private static FuzzNodes nodes() {
        return Objects.requireNonNull(nodes);
    }

    private static Optional<JsonNode> cast(String column, @Nullable String chain) {
        return select(nodes().extremes(), "select n, value, dev, timestamp, " + column + "::" + chain + " as x from m");
    }

    private static Optional<JsonNode> select(EngineNode node, String select) {
        return run(node, "sql plant format=json:list and stat=false " + select).map(SqlFuzzTest::parse);
    }

    /** Returns the reply, or nothing if the command is refused with a 4xx status. Any other failure fails the test. */
    private static Optional<String> run(EngineNode node, String line) {
        // A reader may not write, so no input creates a file.
        Caller reader = new Caller("fuzzer", Right.READER);
        try {
            return Optional.of(node.run(line, reader, Map.of("destination", "network"), new Cancellation())
                    .text());
        } catch (TarnException refusal) {
            assertEquals(4, refusal.code().httpStatus() / 100, line + ": " + refusal.getMessage());
            return Optional.empty();
        }
    }

    private static JsonNode parse(String reply) {
        try {
            return Json.tree(new ByteArrayInputStream(reply.getBytes(StandardCharsets.UTF_8)));
        } catch (IOException notJson) {
            throw new AssertionError(reply, notJson);
        }
    }

    private static List<JsonNode> values(JsonNode row) {
        return row.valueStream().toList();
    }

    private static List<String> sortedRows(JsonNode rows) {
        return rows.valueStream()
                .map(row -> row.valueStream()
                        .map(SqlFuzzTest::comparableText)
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }

    private static String comparableText(JsonNode value) {
        return value.isFloatingPointNumber()
                ? new BigDecimal(value.asText())
                        .round(COMPARED_DIGITS)
                        .stripTrailingZeros()
                        .toString()
                : value.toString();
    }
}
