package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.TwoSitePlant;

/** Any text is answered, or refused as the caller's mistake. The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class SqlFuzzTest {
    private static final String WORDS =
            "select distinct from where group by having order asc desc nulls first last limit offset as"
                    + " and or not in is null true like escape between case when then else end ( ) ( ) , , * + - / % || = <> < >= . ;"
                    + " n value dev timestamp ok q m x 0 1 2.5 9223372036854775807 1e308 'a' '7' '2026-03-01' '0001-01-01' 3d hour month year"
                    + " interval now() date( timestamp( count( sum( min( avg( range( stddev( first( round( abs( upper( coalesce( nullif("
                    + " increments( period( '-1year' ::int ::str ::datetime(%c) ::timediff";
    private static final List<String> VOCABULARY = List.of(WORDS.split(" ", -1));

    private static InMemoryQueryNetwork.@Nullable EngineNode node;

    @BeforeAll
    static void load(@TempDir Path home) {
        node = new InMemoryQueryNetwork(home).add("site", "site");
        node.data.add(
                "m",
                TwoSitePlant.COLUMNS + " ok:BOOL q:NUMERIC_TEXT",
                "10:00,a,1.5,1,true,007",
                "10:03, b é,-2e300,-9223372036854775808,false,1.50",
                ",,,,,");
    }

    @ValueSource(
            strings = {
                "plant format=table and timezone=et and include=(m) and extend=(@port.int as p, +a) and max_time=5 \"select * from m;\"",
                "plant select increments(minute, 5, timestamp) as t, avg(value)::float(2) from m where timestamp > now() -3d group by dev",
                "plant select distinct case when n in (1, 2) then 'a''b' end from m t where not t.dev like '%a' order by 1 desc limit 2, 1",
                "plant select count(distinct(n)) from m /* c */ where period(hour, 1, date('now', '-1 day'), timestamp, and ok) having 1"
            })
    @FuzzTest(maxDuration = "60s")
    void commandLines(@Nullable String arguments) {
        answeredOrRefused("sql " + arguments);
    }

    /** Each character picks a word, which takes the fuzzer past the parser far more often than raw text does. */
    @ValueSource(strings = {"0", "1A2"})
    @FuzzTest(maxDuration = "60s")
    void statements(@Nullable String choices) {
        List<String> parts = new ArrayList<>();
        for (String part : String.valueOf(choices).split("\u007f", 2)) {
            parts.add(part.chars()
                    .mapToObj(c -> VOCABULARY.get(c % VOCABULARY.size()))
                    .collect(Collectors.joining(" ")));
        }
        answeredOrRefused(
                "sql plant stat=false select " + parts.get(0) + " from m " + (parts.size() > 1 ? parts.get(1) : ""));
    }

    @ValueSource(
            strings = {
                "float(%2)::ljust(9)::rjust(3)::lstrip",
                "int::format(:*>+#012,.3e)",
                "format(':x')::replace('a' by b)",
                "timezone(et)::datetime('%-d %b %Y %U %s')",
                "timediff('2026-03-01')",
                "function(round([n] ** 2 // 3 % 7, 1) if [dev] != 'a' and not 1 < [value] else str(min([x], [timestamp])))"
            })
    @FuzzTest(maxDuration = "60s")
    void casts(@Nullable String chain) {
        for (String column : List.of("n", "value", "dev", "timestamp", "ok")) {
            answeredOrRefused(
                    "sql plant stat=false select n, value, dev, timestamp, " + column + "::" + chain + " as x from m");
        }
    }

    private static void answeredOrRefused(String line) {
        try {
            // As a reader, so that no input writes a file.
            String reply = Objects.requireNonNull(node)
                    .run(line, new Caller("fuzzer", Right.READER), Map.of(), new Cancellation())
                    .text();
            if (reply.startsWith("{\"Query\"")) {
                assertTrue(Json.tree(new ByteArrayInputStream(reply.getBytes(StandardCharsets.UTF_8)))
                        .has("Query"));
            }
        } catch (IOException notJson) {
            throw new AssertionError(line, notJson);
        } catch (TarnException refusal) {
            assertEquals(4, refusal.code().httpStatus() / 100, refusal.getMessage());
        }
    }
}
